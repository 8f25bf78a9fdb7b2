add_library(StewardLogbook ${PROJECT_SOURCE_DIR}/include/Steward/logbook.h
    answerer.cpp
    entries/backlog.cpp
    entries/chronicle.cpp
    entries/draft.cpp
    entries/ending.cpp
    entries/entryfolder.cpp
    entries/stacklookup.cpp
    file/database.cpp
    file/format.cpp
    file/logbookdatabase.cpp
    file/logbookfile.cpp
    file/pruning.cpp
    file/queries.cpp
    file/reading.cpp
    file/runfolding.cpp
    file/salvage.cpp
    file/spool.cpp
    file/store.cpp
    file/unwritten.cpp
    logbook.cpp
    recorder.cpp
    status.cpp
    writer.cpp)
if(WIN32)
    target_sources(StewardLogbook PRIVATE ../platform/windows/files.cpp)
    target_compile_definitions(StewardLogbook PRIVATE NOMINMAX)
    set_source_files_properties(../platform/windows/files.cpp PROPERTIES
        SKIP_UNITY_BUILD_INCLUSION ON) # The names in windows.h would clash with the logbook's.
else()
    target_sources(StewardLogbook PRIVATE ../platform/posix/files.cpp)
endif()
steward_configure_library(Logbook)
target_include_directories(StewardLogbook PRIVATE ..)
target_link_libraries(StewardLogbook PUBLIC Steward::Core PRIVATE SQLite::SQLite3)
