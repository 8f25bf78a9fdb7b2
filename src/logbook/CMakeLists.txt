add_library(StewardLogbook ${PROJECT_SOURCE_DIR}/include/Steward/logbook.h
    answerer.cpp
    backlog.cpp
    chronicle.cpp
    database.cpp
    draft.cpp
    format.cpp
    logbook.cpp
    pruning.cpp
    queries.cpp
    recorder.cpp
    runfolding.cpp
    stacklookup.cpp
    store.cpp
    subject.cpp)
steward_configure_library(Logbook)
target_include_directories(StewardLogbook PRIVATE ..)
target_link_libraries(StewardLogbook PUBLIC Steward::Core PRIVATE Qt6::Sql)
