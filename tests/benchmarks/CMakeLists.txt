# Not part of the tests, which must hold on a busy machine. `run` builds this optimised.
add_executable(benchmarks calls.cpp children.cpp idle.cpp main.cpp peers.cpp restarts.cpp threads.cpp)
steward_configure_target(benchmarks)
target_precompile_headers(benchmarks REUSE_FROM test_headers)
target_include_directories(benchmarks PRIVATE ../support)
target_link_libraries(benchmarks PRIVATE Steward::Core)
