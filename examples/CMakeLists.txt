# steward_add_example(<directory> <Qt module>...) adds the example, or says why it cannot.
function(steward_add_example name)
    find_package(Qt6 QUIET COMPONENTS Core OPTIONAL_COMPONENTS ${ARGN})
    set(missing "")
    foreach(module IN LISTS ARGN)
        if(NOT Qt6${module}_FOUND)
            list(APPEND missing "Qt ${module}")
        endif()
    endforeach()

    if(missing)
        list(JOIN missing ", " missing)
        message(STATUS "Skipping the ${name} example, which needs ${missing}")
    else()
        add_subdirectory(${name})
    endif()
endfunction()

steward_add_example(kiosk Network Quick SerialPort Sql)
