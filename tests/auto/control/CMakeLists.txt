find_package(Qt6 REQUIRED COMPONENTS Network)

steward_add_test(controlsocket LIBRARIES Steward::Control Qt6::Network)
steward_add_test_program(controlledprogram controlsocket CONTROLLED_PROGRAM)
target_link_libraries(controlledprogram PRIVATE Steward::Control)

steward_add_test(stewardctl LIBRARIES Steward::Control)
target_include_directories(tst_stewardctl PRIVATE ${PROJECT_SOURCE_DIR}/src)
if(TARGET Steward::Logbook)
    target_link_libraries(tst_stewardctl PRIVATE Steward::Logbook)
    target_compile_definitions(tst_stewardctl PRIVATE WITH_LOGBOOK)
endif()
target_compile_definitions(tst_stewardctl PRIVATE STEWARDCTL="$<TARGET_FILE:stewardctl>")
add_dependencies(tst_stewardctl stewardctl)
