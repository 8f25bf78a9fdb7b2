steward_add_test(unixendings)

add_executable(unixprogram unixprogram.cpp)
steward_configure_target(unixprogram)
target_include_directories(unixprogram PRIVATE ${PROJECT_SOURCE_DIR}/tests/support)
target_link_libraries(unixprogram PRIVATE Steward::Core)
add_dependencies(tst_unixendings unixprogram)
target_compile_definitions(tst_unixendings PRIVATE UNIX_PROGRAM="$<TARGET_FILE:unixprogram>")
