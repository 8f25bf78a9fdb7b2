# The headers, and the files behind find_package(Steward).

include(CMakePackageConfigHelpers)

install(DIRECTORY include/Steward TYPE INCLUDE)

write_basic_package_version_file(StewardConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/StewardConfig.cmake ${PROJECT_BINARY_DIR}/StewardConfigVersion.cmake
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Steward)
