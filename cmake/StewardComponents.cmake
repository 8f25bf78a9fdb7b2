# The optional components: whether each is made, and what the packages must know about it.

include(${CMAKE_CURRENT_LIST_DIR}/StewardDependencies.cmake)

# What is built against one minor version of Qt does not load with an earlier one.
set(steward_oldest_qt ${Qt6_VERSION_MAJOR}.${Qt6_VERSION_MINOR})
set(steward_components Core)
set(steward_debian_depends qt6-base-dev)
set(steward_package_facts "")

# steward_add_component(<name> <directory> [LINUX_ONLY] [QT <module>...] [PKG_CONFIG <module>...]
#                       [PACKAGES <name>...] [DEBIAN <package>...] [DEBIAN_STATIC <package>...]
#                       [MISSING <text>])
#
# Adds the directory, which makes Steward<name>, if the dependencies are there, and says so.
#   QT             the Qt modules that the directory links, besides Core
#   PKG_CONFIG     other libraries, which are linked here, privately
#   PACKAGES       what find_package finds for the directory, which links it privately
#   DEBIAN         what the .deb needs for it, besides the shared libraries that it links
#   DEBIAN_STATIC  what the .deb of a static build needs as well
#   MISSING        what else it needs, if the caller has looked for that in vain
macro(steward_add_component name directory)
    cmake_parse_arguments(component LINUX_ONLY ""
        "QT;PKG_CONFIG;PACKAGES;DEBIAN;DEBIAN_STATIC;MISSING" ${ARGN})
    string(TOUPPER STEWARD_BUILD_${name} component_option)
    option(${component_option} "Build Steward::${name} if its dependencies are found" ON)

    if(NOT ${component_option})
        message(STATUS "Skipping Steward::${name}, because ${component_option} is off")
    elseif(component_LINUX_ONLY AND NOT LINUX)
        message(STATUS "Skipping Steward::${name}, which needs Linux")
    else()
        _steward_find_dependencies(${steward_oldest_qt} "${component_QT}" "${component_PKG_CONFIG}"
            "${component_PACKAGES}")
        list(APPEND _steward_missing ${component_MISSING})
        list(JOIN _steward_missing ", " _steward_missing)
        if(_steward_missing)
            message(STATUS "Skipping Steward::${name}, which needs ${_steward_missing}")
        else()
            message(STATUS "Building Steward::${name}")
            add_subdirectory(${directory})
            foreach(module IN LISTS component_PKG_CONFIG)
                target_link_libraries(Steward${name} PRIVATE PkgConfig::steward_${module})
            endforeach()
            steward_record_component(${name})
        endif()
    endif()
endmacro()

macro(steward_record_component name)
    list(APPEND steward_components ${name})
    list(APPEND steward_debian_depends ${component_DEBIAN})
    string(APPEND steward_package_facts "set(_steward_${name}_qt ${component_QT})\n")
    # Only a static library leaves its private dependencies for the program to link.
    if(NOT BUILD_SHARED_LIBS)
        list(APPEND steward_debian_depends ${component_DEBIAN_STATIC})
        string(APPEND steward_package_facts
            "set(_steward_${name}_pkg_config ${component_PKG_CONFIG})\n"
            "set(_steward_${name}_packages ${component_PACKAGES})\n")
    endif()
endmacro()
