# Not part of the tests, which must hold on a busy machine. `run` builds this optimised.
set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)

add_executable(benchmarks
    backlogs.cpp calls.cpp checks.cpp children.cpp dependencies.cpp idle.cpp main.cpp peers.cpp
    restarts.cpp stopping.cpp summary.cpp tasks.cpp threads.cpp waiting.cpp watching.cpp)
steward_configure_target(benchmarks)
target_precompile_headers(benchmarks REUSE_FROM test_headers)
target_include_directories(benchmarks PRIVATE ../support)
target_link_libraries(benchmarks PRIVATE Steward::Core)

if(TARGET StewardStacks)
    foreach(program IN ITEMS throwing throwing_with_stacks)
        add_executable(${program} throwing.cpp)
        steward_configure_target(${program})
        set_target_properties(${program} PROPERTIES AUTOMOC OFF)
        add_dependencies(benchmarks ${program})
    endforeach()
    target_link_libraries(throwing_with_stacks PRIVATE Steward::Stacks)
endif()

if(TARGET StewardLogbook)
    target_sources(benchmarks PRIVATE logbook.cpp)
    target_link_libraries(benchmarks PRIVATE Steward::Logbook)
    set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS HAS_LOGBOOK)
endif()

if(TARGET StewardQml)
    find_package(Qt6 REQUIRED COMPONENTS Quick)
    add_executable(dashboard_stall dashboard.cpp)
    steward_configure_target(dashboard_stall)
    target_link_libraries(dashboard_stall PRIVATE Steward::Qml Qt6::Quick)
    add_dependencies(benchmarks dashboard_stall)
    if(TARGET StewardLogbook)
        find_package(Qt6 REQUIRED COMPONENTS Sql)
        target_link_libraries(dashboard_stall PRIVATE Steward::Logbook Qt6::Sql)
        target_compile_definitions(dashboard_stall PRIVATE HAS_LOGBOOK)
    endif()
endif()
