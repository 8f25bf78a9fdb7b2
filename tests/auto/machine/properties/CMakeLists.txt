find_package(rapidcheck CONFIG QUIET)
if(NOT rapidcheck_FOUND)
    message(STATUS "Skipping the machineproperties test, which needs RapidCheck")
    return()
endif()

steward_add_test(machineproperties
    SOURCES
        generators.cpp
        graphreferee.cpp narration.cpp referee.cpp referee_states.cpp simulation.cpp
        simulation_services.cpp workreferee.cpp
    LIBRARIES steward_machine rapidcheck)
set_property(TEST machineproperties APPEND PROPERTY ENVIRONMENT QT_FATAL_WARNINGS=1)
