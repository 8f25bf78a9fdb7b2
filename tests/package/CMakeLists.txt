# Other projects are built as the library was, so the tests hold under sanitizers and with any Qt.
set(settings "")
foreach(variable CMAKE_CXX_COMPILER CMAKE_CXX_COMPILER_LAUNCHER CMAKE_CXX_FLAGS
        CMAKE_CXX_STANDARD_LIBRARIES CMAKE_EXE_LINKER_FLAGS CMAKE_MAKE_PROGRAM CMAKE_PREFIX_PATH
        CMAKE_TOOLCHAIN_FILE Qt6_DIR)
    string(APPEND settings "set(${variable} [==[${${variable}}]==] CACHE STRING \"\")\n")
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/settings.cmake "${settings}")

string(REPLACE " Multi-Config" "" generator "${CMAKE_GENERATOR}")
list(JOIN steward_components "," components)

# The qmake must be that of the Qt in use.
find_program(STEWARD_MAKE NAMES gmake make)
find_program(STEWARD_PKG_CONFIG pkg-config)
set(qmake "")
if(TARGET Qt6::qmake AND STEWARD_MAKE AND STEWARD_PKG_CONFIG AND NOT CMAKE_CROSSCOMPILING)
    set(qmake $<TARGET_FILE:Qt6::qmake>)
endif()

# add_package_test(<name> <definition>...) runs <name>.cmake. These are slow, and `ctest -LE package`
# leaves them out. They take turns, because each installation writes to the build directory.
function(add_package_test name)
    add_test(NAME package_${name} COMMAND ${CMAKE_COMMAND} ${ARGN}
        -DSOURCE_DIR=${PROJECT_SOURCE_DIR}
        -DBUILD_DIR=${PROJECT_BINARY_DIR}
        -DCONFIG=$<CONFIG>
        -DCOMPONENTS=${components}
        -DGENERATOR=${generator}
        -DMAKE=${STEWARD_MAKE}
        -DQMAKE=${qmake}
        -DSETTINGS=${CMAKE_CURRENT_BINARY_DIR}/settings.cmake
        -P ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cmake)
    set_tests_properties(package_${name} PROPERTIES
        LABELS package RESOURCE_LOCK installation TIMEOUT 1200)
endfunction()

if(WIN32)
    # The other kind of library is built from the sources, so that both are covered.
    add_package_test(windows -DWINE=${CMAKE_CROSSCOMPILING_EMULATOR} -DSHARED=${BUILD_SHARED_LIBS})
    return()
endif()

add_package_test(components)
add_package_test(olderqt -DQT_VERSION=${Qt6_VERSION_MAJOR}.${Qt6_VERSION_MINOR})
add_package_test(prefix)
add_package_test(staticqt)
if(TARGET Steward::Systemd)
    add_package_test(crossbuild)
endif()

option(STEWARD_TEST_SEPARATE_SOURCES
    "package_git compiles each source alone, with no precompiled header and no warning allowed" OFF)
add_package_test(git
    -DSEPARATE_SOURCES=${STEWARD_TEST_SEPARATE_SOURCES} -DUNITY_BUILD=${CMAKE_UNITY_BUILD})
set_tests_properties(package_git PROPERTIES RUN_SERIAL ON) # Its build takes every core.

if(EXISTS /etc/debian_version)
    add_package_test(deb
        -DDEBIAN_QT=${steward_uses_debian_qt}
        -DSHARED=${BUILD_SHARED_LIBS}
        -DQT_QML_DIR=/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/qt6/qml)
endif()

if(BUILD_SHARED_LIBS AND LINUX)
    foreach(component IN LISTS steward_components)
        string(TOLOWER exports_${component} name)
        add_test(NAME ${name} COMMAND ${CMAKE_COMMAND}
            -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:Steward${component}>
            -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake)
    endforeach()
endif()

# Never built here: it gives the linters compile commands for the consumer's sources.
add_library(package_consumer OBJECT EXCLUDE_FROM_ALL
    consumer/controlled.cpp consumer/headless.cpp consumer/historian.cpp consumer/notifier.cpp
    consumer/testkit.cpp consumer/thrower.cpp qmake/app.cpp)
steward_configure_target(package_consumer)
set_target_properties(package_consumer PROPERTIES UNITY_BUILD OFF) # Each has a main().
target_compile_definitions(package_consumer PRIVATE STEWARDCTL="stewardctl")
target_link_libraries(package_consumer PRIVATE Steward::Test)
if(TARGET StewardQml)
    target_sources(package_consumer PRIVATE consumer/dashboard.cpp)
    target_link_libraries(package_consumer PRIVATE Qt6::Quick)
endif()
