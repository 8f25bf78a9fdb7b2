# The services and the simulated hardware need no window, so the tests link them too.
add_library(kiosk_parts STATIC
    services/bus.h
    services/catalogue.h
    services/database.cpp services/database.h
    services/diskspace.cpp services/diskspace.h
    services/journal.cpp services/journal.h
    services/payments.cpp services/payments.h
    services/printer.cpp services/printer.h
    services/scanner.cpp services/scanner.h
    services/uploader.cpp services/uploader.h
    simulation/backoffice.cpp simulation/backoffice.h
    simulation/cardreader.cpp simulation/cardreader.h
    simulation/deadlock.cpp simulation/deadlock.h
    simulation/printerdriver.cpp simulation/printerdriver.h
    simulation/shopper.cpp simulation/shopper.h
    simulation/simulatedscanner.cpp simulation/simulatedscanner.h)
steward_configure_target(kiosk_parts)
target_include_directories(kiosk_parts PUBLIC .)
target_link_libraries(kiosk_parts PUBLIC Steward::Isolated Qt6::Network Qt6::SerialPort Qt6::Sql)

add_subdirectory(window)

add_executable(kiosk main.cpp narrator.cpp narrator.h options.cpp options.h)
steward_configure_target(kiosk)
target_link_libraries(kiosk PRIVATE kiosk_window kiosk_windowplugin Steward::Control Steward::Logbook)
if(TARGET Steward::Stacks)
    target_link_libraries(kiosk PRIVATE Steward::Stacks)
    target_compile_definitions(kiosk PRIVATE WITH_STACKS)
endif()
if(TARGET Steward::Systemd)
    target_link_libraries(kiosk PRIVATE Steward::Systemd)
    target_compile_definitions(kiosk PRIVATE WITH_SYSTEMD)
endif()
