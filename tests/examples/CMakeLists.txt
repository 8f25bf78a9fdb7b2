# An example that is skipped takes its tests with it.
if(TARGET kiosk)
    find_package(Qt6 REQUIRED COMPONENTS Gui)

    steward_add_test(kiosk LIBRARIES kiosk_parts Qt6::Gui)
    target_compile_definitions(tst_kiosk PRIVATE EXAMPLE_PROGRAM="$<TARGET_FILE:kiosk>")
    add_dependencies(tst_kiosk kiosk)

    steward_add_test(kioskpayments LIBRARIES kiosk_parts)
    steward_add_test(kioskservices LIBRARIES kiosk_parts)
    steward_add_test(kioskwindow LIBRARIES kiosk_window kiosk_windowplugin Steward::Logbook)
    target_compile_definitions(tst_kioskwindow PRIVATE EXAMPLE_PROGRAM="$<TARGET_FILE:kiosk>")
    add_dependencies(tst_kioskwindow kiosk)
    set_property(TEST kioskwindow APPEND PROPERTY ENVIRONMENT
        QT_QUICK_BACKEND=software QML_DISABLE_DISK_CACHE=1)
endif()

if(TARGET kiosk AND TARGET Steward::Stacks AND TARGET stewardctl)
    steward_add_test(kioskhang)
    target_include_directories(tst_kioskhang PRIVATE ../auto/control)
    target_compile_definitions(tst_kioskhang PRIVATE EXAMPLE_PROGRAM="$<TARGET_FILE:kiosk>"
        STEWARDCTL="$<TARGET_FILE:stewardctl>"
        DEADLOCK_SOURCE="${PROJECT_SOURCE_DIR}/examples/kiosk/simulation/deadlock.cpp")
    add_dependencies(tst_kioskhang kiosk stewardctl)
endif()

if(TARGET kiosk AND TARGET Steward::Systemd)
    steward_add_test(kiosksystemd)
    target_compile_definitions(tst_kiosksystemd PRIVATE EXAMPLE_PROGRAM="$<TARGET_FILE:kiosk>"
        UNIT_FILE="${PROJECT_SOURCE_DIR}/examples/kiosk/kiosk.service")
    add_dependencies(tst_kiosksystemd kiosk)
endif()

if(TARGET accounts)
    steward_add_test(accounts LIBRARIES accounts_client accounts_clientplugin)
    target_compile_definitions(tst_accounts PRIVATE EXAMPLE_PROGRAM="$<TARGET_FILE:accounts>")
    add_dependencies(tst_accounts accounts)
    set_property(TEST accounts APPEND PROPERTY ENVIRONMENT
        QT_QUICK_BACKEND=software QML_DISABLE_DISK_CACHE=1)
endif()

if(TARGET datalogger)
    find_package(Qt6 REQUIRED COMPONENTS Network)

    steward_add_test(datalogger LIBRARIES datalogger_parts Qt6::Network)
    target_compile_definitions(tst_datalogger PRIVATE EXAMPLE_PROGRAM="$<TARGET_FILE:datalogger>")
    add_dependencies(tst_datalogger datalogger)
endif()

if(TARGET http-health)
    find_package(Qt6 REQUIRED COMPONENTS Network)

    steward_add_test(httphealth LIBRARIES Qt6::Network)
    target_compile_definitions(tst_httphealth PRIVATE EXAMPLE_PROGRAM="$<TARGET_FILE:http-health>")
    target_sources(tst_httphealth PRIVATE ${PROJECT_SOURCE_DIR}/examples/http-health/metrics.cpp)
    target_include_directories(tst_httphealth PRIVATE ${PROJECT_SOURCE_DIR}/examples/http-health)
    add_dependencies(tst_httphealth http-health)
endif()

if(TARGET tst_thermometer)
    add_test(NAME thermometer COMMAND tst_thermometer)
    set_tests_properties(thermometer PROPERTIES TIMEOUT 60)
endif()
