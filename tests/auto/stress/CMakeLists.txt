steward_add_test(chaos SOURCES chaos.cpp)
steward_add_test(soak)

steward_add_test(exhaustion)
add_executable(savingprogram savingprogram.cpp)
steward_configure_target(savingprogram)
set_target_properties(savingprogram PROPERTIES AUTOMOC OFF)
add_dependencies(tst_exhaustion savingprogram)
set_source_files_properties(tst_exhaustion.cpp PROPERTIES
    COMPILE_DEFINITIONS SAVING_PROGRAM="$<TARGET_FILE:savingprogram>")
if(WIN32)
    # Under Wine, all programs share the window handles that it uses up.
    set_tests_properties(exhaustion PROPERTIES RUN_SERIAL ON)
endif()

steward_add_test(endings SOURCES ending.cpp)
steward_add_test_program(writingprogram endings WRITING_PROGRAM)

# For tst_process: a plugin that uses Steward, and a host that does not link it.
add_library(supervisingplugin MODULE supervisingplugin.cpp)
steward_configure_target(supervisingplugin)
target_link_libraries(supervisingplugin PRIVATE Steward::Core)
add_executable(pluginhost pluginhost.cpp)
steward_configure_target(pluginhost)
target_link_libraries(pluginhost PRIVATE Qt6::Core)
add_dependencies(tst_process supervisingplugin pluginhost)
target_compile_definitions(tst_process PRIVATE
    PLUGIN="$<TARGET_FILE:supervisingplugin>" PLUGIN_HOST="$<TARGET_FILE:pluginhost>")
