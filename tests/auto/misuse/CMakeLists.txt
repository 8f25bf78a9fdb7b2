# The mistakes are compiled with the flags of this target, which holds the correct code.
add_library(misuse OBJECT misuse.cpp)
steward_configure_target(misuse)
set_target_properties(misuse PROPERTIES AUTOMOC OFF)
target_link_libraries(misuse PRIVATE Steward::Core)

# The message must follow "static assertion failed", because compilers also quote the source.
function(steward_add_misuse_test name message)
    string(TOUPPER ${name} macro)
    add_test(NAME misuse_${name} COMMAND_EXPAND_LISTS COMMAND
        ${CMAKE_CXX_COMPILER} -std=c++20 -fPIC -fsyntax-only -D${macro}
        "-I$<JOIN:$<TARGET_PROPERTY:misuse,INCLUDE_DIRECTORIES>,;-I>"
        ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp)
    set_tests_properties(misuse_${name} PROPERTIES TIMEOUT 300 ENVIRONMENT LC_ALL=C
        PASS_REGULAR_EXPRESSION "static.assert(ion)? failed[^\n]*${message}")
endfunction()

# A compiler option that Steward cannot work with gives one error, which names the cure.
function(steward_add_option_test name option message)
    add_test(NAME misuse_${name} COMMAND_EXPAND_LISTS COMMAND
        ${CMAKE_CXX_COMPILER} -std=c++20 ${option} -fPIC -fsyntax-only
        "-I$<JOIN:$<TARGET_PROPERTY:misuse,INCLUDE_DIRECTORIES>,;-I>"
        ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp)
    # The second error is the include that ends the compilation.
    set_tests_properties(misuse_${name} PROPERTIES TIMEOUT 300 ENVIRONMENT LC_ALL=C
        PASS_REGULAR_EXPRESSION "error: [^\n]*${message}"
        FAIL_REGULAR_EXPRESSION "error: .*error: .*error: ")
endfunction()

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    steward_add_misuse_test(worker_factory "workerService.. wants a factory that takes no arguments")
    steward_add_misuse_test(handle_factory "service.. wants a factory that takes no arguments")
    steward_add_misuse_test(handle_type "wants W to be a subclass of Steward::Worker")
    steward_add_misuse_test(handle_call "call.. wants a function that takes a W &")
    steward_add_misuse_test(handle_then "call.. wants a .then. that takes the Result")
    steward_add_misuse_test(hooks_worker "wants W to be a QObject that is no Worker")
    steward_add_misuse_test(connect_signal "connect.. wants a signal of W")
    steward_add_misuse_test(connect_slot "connect.. wants a slot that takes the signal")
    steward_add_misuse_test(task_capture "a lambda that captures cannot be a Steward::Task")
    steward_add_misuse_test(task_generic_capture "a lambda that captures cannot be a Steward::Task")
    steward_add_misuse_test(task_await "wants a QFuture or another Task")
    steward_add_misuse_test(task_value "want a Task<> or a Task<Steward::Error>")
    steward_add_misuse_test(spawn_function "spawn.. wants a Task")
    steward_add_misuse_test(handle_post "post.. wants a function that takes a W & and the arguments")
    steward_add_misuse_test(post_task "post.. wants no coroutine")
    steward_add_misuse_test(guard_task "guard.. wants no coroutine")
    steward_add_misuse_test(started_when "startedWhen.. wants a QFuture<Steward::Error>")
    steward_add_misuse_test(adopt_type "adopt.. wants a pointer to a QObject")
    steward_add_misuse_test(hook_arguments "wants a member function of T")
    steward_add_misuse_test(hook_result "wants a function that returns nothing, a bool or an Error")
    steward_add_misuse_test(handle_constructor "service.. wants a factory, as W.*s constructor")
    steward_add_misuse_test(connect_from_signal "connectFrom.. wants a signal of the sender")
    steward_add_misuse_test(connect_from_slot "connectFrom.. wants a slot of W")
    steward_add_misuse_test(set_value "set.. wants a setter of W that takes the value")
    steward_add_misuse_test(set_capture "set.. wants a setter that captures nothing")
    steward_add_misuse_test(mirror_getter "mirror.. wants a getter and a signal of W")
    steward_add_misuse_test(mirror_signal "mirror.. wants a getter and a signal of W")
    steward_add_misuse_test(mirror_slot "onChanged.. wants a slot that takes a T")
    steward_add_misuse_test(isolated_lambda "A lambda or a bare member cannot cross")
    steward_add_misuse_test(isolated_factory "give IsolatedHandle<W>::service.. a Steward::factory")
    steward_add_misuse_test(isolated_argument "This type cannot cross to a child process")
    steward_add_misuse_test(isolated_result "This type cannot cross to a child process")
    steward_add_misuse_test(isolated_signal "This type cannot cross to a child process")
    steward_add_misuse_test(isolated_parameters "an argument for each of its parameters")
    steward_add_option_test(old_standard -std=c++17 "Steward needs C..20. With qmake")
    steward_add_option_test(no_rtti -fno-rtti "Steward needs run-time type information")
endif()
