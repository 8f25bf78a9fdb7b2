# Compiles every ```cpp block in the docs. A block with a main() is a program. The other blocks of a
# page are file-scope code, and make one translation unit, so they share its includes.

find_package(Qt6 REQUIRED COMPONENTS Network)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md
    ${PROJECT_SOURCE_DIR}/docs/guide/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})

# Writes the source only when it changes, so that editing prose rebuilds nothing.
function(write_source name code)
    file(CONFIGURE OUTPUT ${name}.cpp CONTENT "@code@" @ONLY)
endfunction()

# With no unity build and no precompiled header, so that a page that lacks an include fails.
function(configure_snippets target)
    steward_configure_target(${target})
    set_target_properties(${target} PROPERTIES AUTOMOC OFF UNITY_BUILD OFF)
    target_link_libraries(${target} PRIVATE Steward::Test Qt6::Network)
endfunction()

add_library(docs_snippets OBJECT)
configure_snippets(docs_snippets)

find_package(Qt6 QUIET OPTIONAL_COMPONENTS Widgets)
if(TARGET Qt6::Widgets)
    target_link_libraries(docs_snippets PRIVATE Qt6::Widgets)
else()
    message(STATUS "Skipping the code of docs/views.md, which needs Qt Widgets")
    list(FILTER pages EXCLUDE REGEX "/views\\.md$")
endif()

if(NOT TARGET Steward::Isolated)
    list(FILTER pages EXCLUDE REGEX "/isolation\\.md$")
endif()

set(opening "\n```cpp\n")
string(LENGTH "${opening}" opening_length)

foreach(page IN LISTS pages)
    cmake_path(GET page STEM name)
    if(page MATCHES "/docs/guide/[^/]+$")
        string(PREPEND name guide_)
    endif()
    string(TOLOWER "docs_${name}" name)
    file(READ ${page} text)
    set(rest "${text}")
    set(snippets "")
    set(programs 0)

    while(TRUE)
        string(FIND "${rest}" "${opening}" begin)
        if(begin EQUAL -1)
            break()
        endif()
        math(EXPR begin "${begin} + ${opening_length}")
        string(SUBSTRING "${rest}" ${begin} -1 rest)
        string(FIND "${rest}" "\n```" length)
        if(length EQUAL -1)
            message(FATAL_ERROR "${page} has a cpp block with no end")
        endif()
        string(SUBSTRING "${rest}" 0 ${length} code)

        # The compiler's messages then point into the page.
        string(REGEX REPLACE "[^\n]" "" all_lines "${text}")
        string(REGEX REPLACE "[^\n]" "" later_lines "${rest}")
        string(LENGTH "${all_lines}" all_lines)
        string(LENGTH "${later_lines}" later_lines)
        math(EXPR line "${all_lines} - ${later_lines} + 1")
        set(code "#line ${line} \"${page}\"\n${code}\n")

        if(code MATCHES "\nint main\\(")
            math(EXPR programs "${programs} + 1")
            set(program ${name}_main${programs})
            write_source(${program}/main "${code}")
            add_executable(${program}_program ${CMAKE_CURRENT_BINARY_DIR}/${program}/main.cpp)
            configure_snippets(${program}_program)
            set_target_properties(${program}_program PROPERTIES AUTOMOC ON)
        else()
            string(APPEND snippets "${code}")
        endif()
    endwhile()

    if(NOT snippets STREQUAL "")
        write_source(${name} "${snippets}")
        target_sources(docs_snippets PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
    endif()
endforeach()

add_executable(docs_helper helper.cpp)
steward_configure_target(docs_helper)
set_target_properties(docs_helper PROPERTIES AUTOMOC OFF UNITY_BUILD OFF)
target_link_libraries(docs_helper PRIVATE Qt6::Network)

# add_page_test(<name> <page>...) builds tst_<name>.cpp, which runs the file-scope code of pages such
# as `processes` or `guide_tutorial`. It includes "pages/<page>.h", which brings moc's code too.
function(add_page_test name)
    set(test tst_${name})
    steward_add_test(${name} LIBRARIES Qt6::Network)
    target_include_directories(${test} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
    add_dependencies(${test} docs_helper)
    target_compile_definitions(${test} PRIVATE HELPER="$<TARGET_FILE:docs_helper>")
    foreach(page IN LISTS ARGN)
        set(stem ${CMAKE_CURRENT_BINARY_DIR}/docs_${page})
        set(header "#include \"${stem}.cpp\" // NOLINT(bugprone-suspicious-include)\n")
        file(STRINGS ${stem}.cpp needs_moc REGEX "Q_OBJECT|Q_GADGET|Q_NAMESPACE")
        if(needs_moc)
            set(moc ${CMAKE_CURRENT_BINARY_DIR}/pages/${page}.moc)
            qt_generate_moc(${stem}.cpp ${moc} TARGET ${test})
            target_sources(${test} PRIVATE ${moc})
            # If AUTOMOC saw this file, each would wait for the other in the next build.
            string(APPEND header "#ifndef Q_MOC_RUN\n#include \"${moc}\"\n#endif\n")
        endif()
        file(CONFIGURE OUTPUT pages/${page}.h CONTENT "@header@" @ONLY)
    endforeach()
endfunction()

add_page_test(docs_guide guide_adopting guide_recipes guide_tutorial)
add_page_test(docs_processes processes)

if(TARGET Steward::Isolated)
    target_link_libraries(docs_isolation_main1_program PRIVATE Steward::Isolated)
    add_test(NAME readme_isolation COMMAND docs_isolation_main1_program)
    set_tests_properties(readme_isolation PROPERTIES TIMEOUT 120 ENVIRONMENT QT_FORCE_STDERR_LOGGING=1
        PASS_REGULAR_EXPRESSION "its result is unknown.*250 cents through ttyS0")
endif()

add_test(NAME readme COMMAND docs_readme_main1_program)
set_tests_properties(readme PROPERTIES TIMEOUT 60 ENVIRONMENT "QT_FATAL_WARNINGS=1;LC_ALL=C.UTF-8")
