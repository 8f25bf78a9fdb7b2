foreach(test isolated isolatedchaos isolatedfaults isolatedwork)
    steward_add_test(${test} SOURCES device.h LIBRARIES Steward::Isolated)
endforeach()
target_include_directories(tst_isolatedchaos PRIVATE ${PROJECT_SOURCE_DIR}/src)
if(TARGET Steward::Stacks AND TARGET Steward::Logbook)
    target_link_libraries(tst_isolatedfaults PRIVATE Steward::Logbook Steward::Stacks)
    set_source_files_properties(tst_isolatedfaults.cpp PROPERTIES
        COMPILE_DEFINITIONS HAS_STACKS SKIP_UNITY_BUILD_INCLUSION ON)
endif()

steward_add_test_program(isolatinghost isolatedfaults ISOLATING_HOST)
target_link_libraries(isolatinghost PRIVATE Steward::Isolated)
