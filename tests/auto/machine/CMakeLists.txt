foreach(name machineneighbours machinepauses machineprobes machineprogress machinerestarts
        machineshutdown machinewaiting machinework)
    steward_add_test(${name} LIBRARIES steward_machine)
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT QT_FATAL_WARNINGS=1)
endforeach()

add_subdirectory(properties)
