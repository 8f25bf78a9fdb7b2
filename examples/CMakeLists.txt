# steward_add_example(<directory> <Qt module>... [UNIX_ONLY] [STEWARD <component>...]
#                     [PKG_CONFIG <module>...])
# Adds the example, or says why it cannot.
function(steward_add_example name)
    cmake_parse_arguments(PARSE_ARGV 1 arg UNIX_ONLY "" "STEWARD;PKG_CONFIG")
    if(arg_UNIX_ONLY AND NOT UNIX)
        message(STATUS "Skipping the ${name} example, which needs Unix")
        return()
    endif()

    find_package(Qt6 QUIET COMPONENTS Core OPTIONAL_COMPONENTS ${arg_UNPARSED_ARGUMENTS})
    set(missing "")
    foreach(module IN LISTS arg_UNPARSED_ARGUMENTS)
        if(NOT Qt6${module}_FOUND)
            list(APPEND missing "Qt ${module}")
        endif()
    endforeach()
    foreach(component IN LISTS arg_STEWARD)
        if(NOT TARGET Steward::${component})
            list(APPEND missing Steward::${component})
        endif()
    endforeach()
    _steward_find_dependencies(${steward_oldest_qt} "" "${arg_PKG_CONFIG}" "")
    list(APPEND missing ${_steward_missing})

    if(missing)
        list(JOIN missing ", " missing)
        message(STATUS "Skipping the ${name} example, which needs ${missing}")
    else()
        add_subdirectory(${name})
    endif()
endfunction()

steward_add_example(accounts Network Quick STEWARD Qml)
# Its source of data is a Redis server, which a shell script starts.
steward_add_example(datalogger Sql Widgets UNIX_ONLY PKG_CONFIG hiredis)
steward_add_example(http-health HttpServer Network)
# Its simulated scanner is a pseudo-terminal.
steward_add_example(kiosk Network Quick SerialPort Sql UNIX_ONLY
    STEWARD Control Isolated Logbook Qml)
steward_add_example(testing Test STEWARD Test)
