# The headers, and the files behind find_package(Steward).

include(CMakePackageConfigHelpers)

install(DIRECTORY include/Steward TYPE INCLUDE)

# In a directory of their own, where find_package does not take the build tree for a package.
set(generated ${PROJECT_BINARY_DIR}/package)
configure_package_config_file(cmake/StewardConfig.cmake.in ${generated}/StewardConfig.cmake
    INSTALL_DESTINATION ${steward_install_cmakedir}
    PATH_VARS STEWARD_INSTALL_QMLDIR
    NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
# A program written for an earlier version still compiles. Only the SONAME tells them apart.
write_basic_package_version_file(${generated}/StewardConfigVersion.cmake
    COMPATIBILITY SameMajorVersion)
install(FILES
        ${generated}/StewardConfig.cmake
        ${generated}/StewardConfigVersion.cmake
        cmake/StewardDependencies.cmake
    DESTINATION ${steward_install_cmakedir})

# A parent project gets the variable that find_package would give it.
if(TARGET StewardQml)
    set(Steward_QML_IMPORT_PATH ${PROJECT_BINARY_DIR}/qml CACHE INTERNAL "")
else()
    unset(Steward_QML_IMPORT_PATH CACHE)
endif()
