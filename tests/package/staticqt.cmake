# With a static Qt, Steward is static too.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

# The Qt here is shared. This stand-in takes CMake as far as the choice, and no further.
file(WRITE ${scratch}/qt/Qt6Config.cmake "add_library(Qt6::Core STATIC IMPORTED)")
file(WRITE ${scratch}/qt/Qt6ConfigVersion.cmake "set(PACKAGE_VERSION_COMPATIBLE TRUE)")
set(configure ${CMAKE_COMMAND} -S ${SOURCE_DIR} -B ${scratch}/build -G ${GENERATOR} -C ${SETTINGS}
    -DQt6_DIR=${scratch}/qt -DBUILD_TESTING=OFF -DSTEWARD_BUILD_EXAMPLES=OFF)

execute_process(COMMAND ${configure} OUTPUT_QUIET ERROR_QUIET)
file(STRINGS ${scratch}/build/CMakeCache.txt output REGEX "^BUILD_SHARED_LIBS")
expect_output("=(0|OFF)$")

execute_process(COMMAND ${configure} -DBUILD_SHARED_LIBS=ON OUTPUT_QUIET ERROR_VARIABLE output)
expect_output("This Qt is static")
clean_up()
