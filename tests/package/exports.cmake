# LIBRARY exports the public API and nothing else. NM is the tool that lists its symbols.
cmake_minimum_required(VERSION 3.25)

execute_process(COMMAND ${NM} --dynamic --defined-only --demangle ${LIBRARY}
    OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "[][;]" "" listing "${listing}")
string(REGEX MATCHALL "[^\n]+" symbols "${listing}")
if(NOT symbols)
    message(FATAL_ERROR "${LIBRARY} exports nothing")
endif()

set(public "^((void )?Steward::|qml_register_types_Steward|qInitResources_)")
if(LIBRARY MATCHES "StewardStacks[^/]*$")
    set(public "^((__wrap_)?__cxa_throw|Steward::traceHangs)$")
endif()
foreach(symbol IN LISTS symbols)
    # What a symbol belongs to is told by its name. Its parameters may mention anything.
    string(REGEX REPLACE "^[0-9a-f]+ . ([a-zA-Z -]+ (for|to) )?([^(]*).*" "\\3" name "${symbol}")
    if(NOT name MATCHES "${public}" OR name MATCHES "Private")
        message(SEND_ERROR "${LIBRARY} exports ${symbol}")
    endif()
endforeach()
