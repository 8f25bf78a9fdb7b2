find_package(Qt6 REQUIRED COMPONENTS Sql)
set(libraries Steward::Logbook Qt6::Sql)

steward_add_test(logbook SOURCES ../../qml/systemtime.cpp LIBRARIES ${libraries})
target_include_directories(tst_logbook PRIVATE ../../qml ${PROJECT_SOURCE_DIR}/src)

steward_add_test(logbookdamage LIBRARIES ${libraries})
steward_add_test(logbookfloods LIBRARIES ${libraries})

steward_add_test(logbookprocess LIBRARIES ${libraries})
steward_add_test_program(recordedprogram logbookprocess RECORDED_PROGRAM)
target_link_libraries(recordedprogram PRIVATE Steward::Logbook)

steward_add_test(logbookends LIBRARIES ${libraries})
steward_add_test_program(endingprogram logbookends ENDING_PROGRAM)
target_link_libraries(endingprogram PRIVATE Steward::Logbook)

steward_add_test(logbookquits LIBRARIES ${libraries})
steward_add_test_program(quittingprogram logbookquits QUITTING_PROGRAM)
target_link_libraries(quittingprogram PRIVATE Steward::Logbook)

if(TARGET Steward::Stacks)
    foreach(target tst_logbook tst_logbookfloods tst_logbookprocess recordedprogram quittingprogram)
        target_link_libraries(${target} PRIVATE Steward::Stacks)
        target_compile_definitions(${target} PRIVATE HAS_STACKS)
    endforeach()
endif()
