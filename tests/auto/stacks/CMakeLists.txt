find_package(Qt6 REQUIRED COMPONENTS Concurrent)
steward_add_test(stacks LIBRARIES Steward::Stacks Qt6::Concurrent)
steward_add_test(tracehangs LIBRARIES Steward::Stacks)
target_include_directories(tst_tracehangs PRIVATE ${PROJECT_SOURCE_DIR}/src)
# The tests look for lines, whatever the type of the build.
set_source_files_properties(tst_stacks.cpp tst_tracehangs.cpp throwingplugin.cpp PROPERTIES
    COMPILE_OPTIONS -g SKIP_PRECOMPILE_HEADERS ON)

# One plugin, with its debug information and without.
foreach(plugin IN ITEMS throwingplugin strippedplugin)
    add_library(${plugin} MODULE throwingplugin.cpp)
    steward_configure_target(${plugin})
    set_target_properties(${plugin} PROPERTIES AUTOMOC OFF UNITY_BUILD OFF)
    add_dependencies(tst_stacks ${plugin})
endforeach()
target_link_options(strippedplugin PRIVATE -s)

target_compile_definitions(tst_stacks PRIVATE
    ADDR2LINE="${CMAKE_ADDR2LINE}"
    IS_EMULATED=$<BOOL:${CMAKE_CROSSCOMPILING}>
    STRIPPED_PLUGIN="$<TARGET_FILE:strippedplugin>"
    THROWING_PLUGIN="$<TARGET_FILE:throwingplugin>")
