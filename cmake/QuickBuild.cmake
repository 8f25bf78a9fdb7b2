# An initial cache (cmake -C) for a build that compiles quickly, which examples/run, tests/run and
# .ci/run use. These are only defaults: -D overrides them, and an existing build keeps its values.

set(CMAKE_BUILD_TYPE Debug CACHE STRING "The type of build")
set(CMAKE_CXX_FLAGS_DEBUG -g1 CACHE STRING "Enough for a backtrace. -g adds the variables.")
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile several sources as one")
set(CMAKE_LINK_DEPENDS_NO_SHARED ON CACHE BOOL "Do not relink a program when only a library changes")
