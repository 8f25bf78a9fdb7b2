cmake_minimum_required(VERSION 3.25)

# Otherwise project() would give Steward's version to a parent project that has none.
if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    foreach(part "" _MAJOR _MINOR _PATCH _TWEAK)
        set(CMAKE_PROJECT_VERSION${part} "${CMAKE_PROJECT_VERSION${part}}")
    endforeach()
endif()

project(Steward VERSION 0.3.0 LANGUAGES CXX
    DESCRIPTION "Supervision for the background services of a Qt 6 application")

# Inside another project, that project's options and flags are left alone.
if(PROJECT_IS_TOP_LEVEL)
    option(BUILD_TESTING "Build the tests" ON)
    option(STEWARD_BUILD_EXAMPLES "Build the examples" ON)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The type of build" FORCE)
    endif()

    # Windows finds a DLL beside the program.
    if(WIN32 AND NOT DEFINED CMAKE_RUNTIME_OUTPUT_DIRECTORY)
        set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    endif()

    # Debian's layout under every prefix, so that any build makes a .deb whose module Qt finds.
    if(EXISTS /etc/debian_version AND CMAKE_LIBRARY_ARCHITECTURE
            AND NOT DEFINED CMAKE_INSTALL_LIBDIR)
        set(CMAKE_INSTALL_LIBDIR lib/${CMAKE_LIBRARY_ARCHITECTURE}
            CACHE PATH "Where libraries are installed, relative to the prefix")
    endif()
endif()

find_package(Qt6 6.4 REQUIRED COMPONENTS Core)

include(GNUInstallDirs)
set(STEWARD_INSTALL_QMLDIR ${CMAKE_INSTALL_LIBDIR}/qt6/qml
    CACHE STRING "Where Steward's QML module is installed, relative to the prefix")
set(steward_install_cmakedir ${CMAKE_INSTALL_LIBDIR}/cmake/Steward)

include(cmake/StewardBuild.cmake)
include(cmake/StewardComponents.cmake)
include(cmake/StewardLibbacktrace.cmake)

add_subdirectory(src)
steward_add_component(Test src/testkit QT Test)
steward_add_component(Systemd src/systemd LINUX_ONLY PKG_CONFIG libsystemd
    DEBIAN_STATIC libsystemd-dev pkgconf)
steward_add_component(Logbook src/logbook PACKAGES SQLite3 DEBIAN_STATIC libsqlite3-dev)
steward_add_component(Stacks src/stacks MISSING ${steward_libbacktrace_missing})
steward_add_component(Isolated src/isolated)
steward_add_component(Control src/control QT Network)
option(STEWARD_BUILD_STEWARDCTL "Build the program stewardctl along with Steward::Control" ON)
if(TARGET Steward::Control AND STEWARD_BUILD_STEWARDCTL)
    add_subdirectory(src/stewardctl)
endif()
steward_add_component(Qml qml QT Qml Quick QuickControls2
    DEBIAN qt6-declarative-dev qml6-module-qtqml-workerscript qml6-module-qtquick
        qml6-module-qtquick-layouts qml6-module-qtquick-templates)

include(cmake/StewardPackage.cmake)
include(cmake/StewardPkgConfig.cmake)

if(PROJECT_IS_TOP_LEVEL)
    if(LINUX)
        include(cmake/StewardDebian.cmake)
    endif()
    if(STEWARD_BUILD_EXAMPLES)
        add_subdirectory(examples)
    endif()
    if(BUILD_TESTING)
        enable_testing()
        add_subdirectory(tests)
    endif()
endif()
