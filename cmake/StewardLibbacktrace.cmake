# Looks for what Steward::Stacks is built on. Sets steward_libbacktrace_missing to what is not there,
# and steward_libbacktrace_options to what the compiler needs.

include(CheckCXXSourceCompiles)

block(SCOPE_FOR VARIABLES PROPAGATE steward_libbacktrace_missing steward_libbacktrace_options)
    if(LINUX)
        # The header is among g++'s own. Clang and its tools find the library there, but not that.
        execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libbacktrace.a
            OUTPUT_VARIABLE library OUTPUT_STRIP_TRAILING_WHITESPACE)
        cmake_path(REPLACE_FILENAME library include OUTPUT_VARIABLE headers)
        set(steward_libbacktrace_options -idirafter${headers} -DHAVE_STDINT_H) # The second is for musl.

        set(CMAKE_REQUIRED_DEFINITIONS ${steward_libbacktrace_options})
        set(CMAKE_REQUIRED_LIBRARIES backtrace)
        set(CMAKE_REQUIRED_QUIET ON)
        check_cxx_source_compiles([[
            #include <backtrace.h>
            #include <exception>
            int main() { return backtrace_create_state(0, 0, 0, 0) ? 0 : __GLIBCXX__; }
        ]] STEWARD_HAS_LIBBACKTRACE)
    endif()

    set(steward_libbacktrace_missing "")
    if(NOT STEWARD_HAS_LIBBACKTRACE)
        set(steward_libbacktrace_missing "Linux, libstdc++ and g++'s libbacktrace")
    endif()
endblock()
