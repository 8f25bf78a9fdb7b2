# Used both by Steward's build and by its installed package.

# _steward_find_dependencies(<oldest Qt> <Qt modules> <pkg-config modules> <CMake packages>)
# Looks for all of them, and describes what is not there in _steward_missing. It is a macro because
# Qt's own commands read variables that Qt's packages set.
macro(_steward_find_dependencies oldest_qt qt_modules pkg_config_modules packages)
    set(_steward_missing "")

    # A project that has found an older Qt keeps that Qt's targets, whatever another search finds.
    if(NOT (Qt6Core_FOUND AND Qt6Core_VERSION VERSION_LESS ${oldest_qt}))
        find_package(Qt6 ${oldest_qt} QUIET OPTIONAL_COMPONENTS Core ${qt_modules})
    endif()
    foreach(_steward_module Core ${qt_modules})
        if(NOT Qt6${_steward_module}_FOUND OR Qt6Core_VERSION VERSION_LESS ${oldest_qt})
            list(APPEND _steward_missing "Qt ${_steward_module}")
        endif()
    endforeach()

    foreach(_steward_module ${pkg_config_modules})
        find_package(PkgConfig QUIET)
        if(PKG_CONFIG_FOUND)
            pkg_check_modules(steward_${_steward_module} QUIET IMPORTED_TARGET ${_steward_module})
        endif()
        # In a cross build pkg-config may answer for the host. CMake then finds no such library.
        if(NOT TARGET PkgConfig::steward_${_steward_module}
                OR NOT IS_ABSOLUTE "${steward_${_steward_module}_LINK_LIBRARIES}")
            list(APPEND _steward_missing "${_steward_module} (through pkg-config)")
        endif()
    endforeach()

    foreach(_steward_package ${packages})
        find_package(${_steward_package} QUIET)
        if(NOT ${_steward_package}_FOUND)
            list(APPEND _steward_missing ${_steward_package})
        endif()
    endforeach()

    list(JOIN _steward_missing ", " _steward_missing)
endmacro()
