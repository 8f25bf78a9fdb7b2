# Fetches Steward, and checks that this project is as it was.

include(FetchContent)
FetchContent_Declare(Steward GIT_REPOSITORY ${GIT_URL} GIT_TAG main)

function(describe_project result)
    get_directory_property(names VARIABLES)
    list(FILTER names INCLUDE REGEX
        "^(BUILD_|CPACK_|CMAKE_(AUTO|BUILD_TYPE|CXX_|INSTALL_PREFIX|PROJECT_|.*_FLAGS|.*_OUTPUT_DIR))")
    list(REMOVE_DUPLICATES names)
    set(description "")
    foreach(name IN LISTS names)
        string(APPEND description "${name}=${${name}}, cached as $CACHE{${name}}\n")
    endforeach()
    foreach(name COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES LINK_OPTIONS)
        get_directory_property(value ${name})
        string(APPEND description "${name}=${value}\n")
    endforeach()
    set(${result} "${description}" PARENT_SCOPE)
endfunction()

# Even a project that has tests of its own gets none of Steward's.
option(BUILD_TESTING "Build this project's tests" ON)
enable_testing()

describe_project(before)
FetchContent_MakeAvailable(Steward)
describe_project(after)

if(NOT before STREQUAL after)
    message(FATAL_ERROR "Steward changed its parent from\n${before}\nto\n${after}")
endif()
foreach(unwanted ${steward_BINARY_DIR}/examples ${steward_BINARY_DIR}/tests
        ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
    if(EXISTS ${unwanted})
        message(FATAL_ERROR "Steward made ${unwanted}")
    endif()
endforeach()
