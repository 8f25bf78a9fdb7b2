steward_add_test(servicemodel)
steward_add_test(servicetreemodel)
steward_add_test(servicewatcher)

find_package(Qt6 QUIET OPTIONAL_COMPONENTS Widgets)
if(TARGET Qt6::Widgets)
    steward_add_test(widgets LIBRARIES Qt6::Widgets)
endif()
