# Describes the core's classes to qmltyperegistrar, which reads every source of the module whose
# name ends in metatypes.json. qt_extract_metatypes() would leave its mark on Steward::Core itself.

set(core_types_dir ${CMAKE_CURRENT_BINARY_DIR}/coretypes)
set(qt_includes $<TARGET_PROPERTY:Qt6::Core,INTERFACE_INCLUDE_DIRECTORIES>)
file(MAKE_DIRECTORY ${core_types_dir})

set(descriptions "")
foreach(name IN ITEMS checkresult controller enums error healthreport outcome serviceevent
        servicegroup serviceinfo servicemodel supervisor
        abstractlogbook healthsummary servicetreemodel servicewatcher)
    set(header ${PROJECT_SOURCE_DIR}/include/Steward/${name}.h)
    set(output ${core_types_dir}/${name}.moc)
    add_custom_command(OUTPUT ${output}.json BYPRODUCTS ${output}
        COMMAND Qt6::moc --output-json -DSTEWARD_STATIC -I${PROJECT_SOURCE_DIR}/include
            "-I$<JOIN:${qt_includes},;-I>" -o ${output} ${header}
        DEPENDS ${header}
        COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND descriptions ${output}.json)
endforeach()

add_custom_command(OUTPUT ${core_types_dir}/core_metatypes.json
    COMMAND Qt6::moc --collect-json -o ${core_types_dir}/core_metatypes.json ${descriptions}
    DEPENDS ${descriptions}
    VERBATIM)
target_sources(StewardQml PRIVATE ${core_types_dir}/core_metatypes.json)
