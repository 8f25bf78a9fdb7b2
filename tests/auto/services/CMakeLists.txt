find_package(Qt6 REQUIRED COMPONENTS Network Sql)

steward_add_test(backlog)
steward_add_test(eventloopcheck)
steward_add_test(generational)
steward_add_test(handle LIBRARIES Qt6::Sql)
steward_add_test(processservice)
steward_add_test(worker LIBRARIES Qt6::Network)

foreach(program helperhost helperprogram)
    add_executable(${program} ${program}.cpp)
    steward_configure_target(${program})
    add_dependencies(tst_processservice ${program})
endforeach()
target_include_directories(helperhost PRIVATE ${PROJECT_SOURCE_DIR}/tests/support)
target_link_libraries(helperhost PRIVATE Steward::Core)
set_target_properties(helperprogram PROPERTIES AUTOMOC OFF)
target_compile_definitions(tst_processservice PRIVATE
    HELPER_HOST="$<TARGET_FILE:helperhost>" HELPER_PROGRAM="$<TARGET_FILE:helperprogram>")
