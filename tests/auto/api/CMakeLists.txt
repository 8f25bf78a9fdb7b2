find_package(Qt6 REQUIRED COMPONENTS Network Sql)

steward_add_test(health)
steward_add_test(lifecycle)
steward_add_test(process)
steward_add_test(resources LIBRARIES Qt6::Network Qt6::Sql)
steward_add_test(restarts)
steward_add_test(service)
steward_add_test(shutdown)
steward_add_test(signals)
steward_add_test(validation)

add_executable(supervisedprogram supervisedprogram.cpp)
steward_configure_target(supervisedprogram)
target_include_directories(supervisedprogram PRIVATE ${PROJECT_SOURCE_DIR}/tests/support)
target_link_libraries(supervisedprogram PRIVATE Steward::Core)

add_dependencies(tst_process supervisedprogram)
target_compile_definitions(tst_process PRIVATE
    SUPERVISED_PROGRAM="$<TARGET_FILE:supervisedprogram>")
