find_package(Qt6 REQUIRED COMPONENTS Test)

file(CONFIGURE OUTPUT headers.cpp CONTENT "")
add_library(test_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/headers.cpp)
steward_configure_target(test_headers)
set_target_properties(test_headers PROPERTIES AUTOMOC OFF)
steward_precompile_headers(test_headers)
# Not Qt Test, whose headers differ with the modules that each test links.
target_precompile_headers(test_headers PRIVATE
    <QDir> <QMetaEnum> <QProcess> <QRegularExpression> <QTemporaryDir> <Steward/Steward>)
target_link_libraries(test_headers PRIVATE Steward::Core)

# steward_add_test(<name> [SOURCES ...] [LIBRARIES ...]) builds tst_<name>.cpp as the test <name>.
function(steward_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
    add_executable(tst_${name} tst_${name}.cpp ${arg_SOURCES})
    steward_configure_target(tst_${name})
    if(NOT arg_SOURCES)
        set_target_properties(tst_${name} PROPERTIES UNITY_BUILD OFF) # There is nothing to unite.
    endif()
    target_precompile_headers(tst_${name} REUSE_FROM test_headers)
    target_include_directories(tst_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests/support)
    target_link_libraries(tst_${name} PRIVATE Steward::Test ${arg_LIBRARIES})
    add_test(NAME ${name} COMMAND tst_${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT QT_QPA_PLATFORM=offscreen)
endfunction()

# steward_add_test_program(<name> <test> <macro>) builds <name>.cpp, a program that uses the core.
# The test finds its path in the macro.
function(steward_add_test_program name test macro)
    add_executable(${name} ${name}.cpp)
    steward_configure_target(${name})
    set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
    target_precompile_headers(${name} REUSE_FROM test_headers)
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests/support)
    target_link_libraries(${name} PRIVATE Steward::Core)
    add_dependencies(tst_${test} ${name})
    target_compile_definitions(tst_${test} PRIVATE ${macro}="$<TARGET_FILE:${name}>")
endfunction()

add_subdirectory(auto)
add_subdirectory(docs)
add_subdirectory(examples)
add_subdirectory(layers)
add_subdirectory(qml)
if(LINUX)
    add_subdirectory(benchmarks)
endif()
if(TARGET kiosk AND TARGET Steward::Systemd)
    add_subdirectory(guest)
endif()
if(CMAKE_HOST_LINUX)
    add_subdirectory(package)
endif()
