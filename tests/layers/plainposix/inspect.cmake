# Each of the PROGRAMS loads PLAIN_CORE, and that library holds nothing that only Linux has.
cmake_minimum_required(VERSION 3.25)

foreach(program IN LISTS PROGRAMS)
    execute_process(COMMAND ldd ${program} OUTPUT_VARIABLE libraries COMMAND_ERROR_IS_FATAL ANY)
    string(FIND "${libraries}" "=> ${PLAIN_CORE} " position)
    if(position EQUAL -1)
        message(SEND_ERROR "${program} does not load ${PLAIN_CORE}:\n${libraries}")
    endif()
endforeach()

# Gives the functions and paths in the library that macOS lacks.
function(find_linuxisms library result)
    set(functions accept4 clone close_range dup3 "epoll_.*" eventfd getauxval gettid "inotify_.*"
        memfd_create "pidfd_.*" pipe2 ppoll prctl prlimit "pthread_.*_np" "sched_.etaffinity"
        signalfd sigtimedwait "timerfd_.*")
    list(JOIN functions "|" functions)
    execute_process(COMMAND ${NM} --dynamic --undefined-only --format=just-symbols ${library}
        OUTPUT_VARIABLE found COMMAND_ERROR_IS_FATAL ANY)
    string(REPLACE "\n" ";" found "${found}")
    list(TRANSFORM found REPLACE "@.*" "")
    list(FILTER found INCLUDE REGEX "^(${functions})$")

    foreach(encoding IN ITEMS s l) # 8 bits, and the 16 of a QString
        execute_process(COMMAND strings --encoding=${encoding} ${library}
            OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
        if(text MATCHES "/proc[/\n]")
            list(APPEND found /proc)
        endif()
    endforeach()
    set(${result} ${found} PARENT_SCOPE)
endfunction()

find_linuxisms(${PLAIN_CORE} found)
if(found)
    message(SEND_ERROR "${PLAIN_CORE} uses ${found}")
endif()

find_linuxisms(${LINUX_CORE} found)
if(NOT ("prctl" IN_LIST found AND "/proc" IN_LIST found))
    message(SEND_ERROR "The search is faulty: in ${LINUX_CORE} it found only \"${found}\"")
endif()
