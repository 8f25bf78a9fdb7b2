find_package(Qt6 REQUIRED COMPONENTS Sql)

steward_add_test(generational)
steward_add_test(handle LIBRARIES Qt6::Sql)
steward_add_test(worker)
