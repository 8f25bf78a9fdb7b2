add_executable(stewardctl
    arguments.cpp connection.cpp console.cpp livecommands.cpp main.cpp statustable.cpp)
add_executable(Steward::stewardctl ALIAS stewardctl)
steward_configure_internals(stewardctl)
set_target_properties(stewardctl PROPERTIES AUTOMOC OFF)
target_include_directories(stewardctl PRIVATE ..)
target_compile_definitions(stewardctl PRIVATE STEWARD_VERSION="${PROJECT_VERSION}")
target_link_libraries(stewardctl PRIVATE Steward::Core Qt6::Network)

if(WIN32)
    target_sources(stewardctl PRIVATE windows/terminal.cpp)
    set_source_files_properties(windows/terminal.cpp PROPERTIES
        SKIP_UNITY_BUILD_INCLUSION ON) # The names in windows.h would clash with the program's.
else()
    target_sources(stewardctl PRIVATE posix/terminal.cpp)
endif()
if(TARGET Steward::Logbook)
    target_sources(stewardctl PRIVATE logcommand.cpp)
    target_compile_definitions(stewardctl PRIVATE WITH_LOGBOOK)
    target_link_libraries(stewardctl PRIVATE Steward::Logbook)
endif()

# It finds the libraries from where it lies, so that the prefix can be moved.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY "${CMAKE_INSTALL_FULL_BINDIR}"
    OUTPUT_VARIABLE to_libraries)
set_target_properties(stewardctl PROPERTIES
    INSTALL_RPATH ${steward_rpath_origin}/${to_libraries}
    INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS stewardctl EXPORT StewardControlTargets)
