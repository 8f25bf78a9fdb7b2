# The library's includes run one way, and OS headers stay in src/platform. SOURCE_DIR is the project.
cmake_minimum_required(VERSION 3.25)

# Gives what the file includes: the project's headers by their path in it, and others as written.
function(read_includes path result)
    set(directive "^[ \t]*#[ \t]*include[ \t]*[<\"]([^>\"]+)")
    file(STRINGS ${SOURCE_DIR}/${path} lines REGEX "${directive}" ENCODING UTF-8)
    cmake_path(GET path PARENT_PATH own_folder)
    set(headers "")
    foreach(line IN LISTS lines)
        if(NOT line MATCHES "${directive}")
            continue()
        endif()
        set(header ${CMAKE_MATCH_1})
        set(folders src include qml)
        if(line MATCHES "include[ \t]*\"")
            list(PREPEND folders ${own_folder})
        endif()
        foreach(folder IN LISTS folders)
            if(EXISTS ${SOURCE_DIR}/${folder}/${header})
                cmake_path(SET header NORMALIZE ${folder}/${header})
                break()
            endif()
        endforeach()
        list(APPEND headers ${header})
    endforeach()
    set(${result} ${headers} PARENT_SCOPE)
endfunction()

# rule(<sentence> IN <files> [NOT_IN <files>] FORBID <headers> [ALLOW <headers>])
# Each value is a regular expression for the start of a path.
function(rule sentence)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "IN;NOT_IN;FORBID;ALLOW" "")
    file(GLOB_RECURSE paths RELATIVE ${SOURCE_DIR}
        ${SOURCE_DIR}/include/* ${SOURCE_DIR}/qml/* ${SOURCE_DIR}/src/*)
    list(FILTER paths INCLUDE REGEX "\\.(h|cpp)$")
    list(FILTER paths INCLUDE REGEX "^(${arg_IN})")
    if(arg_NOT_IN)
        list(FILTER paths EXCLUDE REGEX "^(${arg_NOT_IN})")
    endif()
    if(NOT paths)
        message(SEND_ERROR "This rule applies to no file: ${sentence}")
    endif()

    foreach(path IN LISTS paths)
        read_includes(${path} headers)
        list(FILTER headers INCLUDE REGEX "^(${arg_FORBID})")
        if(arg_ALLOW)
            list(FILTER headers EXCLUDE REGEX "^(${arg_ALLOW})")
        endif()
        foreach(header IN LISTS headers)
            message(SEND_ERROR "${path} includes ${header}. ${sentence}")
        endforeach()
    endforeach()
endfunction()

# Takes away the folders that include no other, until none is left or the rest lead to a cycle.
function(refuse_cycles)
    file(GLOB_RECURSE paths RELATIVE ${SOURCE_DIR} ${SOURCE_DIR}/qml/* ${SOURCE_DIR}/src/*)
    list(FILTER paths INCLUDE REGEX "\\.(h|cpp)$")
    set(edges "")
    foreach(path IN LISTS paths)
        cmake_path(GET path PARENT_PATH from)
        read_includes(${path} headers)
        list(FILTER headers INCLUDE REGEX "^(qml|src)/")
        foreach(header IN LISTS headers)
            cmake_path(GET header PARENT_PATH to)
            if(NOT to STREQUAL from)
                list(APPEND edges "${from}>${to}")
            endif()
        endforeach()
    endforeach()
    list(REMOVE_DUPLICATES edges)

    set(before "")
    while(edges AND NOT edges STREQUAL before)
        set(before "${edges}")
        list(TRANSFORM before REPLACE ">.*" "" OUTPUT_VARIABLE includers)
        list(JOIN includers "|" includers)
        list(FILTER edges INCLUDE REGEX ">(${includers})$")
    endwhile()
    if(edges)
        message(SEND_ERROR "There is a cycle among these includes between folders: ${edges}")
    endif()
endfunction()

# The platform has each of its classes once for each system.
function(refuse_split_classes)
    file(GLOB_RECURSE paths RELATIVE ${SOURCE_DIR} ${SOURCE_DIR}/src/*.cpp)
    list(FILTER paths EXCLUDE REGEX "^src/platform/")
    set(definition "^([A-Za-z][^(]* [&*]*)?([A-Z][A-Za-z]+)::[A-Za-z:~]+\\(")
    foreach(path IN LISTS paths)
        file(STRINGS ${SOURCE_DIR}/${path} lines REGEX "${definition}" ENCODING UTF-8)
        foreach(line IN LISTS lines)
            if(NOT line MATCHES "${definition}")
                continue()
            endif()
            set(class ${CMAKE_MATCH_2})
            if(NOT DEFINED source_of_${class})
                set(source_of_${class} ${path})
            elseif(NOT source_of_${class} STREQUAL path AND NOT class MATCHES "^(Detail|Private)$")
                message(SEND_ERROR "${class} is in ${source_of_${class}}, and continues in ${path}.")
            endif()
        endforeach()
    endforeach()
endfunction()

refuse_cycles()
refuse_split_classes()

rule("The values use no other folder."
    IN src/values/ FORBID src/ ALLOW src/values/)
rule("The platform uses only the values."
    IN src/platform/ FORBID src/ ALLOW "src/(platform|values)/")
rule("The machine uses only the values."
    IN src/machine/ FORBID src/ ALLOW "src/(machine|values)/")
rule("The machine does not know the classes that are built on it."
    IN src/machine/
    FORBID "include/Steward/([Cc]ontroller|[Ss]upervisor|[Ss]ervice[Gg]roup|Steward|Test)(\\.h)?$")
rule("The threads use no other part of the runtime."
    IN src/runtime/threads/ FORBID src/runtime/ ALLOW src/runtime/threads/)
rule("A run sees its engine only as a RunHost."
    IN src/runtime/run/ FORBID "src/runtime/(engine|launch|nesting|work)/")
rule("The runtime does not use the API layer."
    IN src/runtime/ FORBID src/api/)
rule("What a state means follows from the public values alone."
    IN src/health/ FORBID src/ ALLOW src/health/)
rule("This folder reaches the engine only through the public headers and four of src/api."
    IN "qml/|src/(control|isolated|services|logbook|model|stacks|systemd|testkit)/"
    FORBID "src/(runtime|machine|api)/" ALLOW "src/api/(builtin|groupref|inspection|remote)\\.h$")
rule("stewardctl shares only the protocol with the library."
    IN src/stewardctl/ FORBID src/ ALLOW "src/(control/wire|stewardctl)/")
rule("The installed headers need nothing from src."
    IN include/ FORBID src/)

rule("OS headers belong in the sources of src/platform, and in the folders named after a system."
    IN "include/|qml/|src/"
    NOT_IN "src/(platform|stacks/gnu|stewardctl/(posix|windows))/.*\\.cpp$|src/platform/[a-z]+/"
    FORBID "sys/|(backtrace|cxxabi|dlfcn|fcntl|link|poll|pthread|(qt_)?windows|unistd|unwind)\\.h$")
rule("Only src/platform/linux uses what is Linux's own."
    IN src/platform/ NOT_IN src/platform/linux/
    FORBID "(src/platform/)?linux/|sys/(epoll|eventfd|inotify|prctl|signalfd|syscall|timerfd)\\.h$")
rule("Only the platform knows its back ends."
    IN "include/|qml/|src/" NOT_IN "src/platform/[a-z]+/" FORBID "src/platform/[a-z]+/")
rule("The platform's headers hide the OS's signals."
    IN "src/platform/.*\\.h$" FORBID "(csignal|signal\\.h)$")
rule("Nothing else depends on Steward::Stacks."
    IN "include/|qml/|src/" NOT_IN src/stacks/ FORBID src/stacks/)
rule("Only src/systemd uses libsystemd."
    IN "include/|qml/|src/" NOT_IN src/systemd/ FORBID systemd/)
rule("Only the logbook's Database uses SQLite."
    IN "include/|qml/|src/" NOT_IN src/logbook/file/database.cpp FORBID "sqlite3|Qt?Sql")
rule("The logbook's threads may outlive main(), so they use only those parts of Qt that are values."
    IN src/logbook/ NOT_IN "src/logbook/(logbook|status)\\.cpp" FORBID Q
    ALLOW "Q(Json[A-Za-z]+|MetaEnum|Promise|ScopeGuard|Variant|tEndian)$")
