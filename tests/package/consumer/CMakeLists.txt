# A project that knows Steward only as an installed package or, with GIT_URL, as a repository.
cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES CXX)

string(REPLACE "," ";" components "${COMPONENTS}")

if(GIT_URL)
    include(fetch.cmake)
else()
    find_package(Steward REQUIRED COMPONENTS ${components})
endif()

# It asks for neither Qt nor C++20.
add_executable(headless headless.cpp)
target_link_libraries(headless PRIVATE Steward::Core)

if("Test" IN_LIST components)
    add_executable(testkit testkit.cpp)
    target_link_libraries(testkit PRIVATE Steward::Test)
endif()

if("Systemd" IN_LIST components)
    add_executable(notifier notifier.cpp)
    target_link_libraries(notifier PRIVATE Steward::Systemd)
endif()

if("Logbook" IN_LIST components)
    add_executable(historian historian.cpp)
    target_link_libraries(historian PRIVATE Steward::Logbook)
endif()

if("Isolated" IN_LIST components)
    add_executable(isolating isolating.cpp)
    target_link_libraries(isolating PRIVATE Steward::Isolated)
endif()

if("Control" IN_LIST components)
    add_executable(controlled controlled.cpp)
    target_link_libraries(controlled PRIVATE Steward::Control)
    target_compile_definitions(controlled PRIVATE STEWARDCTL="$<TARGET_FILE:Steward::stewardctl>")
endif()

if(TARGET historian OR TARGET controlled)
    find_package(Qt6 REQUIRED COMPONENTS Core)
    file(GENERATE OUTPUT qt-libraries CONTENT $<TARGET_FILE_DIR:Qt6::Core>)
endif()

if("Stacks" IN_LIST components)
    add_library(throwing OBJECT thrower.cpp)
    target_compile_options(throwing PRIVATE -g1)
    target_link_libraries(throwing PUBLIC Steward::Core)

    add_executable(thrower)
    target_link_options(thrower PRIVATE LINKER:--as-needed)
    target_link_libraries(thrower PRIVATE throwing Steward::Stacks)
    add_executable(thrower_with_static_runtime)
    target_link_options(thrower_with_static_runtime PRIVATE -static-libstdc++)
    target_link_libraries(thrower_with_static_runtime PRIVATE throwing Steward::Stacks)
    add_executable(thrower_without_stacks)
    target_link_libraries(thrower_without_stacks PRIVATE throwing)
endif()

if("Qml" IN_LIST components)
    find_package(Qt6 REQUIRED COMPONENTS Quick)
    add_executable(dashboard dashboard.cpp)
    target_link_libraries(dashboard PRIVATE Steward::Core Qt6::Quick)

    # A shared module needs only the import path, and a static one only the link.
    get_target_property(type Steward::Qml TYPE)
    if(type STREQUAL "SHARED_LIBRARY")
        file(WRITE ${PROJECT_BINARY_DIR}/import-path "${Steward_QML_IMPORT_PATH}")
    else()
        file(WRITE ${PROJECT_BINARY_DIR}/import-path "")
        target_link_libraries(dashboard PRIVATE Steward::Qml)
    endif()
endif()
