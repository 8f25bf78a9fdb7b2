# A cross build does not take the host's libsystemd, although the host's pkg-config offers it.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

# As a toolchain file would, for a target that has no libraries.
run(${CMAKE_COMMAND} -S ${SOURCE_DIR} -B ${scratch}/build -G ${GENERATOR} -C ${SETTINGS}
    -DCMAKE_FIND_ROOT_PATH=${scratch}/target -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY
    -DBUILD_TESTING=OFF -DSTEWARD_BUILD_EXAMPLES=OFF)
expect_output("Skipping Steward::Systemd, which needs libsystemd")
clean_up()
