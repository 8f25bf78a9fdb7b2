# Not part of the tests, which must hold on a busy machine. `run` builds this optimised.
add_executable(benchmarks children.cpp main.cpp threads.cpp)
steward_configure_target(benchmarks)
target_precompile_headers(benchmarks REUSE_FROM test_headers)
target_link_libraries(benchmarks PRIVATE Steward::Core)
