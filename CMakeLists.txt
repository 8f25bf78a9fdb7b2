cmake_minimum_required(VERSION 3.25)
project(Steward VERSION 0.1.0 LANGUAGES CXX
    DESCRIPTION "Supervision for the background services of a Qt 6 application")

# Inside another project, that project's options and flags are left alone.
if(PROJECT_IS_TOP_LEVEL)
    option(BUILD_SHARED_LIBS "Build shared libraries" ON)
    option(BUILD_TESTING "Build the tests" ON)
    option(STEWARD_BUILD_EXAMPLES "Build the examples" ON)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The type of build" FORCE)
    endif()
endif()

find_package(Qt6 6.4 REQUIRED COMPONENTS Core)

include(GNUInstallDirs)
include(cmake/StewardBuild.cmake)

set(STEWARD_INSTALL_QMLDIR ${CMAKE_INSTALL_LIBDIR}/qt6/qml
    CACHE STRING "Where Steward's QML module is installed, relative to the prefix")

add_subdirectory(src)

find_package(Qt6 QUIET COMPONENTS Core OPTIONAL_COMPONENTS Qml Quick QuickControls2)
if(Qt6Qml_FOUND AND Qt6Quick_FOUND AND Qt6QuickControls2_FOUND
        AND EXISTS ${PROJECT_SOURCE_DIR}/qml/CMakeLists.txt)
    add_subdirectory(qml)
endif()

if(PROJECT_IS_TOP_LEVEL AND STEWARD_BUILD_EXAMPLES)
    add_subdirectory(examples)
endif()
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()

include(cmake/StewardPackage.cmake)
