# The consumer is built as the library was, so the test holds under sanitizers and with any Qt.
set(settings "")
foreach(variable CMAKE_CXX_COMPILER CMAKE_CXX_FLAGS CMAKE_EXE_LINKER_FLAGS CMAKE_MAKE_PROGRAM
        CMAKE_PREFIX_PATH Qt6_DIR)
    string(APPEND settings "set(${variable} [==[${${variable}}]==] CACHE STRING \"\")\n")
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/settings.cmake "${settings}")

string(REPLACE " Multi-Config" "" generator "${CMAKE_GENERATOR}")

add_test(NAME package COMMAND ${CMAKE_COMMAND}
    -DSOURCE_DIR=${PROJECT_SOURCE_DIR}
    -DBUILD_DIR=${PROJECT_BINARY_DIR}
    -DCONFIG=$<CONFIG>
    -DGENERATOR=${generator}
    -DSETTINGS=${CMAKE_CURRENT_BINARY_DIR}/settings.cmake
    -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
set_tests_properties(package PROPERTIES TIMEOUT 300)

# Never built here: it gives the linters a compile command for the consumer's source.
add_library(package_consumer OBJECT EXCLUDE_FROM_ALL consumer/main.cpp)
steward_configure_target(package_consumer)
target_link_libraries(package_consumer PRIVATE Steward::Core)
