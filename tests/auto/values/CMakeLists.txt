steward_add_test(values)
target_include_directories(tst_values PRIVATE ${PROJECT_SOURCE_DIR}/src)
