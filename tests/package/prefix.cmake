# A program outside the tree uses an installed Steward.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

install_and_move(${BUILD_DIR} "${scratch}/the prefix")
check_consumer(${scratch}/build "-DSteward_ROOT=${scratch}/the prefix")

file(RENAME "${scratch}/the prefix" ${scratch}/moved)
check_qmake_project(${scratch}/moved)
clean_up()
