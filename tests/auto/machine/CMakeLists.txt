foreach(name machinepauses machineprobes machineprogress machinerestarts machineshutdown
        machinewaiting)
    steward_add_test(${name} LIBRARIES steward_machine)
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT QT_FATAL_WARNINGS=1)
endforeach()

add_subdirectory(properties)
