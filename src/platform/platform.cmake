# Gives StewardCore the back end for this system.

set(platform_sources
    eventlooproom.cpp processgroup.cpp processpipes.cpp sessionend.cpp signaltrap.cpp
    thisprocess.cpp thisthread.cpp thread.cpp)

if(WIN32)
    list(APPEND platform_sources endrequests.cpp exitcodes.cpp exithold.cpp launchattributes.cpp
        outputpipe.cpp stopwakeups.cpp)
    list(TRANSFORM platform_sources PREPEND platform/windows/)
    target_link_libraries(StewardCore PRIVATE user32)
    # Windows 10, as for Qt 6 itself. Every source gets these, so that they share one precompiled
    # header.
    target_compile_definitions(StewardCore PRIVATE _WIN32_WINNT=0x0A00 NOMINMAX)
else()
    list(APPEND platform_sources descriptors.cpp guardian.cpp)
    list(TRANSFORM platform_sources PREPEND platform/posix/)
    option(STEWARD_PLAIN_POSIX "On Linux, use the back end of macOS and the BSDs" OFF)
    if(LINUX AND NOT STEWARD_PLAIN_POSIX)
        list(APPEND platform_sources
            platform/linux/groupcensus.cpp platform/linux/inputgauge.cpp platform/linux/kernel.cpp)
    else()
        list(APPEND platform_sources
            platform/posix/plain/inputgauge.cpp platform/posix/plain/kernel.cpp)
    endif()
    target_link_libraries(StewardCore PRIVATE ${CMAKE_DL_LIBS})
endif()

target_sources(StewardCore PRIVATE ${platform_sources})
