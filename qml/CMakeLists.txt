set(public_files HealthBanner.qml HealthDashboard.qml ServiceRow.qml StatusBadge.qml)
set(internal_files
    HealthGlyph.qml HealthText.qml HealthTheme.qml HistoryStrip.qml ProgressStrip.qml RowButton.qml
    RowDetails.qml RowHeader.qml RowList.qml RowSwitch.qml RowValues.qml)
list(APPEND internal_files FailureRow.qml HistoryChoice.qml HistoryList.qml HistoryPage.qml
    TimelineBar.qml TimelinePane.qml TimelineRow.qml)
set_source_files_properties(${internal_files} PROPERTIES QT_QML_INTERNAL_TYPE ON)

set(module_dir ${PROJECT_BINARY_DIR}/qml/Steward)
set(install_dir ${STEWARD_INSTALL_QMLDIR}/Steward)

add_library(StewardQml
    branch.cpp branch.h
    dashboardmodel.cpp dashboardmodel.h
    foreignenums.h
    foreigntypes.h
    healthwords.cpp healthwords.h
    retrycountdown.cpp retrycountdown.h)
steward_configure_library(Qml)
target_link_libraries(StewardQml PUBLIC Steward::Core Qt6::Qml)
target_include_directories(StewardQml PRIVATE ../src)
include(CoreMetaTypes.cmake)

# The history page.
target_sources(StewardQml PRIVATE
    historyrows.cpp historyrows.h
    historysummary.cpp historysummary.h
    historywords.cpp historywords.h
    logbookhistory.cpp logbookhistory.h
    logbookreader.cpp logbookreader.h
    timeline.cpp timeline.h
    timelinepainter.cpp timelinepainter.h
    track.cpp track.h)
target_link_libraries(StewardQml PRIVATE Qt6::Quick)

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
    DEPENDENCIES QtQuick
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
