# A pkg-config file for each component. They name no Qt module: pkg-config could find another Qt
# than the one that the program is built with, and not every Qt has such files.

# Gives the objects that a program must link for the QML module to be registered. CMake's own copies
# lie at paths that it does not tell, so these are installed under fixed names.
function(steward_install_qml_objects result)
    get_directory_property(resources DIRECTORY ${PROJECT_SOURCE_DIR}/qml DEFINITION resource_targets)
    set(paths "")
    foreach(target StewardQmlImport ${resources})
        set(name ${target}${CMAKE_CXX_OUTPUT_EXTENSION})
        install(FILES "$<FILTER:$<TARGET_OBJECTS:${target}>,EXCLUDE,mocs_compilation>"
            DESTINATION ${CMAKE_INSTALL_LIBDIR}/steward RENAME ${name})
        list(APPEND paths "\${libdir}/steward/${name}")
    endforeach()
    set(${result} ${paths} PARENT_SCOPE)
endfunction()

function(steward_install_pkg_config component)
    set(library -l$<TARGET_LINKER_FILE_BASE_NAME:Steward${component}>)
    set(requires "StewardCore = ${PROJECT_VERSION}")
    set(cflags "")
    set(libs ${library})
    set(static_libs "")

    if(component STREQUAL "Core")
        set(requires "")
        set(cflags "-I\${includedir}")
        set(static_libs ${CMAKE_DL_LIBS})
        if(WIN32)
            list(APPEND static_libs user32)
        elseif(LINUX)
            list(APPEND libs -Wl,-z,now)
        endif()
        if(NOT BUILD_SHARED_LIBS)
            list(APPEND cflags -DSTEWARD_STATIC)
        endif()
        if(NOT STEWARD_HAS_STOP_TOKEN)
            list(APPEND cflags -fexperimental-library)
            list(APPEND libs -fexperimental-library)
        endif()
    elseif(component STREQUAL "Systemd" AND NOT BUILD_SHARED_LIBS)
        string(APPEND requires ", libsystemd")
    elseif(component STREQUAL "Isolated")
        set(static_libs ${CMAKE_DL_LIBS})
    elseif(component STREQUAL "Logbook")
        set(static_libs sqlite3)
    elseif(component STREQUAL "Stacks" AND BUILD_SHARED_LIBS)
        # No program calls it by name. One word, as pkg-config and qmake may reorder several.
        set(libs -Wl,--wrap=__cxa_throw,--push-state,--no-as-needed,${library},--pop-state)
        set(cflags -funwind-tables)
    elseif(component STREQUAL "Stacks")
        list(PREPEND libs -Wl,--wrap=__cxa_throw,--undefined=steward_stacks)
        set(cflags -funwind-tables)
        set(static_libs backtrace ${CMAKE_DL_LIBS})
    elseif(component STREQUAL "Qml")
        steward_install_qml_objects(objects)
        list(PREPEND libs ${objects})
    endif()

    # Not in Libs.private, because qmake never asks for that.
    if(NOT BUILD_SHARED_LIBS)
        list(TRANSFORM static_libs PREPEND -l)
        list(APPEND libs ${static_libs})
    endif()
    list(JOIN cflags " " cflags)
    list(JOIN libs " " libs)

    # Every path starts from the file's own, so that the prefix can be moved.
    foreach(directory LIBDIR INCLUDEDIR)
        cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_${directory} BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}"
            OUTPUT_VARIABLE full_${directory})
        cmake_path(RELATIVE_PATH full_${directory} BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}"
            OUTPUT_VARIABLE to_${directory})
    endforeach()
    cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY "${full_LIBDIR}/pkgconfig"
        OUTPUT_VARIABLE to_prefix)

    set(file ${PROJECT_BINARY_DIR}/package/pkgconfig/$<CONFIG>/Steward${component}.pc)
    file(GENERATE OUTPUT ${file} CONTENT "\
prefix=\${pcfiledir}/${to_prefix}
libdir=\${prefix}/${to_LIBDIR}
includedir=\${prefix}/${to_INCLUDEDIR}

Name: Steward ${component}
Description: ${PROJECT_DESCRIPTION}
Version: ${PROJECT_VERSION}
Requires: ${requires}
Cflags: ${cflags}
Libs: -L\${libdir} ${libs}
")
    install(FILES ${file} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

foreach(component IN LISTS steward_components)
    steward_install_pkg_config(${component})
endforeach()
