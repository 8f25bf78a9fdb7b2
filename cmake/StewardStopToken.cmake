# Steward's API uses std::stop_token, which libc++ 18 and 19 hide unless they are given an option.

include(CheckCXXSourceCompiles)

block(SCOPE_FOR VARIABLES)
    set(CMAKE_CXX_STANDARD 20)
    set(CMAKE_REQUIRED_QUIET ON)
    set(source [[
        #include <stop_token>
        int main() { return std::stop_source().get_token().stop_requested(); }
    ]])
    check_cxx_source_compiles("${source}" STEWARD_HAS_STOP_TOKEN)
    if(NOT STEWARD_HAS_STOP_TOKEN)
        set(CMAKE_REQUIRED_FLAGS -fexperimental-library)
        check_cxx_source_compiles("${source}" STEWARD_HAS_EXPERIMENTAL_STOP_TOKEN)
        if(NOT STEWARD_HAS_EXPERIMENTAL_STOP_TOKEN)
            unset(STEWARD_HAS_STOP_TOKEN CACHE)
            unset(STEWARD_HAS_EXPERIMENTAL_STOP_TOKEN CACHE)
            message(FATAL_ERROR "Steward needs a C++20 standard library that has std::stop_token.")
        endif()
    endif()
endblock()

# steward_enable_stop_token(<target> PRIVATE|INTERFACE)
function(steward_enable_stop_token target scope)
    if(NOT STEWARD_HAS_STOP_TOKEN)
        target_compile_options(${target} ${scope}
            $<$<COMPILE_LANGUAGE:CXX,OBJCXX>:-fexperimental-library>)
        target_link_options(${target} ${scope} -fexperimental-library)
    endif()
endfunction()
