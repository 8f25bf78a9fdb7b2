steward_add_test(windowsendings)

add_executable(windowsprogram windowsprogram.cpp)
steward_configure_target(windowsprogram)
target_include_directories(windowsprogram PRIVATE ${PROJECT_SOURCE_DIR}/tests/support)
target_link_libraries(windowsprogram PRIVATE Steward::Core)
add_dependencies(tst_windowsendings windowsprogram)
target_compile_definitions(tst_windowsendings PRIVATE WINDOWS_PROGRAM="$<TARGET_FILE:windowsprogram>")
