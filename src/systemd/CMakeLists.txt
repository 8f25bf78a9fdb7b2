add_library(StewardSystemd
    ../platform/linux/journalstream.cpp
    announcer.cpp
    journal.cpp
    progresswatch.cpp
    quitwatch.cpp
    statusline.cpp
    statusreporter.cpp
    systemd.cpp)
steward_configure_library(Systemd)
target_include_directories(StewardSystemd PRIVATE ..)
target_link_libraries(StewardSystemd PUBLIC Steward::Core)
