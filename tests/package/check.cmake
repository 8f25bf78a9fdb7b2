# Installs BUILD_DIR into a temporary prefix, then builds and runs a program against it.
# SETTINGS is an initial cache that holds the compiler, the flags and the Qt of that build.

execute_process(COMMAND mktemp -d
    OUTPUT_VARIABLE scratch OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

function(fail why)
    file(REMOVE_RECURSE ${scratch})
    message(FATAL_ERROR "${why}")
endfunction()

# Runs a command that must succeed, and leaves what it printed in `output`.
function(run)
    execute_process(COMMAND ${ARGV} RESULT_VARIABLE result OUTPUT_VARIABLE text ERROR_VARIABLE text)
    if(NOT result EQUAL 0)
        list(JOIN ARGV " " command)
        fail("${command}\ngave ${result}:\n${text}")
    endif()
    set(output "${text}" PARENT_SCOPE)
endfunction()

unset(ENV{DESTDIR})
run(${CMAKE_COMMAND} --install ${BUILD_DIR} --config "${CONFIG}" --prefix ${scratch}/installed)

# The package must depend neither on where it was installed nor on where it was built.
file(RENAME ${scratch}/installed ${scratch}/prefix)
file(GLOB_RECURSE package_files ${scratch}/prefix/*.cmake)
foreach(package_file IN LISTS package_files)
    file(READ ${package_file} text)
    foreach(directory IN ITEMS ${SOURCE_DIR}/include ${BUILD_DIR}/src)
        string(FIND "${text}" "${directory}" position)
        if(position GREATER_EQUAL 0)
            fail("${package_file} refers to ${directory}")
        endif()
    endforeach()
endforeach()

file(COPY ${CMAKE_CURRENT_LIST_DIR}/consumer DESTINATION ${scratch})
run(${CMAKE_COMMAND} -S ${scratch}/consumer -B ${scratch}/build -G ${GENERATOR} -C ${SETTINGS}
    -DSteward_ROOT=${scratch}/prefix)
run(${CMAKE_COMMAND} --build ${scratch}/build)
run(${scratch}/build/consumer)
if(NOT output MATCHES "job ran 2 times")
    fail("The program printed:\n${output}")
endif()

file(REMOVE_RECURSE ${scratch})
