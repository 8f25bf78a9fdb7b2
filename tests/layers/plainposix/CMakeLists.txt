# Building the target check_plain_posix runs the process and signal tests on the back end of macOS
# and the BSDs. To save compiling everything again, the usual test programs load a second core,
# which is made of the first one's objects but for those of src/platform/linux.

file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/platform/posix/plain/*.cpp)
add_library(plain_core SHARED ${sources} $<TARGET_OBJECTS:steward_machine>)
steward_configure_internals(plain_core)
get_target_property(soversion StewardCore SOVERSION)
get_target_property(link_options StewardCore LINK_OPTIONS)
set_target_properties(plain_core PROPERTIES
    AUTOMOC OFF OUTPUT_NAME StewardCore SOVERSION ${soversion} DEFINE_SYMBOL StewardCore_EXPORTS
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lib)
target_include_directories(plain_core PRIVATE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_options(plain_core PRIVATE ${link_options} LINKER:--no-undefined)
set(unwanted "\\.[gp]ch$|StewardCore\\.dir/.*platform[/_]linux")
target_link_libraries(plain_core PRIVATE
    "$<FILTER:$<TARGET_OBJECTS:StewardCore>,EXCLUDE,${unwanted}>" Qt6::Core ${CMAKE_DL_LIBS})
add_dependencies(plain_core StewardCore)

add_executable(reaper reaper.cpp)
steward_configure_target(reaper)
set_target_properties(reaper PROPERTIES AUTOMOC OFF)

set(pattern "^(endings|process|processendings|processisolation|processservice|unixendings)$")
# The programs that load the core. The other tests only start them.
set(programs helperhost supervisedprogram supervisingplugin unixprogram writingprogram
    tst_processendings tst_processisolation tst_processservice)
list(TRANSFORM programs REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE files)
set(with_plain_core ${CMAKE_COMMAND} -E env
    --modify LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:plain_core>)

add_custom_target(check_plain_posix
    COMMAND ${with_plain_core} ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DPROGRAMS=${files}"
        -DPLAIN_CORE=$<TARGET_SONAME_FILE:plain_core> -DLINUX_CORE=$<TARGET_FILE:StewardCore>
        -P ${CMAKE_CURRENT_SOURCE_DIR}/inspect.cmake
    COMMAND ${with_plain_core} $<TARGET_FILE:reaper> ${CMAKE_CTEST_COMMAND}
        --test-dir ${PROJECT_BINARY_DIR} --output-on-failure --no-tests=error -R ${pattern}
    USES_TERMINAL VERBATIM)
add_dependencies(check_plain_posix plain_core reaper tst_endings tst_process tst_unixendings ${programs})
