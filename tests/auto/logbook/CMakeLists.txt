find_package(Qt6 REQUIRED COMPONENTS Sql)

steward_add_test(logbook SOURCES ../../qml/systemtime.cpp LIBRARIES Steward::Logbook Qt6::Sql)
target_include_directories(tst_logbook PRIVATE ../../qml ${PROJECT_SOURCE_DIR}/src)

add_executable(recordedprogram recordedprogram.cpp)
steward_configure_target(recordedprogram)
target_include_directories(recordedprogram PRIVATE ${PROJECT_SOURCE_DIR}/tests/support)
target_link_libraries(recordedprogram PRIVATE Steward::Logbook)

steward_add_test(logbookprocess LIBRARIES Steward::Logbook Qt6::Sql)
add_dependencies(tst_logbookprocess recordedprogram)
set_source_files_properties(tst_logbookprocess.cpp PROPERTIES
    COMPILE_DEFINITIONS RECORDED_PROGRAM="$<TARGET_FILE:recordedprogram>")

if(TARGET Steward::Stacks)
    target_link_libraries(tst_logbook PRIVATE Steward::Stacks)
    target_compile_definitions(tst_logbook PRIVATE HAS_STACKS)
    target_link_libraries(recordedprogram PRIVATE Steward::Stacks)
    set_property(SOURCE tst_logbookprocess.cpp APPEND PROPERTY COMPILE_DEFINITIONS HAS_STACKS)
endif()
