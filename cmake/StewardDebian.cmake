# `cpack` makes one .deb, which holds the libraries, the headers, the QML module and stewardctl.

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_VENDOR Steward)
set(CPACK_PACKAGE_DESCRIPTION "\
Steward gives each service a thread, restarts it with backoff when it fails,
polls its health, and stops everything in order within one deadline.")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_PACKAGE_NAME libsteward-dev)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER Steward)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# These let other packages depend on the libraries. CPack can write them, but warns of the plugin.
if(BUILD_SHARED_LIBS)
    set(control ${PROJECT_BINARY_DIR}/package/debian)
    set(shlibs "")
    # The next minor version has another SONAME, in a package of the same name.
    math(EXPR next_minor "${PROJECT_VERSION_MINOR} + 1")
    foreach(component IN LISTS steward_components)
        get_target_property(soversion Steward${component} SOVERSION)
        string(APPEND shlibs "libSteward${component} ${soversion} "
            "${CPACK_DEBIAN_PACKAGE_NAME} (>= ${PROJECT_VERSION}), "
            "${CPACK_DEBIAN_PACKAGE_NAME} (<< ${PROJECT_VERSION_MAJOR}.${next_minor})\n")
    endforeach()
    file(WRITE ${control}/shlibs "${shlibs}")
    file(WRITE ${control}/triggers "activate-noawait ldconfig\n")
    set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${control}/shlibs ${control}/triggers)
endif()

# Debian's Qt packages are of no use to a library that was built against another Qt.
set(steward_uses_debian_qt OFF)
if(Qt6_DIR MATCHES "^(/usr)?/lib/")
    set(steward_uses_debian_qt ON)
    list(REMOVE_DUPLICATES steward_debian_depends)
    list(JOIN steward_debian_depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
endif()

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_SOURCE_DIR}/build[^/]*/")

include(CPack)
