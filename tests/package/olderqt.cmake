# find_package(Steward) refuses a Qt that is older than the one Steward was built with.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

# There is one Qt here, so the package is changed to say that it was built with a later one.
file(READ ${BUILD_DIR}/package/StewardConfig.cmake config)
string(REPLACE "(_steward_oldest_qt ${QT_VERSION})" "(_steward_oldest_qt 6.999)" later "${config}")
if(later STREQUAL config)
    fail("The package does not record that it was built with Qt ${QT_VERSION}")
endif()
file(WRITE ${scratch}/package/StewardConfig.cmake "${later}")
file(COPY ${SOURCE_DIR}/cmake/StewardDependencies.cmake DESTINATION ${scratch}/package)

file(WRITE ${scratch}/project/CMakeLists.txt [[
cmake_minimum_required(VERSION 3.25)
project(Finder LANGUAGES CXX)
if(QT_FIRST)
    find_package(Qt6 REQUIRED COMPONENTS Core)
endif()
find_package(Steward QUIET)
if(Steward_FOUND OR TARGET Steward::Core)
    message(FATAL_ERROR "Steward accepted an older Qt")
elseif(QT_FIRST AND NOT (Qt6_FOUND AND Qt6_DIR))
    message(FATAL_ERROR "Steward made the project lose its own Qt")
endif()
message(STATUS "${Steward_NOT_FOUND_MESSAGE}")
]])

foreach(qt_first IN ITEMS OFF ON)
    run(${CMAKE_COMMAND} -S ${scratch}/project -B ${scratch}/build-${qt_first} -G ${GENERATOR}
        -C ${SETTINGS} -DQT_FIRST=${qt_first} -DSteward_DIR=${scratch}/package)
    expect_output("Qt must be 6.999 or later")
endforeach()
clean_up()
