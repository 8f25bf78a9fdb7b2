# What find_package(Steward) brings for each request, and what it says when it cannot.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

install_and_move(${BUILD_DIR} ${scratch}/prefix)
run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/finder -B ${scratch}/build -G ${GENERATOR}
    -C ${SETTINGS} -DCOMPONENTS=${COMPONENTS} -DSteward_ROOT=${scratch}/prefix)
clean_up()
