add_library(StewardIsolated
    child/callreceiver.cpp
    child/publisher.cpp
    child/signaltap.cpp
    child/uplink.cpp
    child/workerserver.cpp
    host/childprocess.cpp
    host/downlink.cpp
    host/openwork.cpp
    host/stackinquiry.cpp
    host/standin.cpp
    host/subscriptions.cpp
    isolated.cpp
    wire/link.cpp
    wire/program.cpp
    wire/ring.cpp
    wire/values.cpp)
if(WIN32)
    set(platform_sources windows/sharedlink.cpp windows/thisprogram.cpp)
    target_compile_definitions(StewardIsolated PRIVATE NOMINMAX)
elseif(LINUX AND NOT STEWARD_PLAIN_POSIX)
    set(platform_sources posix/sharedlink.cpp posix/thisprogram.cpp linux/thisprogram.cpp)
else()
    set(platform_sources posix/sharedlink.cpp posix/thisprogram.cpp posix/plain/thisprogram.cpp)
endif()
list(TRANSFORM platform_sources PREPEND ../platform/)
target_sources(StewardIsolated PRIVATE ${platform_sources})
if(WIN32) # The names in windows.h would clash with the library's.
    set_source_files_properties(${platform_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
steward_configure_library(Isolated)
target_include_directories(StewardIsolated PRIVATE ..)
target_link_libraries(StewardIsolated PUBLIC Steward::Core PRIVATE ${CMAKE_DL_LIBS})
