# Configuring this project is the test.
cmake_minimum_required(VERSION 3.25)
project(Finder LANGUAGES CXX)

string(REPLACE "," ";" components "${COMPONENTS}")

function(expect)
    if(NOT (${ARGV}))
        list(JOIN ARGV " " condition)
        message(SEND_ERROR "Expected: ${condition}")
    endif()
endfunction()

# None named means Core, which brings Qt Core alone.
find_package(Steward 0.1 REQUIRED)
expect(Steward_Core_FOUND AND TARGET Steward::Core)
foreach(target Steward::Control Steward::Isolated Steward::Logbook Steward::Qml Steward::Stacks
        Steward::Systemd Steward::Test Qt6::Gui Qt6::Network Qt6::Qml Qt6::Sql Qt6::Test)
    expect(NOT TARGET ${target})
endforeach()

expect(Steward_VERSION VERSION_EQUAL 0.3.0)
get_target_property(type Steward::Core TYPE)
if(LINUX AND type STREQUAL "SHARED_LIBRARY")
    get_target_property(configuration Steward::Core IMPORTED_CONFIGURATIONS)
    get_target_property(soname Steward::Core IMPORTED_SONAME_${configuration})
    expect(soname STREQUAL libStewardCore.so.0.3)
endif()

# The option that libc++ wants for std::stop_token comes with the package, and only if it is needed.
set(program "#include <stop_token>\nint main() { return std::stop_source().stop_requested(); }")
try_compile(works_alone SOURCE_FROM_VAR alone.cpp program NO_CACHE CXX_STANDARD 20)
try_compile(works SOURCE_FROM_VAR linked.cpp program NO_CACHE LINK_LIBRARIES Steward::Core)
expect(works)
foreach(property INTERFACE_COMPILE_OPTIONS INTERFACE_LINK_OPTIONS)
    get_target_property(options Steward::Core ${property})
    if(works_alone)
        expect(NOT options MATCHES -fexperimental-library)
    else()
        expect(options MATCHES -fexperimental-library)
    endif()
endforeach()

find_package(Steward 0.3 REQUIRED)
foreach(later IN ITEMS 0.4 1.0)
    find_package(Steward ${later} QUIET)
    expect(NOT Steward_FOUND)
endforeach()

find_package(Steward QUIET COMPONENTS Nonsense)
expect(NOT Steward_FOUND)
expect(Steward_NOT_FOUND_MESSAGE MATCHES "no component \"Nonsense\". It has: Core")

find_package(Steward REQUIRED OPTIONAL_COMPONENTS Nonsense)
expect(Steward_FOUND AND NOT Steward_Nonsense_FOUND)

# A component is installed, but the Qt module that it needs is not.
block()
    set(CMAKE_DISABLE_FIND_PACKAGE_Qt6Test ON)
    find_package(Steward QUIET COMPONENTS Test)
    expect(NOT Steward_FOUND)
    expect(Steward_NOT_FOUND_MESSAGE MATCHES "Steward::Test needs Qt Test")

    find_package(Steward REQUIRED OPTIONAL_COMPONENTS Test)
    expect(NOT Steward_Test_FOUND AND NOT TARGET Steward::Test)
endblock()

find_package(Steward REQUIRED COMPONENTS Test)
expect(Steward_Test_FOUND AND TARGET Steward::Test AND NOT TARGET Qt6::Qml)

add_subdirectory(later)

# What the subdirectory found is out of sight here, and can be found again.
find_package(Steward REQUIRED COMPONENTS ${components})
foreach(component IN LISTS components)
    expect(TARGET Steward::${component})
endforeach()
