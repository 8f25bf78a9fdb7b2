# A project that knows Steward only as an installed package. It asks for neither Qt nor C++20.
cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES CXX)

find_package(Steward REQUIRED)

foreach(module Gui Network Qml Test)
    if(TARGET Qt6::${module})
        message(FATAL_ERROR "find_package(Steward) brought in Qt ${module}")
    endif()
endforeach()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE Steward::Core)
