# Not part of the tests, which must hold on a busy machine. `run` builds this optimised.
add_executable(benchmarks
    calls.cpp checks.cpp children.cpp dependencies.cpp idle.cpp main.cpp peers.cpp restarts.cpp
    stopping.cpp tasks.cpp threads.cpp waiting.cpp watching.cpp)
steward_configure_target(benchmarks)
target_precompile_headers(benchmarks REUSE_FROM test_headers)
target_include_directories(benchmarks PRIVATE ../support)
target_link_libraries(benchmarks PRIVATE Steward::Core)

if(TARGET StewardQml)
    find_package(Qt6 REQUIRED COMPONENTS Quick)
    add_executable(dashboard_stall dashboard.cpp)
    steward_configure_target(dashboard_stall)
    target_link_libraries(dashboard_stall PRIVATE Steward::Qml Qt6::Quick)
    add_dependencies(benchmarks dashboard_stall)
endif()
