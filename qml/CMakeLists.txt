set(public_files
    controls/StatusBadge.qml
    dashboard/HealthBanner.qml
    dashboard/HealthDashboard.qml
    dashboard/ServiceRow.qml)
set(internal_files
    controls/HealthGlyph.qml
    controls/HealthText.qml
    controls/HealthTheme.qml
    controls/LabelledButton.qml
    controls/RowButton.qml
    controls/RowList.qml
    controls/RowSwitch.qml
    dashboard/FaultFinder.qml
    dashboard/HistoryStrip.qml
    dashboard/ProgressStrip.qml
    dashboard/RowDetails.qml
    dashboard/RowHeader.qml
    dashboard/RowValues.qml
    dashboard/SwitchOffQuestion.qml
    history/FailureRow.qml
    history/HistoryChoice.qml
    history/HistoryList.qml
    history/HistoryPage.qml
    history/TimelineBar.qml
    history/TimelinePane.qml
    history/TimelineRow.qml)
set_source_files_properties(${internal_files} PROPERTIES QT_QML_INTERNAL_TYPE ON)

# The folders are for readers. The module itself is flat, so that its files see each other.
foreach(file IN LISTS public_files internal_files)
    cmake_path(GET file FILENAME name)
    set_source_files_properties(${file} PROPERTIES QT_RESOURCE_ALIAS ${name})
endforeach()

set(module_dir ${PROJECT_BINARY_DIR}/qml/Steward)
set(install_dir ${STEWARD_INSTALL_QMLDIR}/Steward)

add_library(StewardQml
    controls/delay.h
    controls/healthwords.cpp controls/healthwords.h
    dashboard/dashboardmodel.cpp dashboard/dashboardmodel.h
    dashboard/faultindex.cpp dashboard/faultindex.h
    dashboard/retrycountdown.cpp dashboard/retrycountdown.h
    history/frames.cpp history/frames.h
    history/historyrows.cpp history/historyrows.h
    history/historysummary.cpp history/historysummary.h
    history/historywords.cpp history/historywords.h
    history/logbookhistory.cpp history/logbookhistory.h
    history/logbookreader.cpp history/logbookreader.h
    history/selection.cpp history/selection.h
    history/timeline.cpp history/timeline.h
    history/timelinepainter.cpp history/timelinepainter.h
    history/track.cpp history/track.h
    types/foreignenums.h
    types/foreigntypes.h)
steward_configure_library(Qml)
target_link_libraries(StewardQml PUBLIC Steward::Core Qt6::Qml PRIVATE Qt6::Quick)
# The code that registers the types includes each header by its bare name.
target_include_directories(StewardQml PRIVATE . controls dashboard history types ../src)
include(types/CoreMetaTypes.cmake)

# A static module is always linked, so nothing would ever load its plugin.
if(NOT BUILD_SHARED_LIBS)
    set(plugin_option NO_PLUGIN)
endif()

# The resource prefix is the only one that Qt 6.4 searches unasked. Compiled QML would tie the
# library to one release of Qt.
qt_add_qml_module(StewardQml URI Steward VERSION 1.0 NO_CACHEGEN ${plugin_option}
    RESOURCE_PREFIX /qt-project.org/imports
    OUTPUT_DIRECTORY ${module_dir}
    OUTPUT_TARGETS resource_targets
    DEPENDENCIES QtQuick QtQuick.Layouts QtQuick.Templates
    QML_FILES ${public_files} ${internal_files})

# Makes linking Steward::Qml enough, from an archive and under --as-needed.
add_library(StewardQmlImport OBJECT import.cpp)
steward_configure_internals(StewardQmlImport)
set_target_properties(StewardQmlImport PROPERTIES AUTOMOC OFF EXPORT_NAME QmlImport)
target_link_libraries(StewardQml INTERFACE $<TARGET_OBJECTS:$<TARGET_NAME:StewardQmlImport>>)

install(TARGETS StewardQmlImport ${resource_targets} EXPORT StewardQmlTargets
    OBJECTS DESTINATION ${CMAKE_INSTALL_LIBDIR}/steward)
install(FILES ${public_files} ${internal_files} ${module_dir}/qmldir
    ${module_dir}/StewardQml.qmltypes DESTINATION ${install_dir})

if(BUILD_SHARED_LIBS)
    cmake_path(ABSOLUTE_PATH install_dir BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
        OUTPUT_VARIABLE full_install_dir)
    file(RELATIVE_PATH to_libraries ${full_install_dir} ${CMAKE_INSTALL_FULL_LIBDIR})
    steward_configure_internals(StewardQmlplugin)
    set_target_properties(StewardQmlplugin PROPERTIES
        INSTALL_RPATH ${steward_rpath_origin}/${to_libraries}
        INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS StewardQmlplugin
        LIBRARY DESTINATION ${install_dir} RUNTIME DESTINATION ${install_dir})
else()
    set_target_properties(${resource_targets} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()
