if(NOT TARGET StewardQml)
    return()
endif()
find_package(Qt6 REQUIRED COMPONENTS Quick QuickTest)

set(environment QT_QPA_PLATFORM=offscreen QT_QUICK_BACKEND=software QML_DISABLE_DISK_CACHE=1)

# It is given no import path, which proves that linking Steward::Qml is enough.
add_executable(tst_qml main.cpp rig.cpp rig.h systemtime.cpp systemtime.h thermometer.h)
steward_configure_target(tst_qml)
target_sources(tst_qml PRIVATE scriptedlogbook.cpp scriptedlogbook.h)
target_link_libraries(tst_qml PRIVATE Steward::Qml Steward::Test Qt6::Quick Qt6::QuickTest)
target_compile_definitions(tst_qml PRIVATE
    IMPORT_PATH="${PROJECT_BINARY_DIR}/qml"
    MANUAL_FOLDER="${PROJECT_SOURCE_DIR}/docs"
    QMLLINT_PROGRAM="$<TARGET_FILE:Qt6::qmllint>")
qt_add_qml_module(tst_qml URI StewardTests VERSION 1.0 NO_CACHEGEN
    RESOURCE_PREFIX /qt-project.org/imports
    OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/module/StewardTests
    IMPORT_PATH ${PROJECT_BINARY_DIR}/qml
    DEPENDENCIES QtQuick Steward
    QML_FILES DashboardCase.qml HistoryCase.qml)

foreach(name IN ITEMS
        appearance children dependencies faults history input lifecycle module outages watcher)
    add_test(NAME qml_${name} COMMAND tst_qml -input ${CMAKE_CURRENT_SOURCE_DIR}/tst_${name}.qml)
    # failOnWarning() misses what is said while a test's window is destroyed.
    set_tests_properties(qml_${name} PROPERTIES
        TIMEOUT 300 ENVIRONMENT "${environment}" FAIL_REGULAR_EXPRESSION QWARN)
endforeach()

if(TARGET StewardQmlplugin)
    add_executable(qml_coreonly coreonly.cpp)
    steward_configure_target(qml_coreonly)
    target_link_libraries(qml_coreonly PRIVATE Steward::Core Qt6::Gui Qt6::Qml)
    add_dependencies(qml_coreonly StewardQmlplugin)
    add_test(NAME qml_coreonly COMMAND qml_coreonly)
    set_tests_properties(qml_coreonly PROPERTIES TIMEOUT 60
        ENVIRONMENT "${environment};QML_IMPORT_PATH=${PROJECT_BINARY_DIR}/qml")
endif()
