# Everything but main() is a library, so that a test can link it and press the buttons.
add_library(datalogger_parts STATIC
    logger.cpp logger.h
    services/database.cpp services/database.h
    services/reader.cpp services/reader.h
    services/redis.cpp services/redis.h
    services/summary.cpp services/summary.h
    window/mainwindow.cpp window/mainwindow.h
    window/savingdialog.cpp window/savingdialog.h
    window/settingsdialog.cpp window/settingsdialog.h
    window/statuslabel.cpp window/statuslabel.h)
steward_configure_target(datalogger_parts)
target_include_directories(datalogger_parts PUBLIC .)
target_link_libraries(datalogger_parts
    PUBLIC Steward::Core Qt6::Sql Qt6::Widgets
    PRIVATE PkgConfig::steward_hiredis)

add_executable(datalogger main.cpp)
steward_configure_target(datalogger)
set_target_properties(datalogger PROPERTIES AUTOMOC OFF)
target_link_libraries(datalogger PRIVATE datalogger_parts)
