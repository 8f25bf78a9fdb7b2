# Compiling this target is the test: the public headers get on with the whole of <windows.h>.

set(folder ${PROJECT_SOURCE_DIR}/include)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/Steward/*.h)

set(own_includes "")
set(code "")
foreach(header IN LISTS headers)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${header})
    string(APPEND own_includes "#include <${header}>\n")
    file(READ ${folder}/${header} text)
    string(APPEND code "${text}")
endforeach()

string(REGEX MATCHALL "#include <[^>]+>" other_includes "${code}")
list(FILTER other_includes EXCLUDE REGEX "<Steward/")
list(REMOVE_DUPLICATES other_includes)
list(JOIN other_includes "\n" other_includes)

# A macro such as GetMessage renames a function without any error, so each name is checked.
string(REGEX REPLACE "//[^\n]*|\"[^\"\n]*\"|#(include|if|elif)[^\n]*" "" code "${code}")
string(REGEX MATCHALL "[A-Za-z0-9_]+" names "${code}")
list(REMOVE_DUPLICATES names)
list(FILTER names EXCLUDE REGEX "^([0-9]|__|INT_M..$|SIG[A-Z]+$)") # numbers, and C's own macros
list(TRANSFORM names REPLACE ".+" "#ifdef \\0\n#error \\0 is a macro of Windows\n#endif")
list(JOIN names "\n" name_checks)

configure_file(afterwindows.cpp.in afterwindows.cpp @ONLY)
add_library(headers_after_windows OBJECT ${CMAKE_CURRENT_BINARY_DIR}/afterwindows.cpp)
steward_configure_target(headers_after_windows)
set_target_properties(headers_after_windows PROPERTIES AUTOMOC OFF UNITY_BUILD OFF)
target_link_libraries(headers_after_windows PRIVATE Steward::Test)
