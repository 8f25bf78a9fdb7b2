# What the package tests share. They run as `cmake -P`, in a temporary directory, with:
#   SOURCE_DIR, BUILD_DIR, CONFIG   the build under test
#   COMPONENTS                      the components that it has, with commas between them
#   GENERATOR, SETTINGS             its generator, and an initial cache with its compiler and Qt
#   QMAKE, MAKE                     what builds a qmake project. QMAKE is empty if nothing can.
#   WINE                            in a build for Windows, what runs its programs

execute_process(COMMAND mktemp -d
    OUTPUT_VARIABLE scratch OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "," ";" components "${COMPONENTS}")

foreach(variable DESTDIR NOTIFY_SOCKET QML_IMPORT_PATH QML2_IMPORT_PATH)
    unset(ENV{${variable}})
endforeach()
set(ENV{QT_FORCE_STDERR_LOGGING} 1)
set(ENV{QT_QPA_PLATFORM} offscreen)
set(ENV{QT_QUICK_BACKEND} software)
set(ENV{QML_DISABLE_DISK_CACHE} 1)

function(clean_up)
    file(REMOVE_RECURSE ${scratch})
endfunction()

function(fail why)
    clean_up()
    message(FATAL_ERROR "${why}")
endfunction()

# Runs a command that must succeed, and leaves what it printed in `output`.
function(run)
    execute_process(COMMAND ${ARGV} WORKING_DIRECTORY ${scratch}
        RESULT_VARIABLE result OUTPUT_VARIABLE text ERROR_VARIABLE text)
    if(NOT result EQUAL 0)
        list(JOIN ARGV " " command)
        fail("${command}\ngave ${result}:\n${text}")
    endif()
    set(output "${text}" PARENT_SCOPE)
endfunction()

function(run_program path)
    if(WINE)
        run(${WINE} ${path}.exe)
    else()
        run(${path})
    endif()
    set(output "${output}" PARENT_SCOPE)
endfunction()

# CMake leaves a Qt that lies inside the source tree, as CI's newest does, out of the RPATH.
function(run_with_qt build program)
    file(STRINGS ${build}/qt-libraries qt_libraries ENCODING UTF-8)
    set(usual "$ENV{LD_LIBRARY_PATH}")
    set(ENV{LD_LIBRARY_PATH} ${qt_libraries})
    run_program(${build}/${program})
    set(ENV{LD_LIBRARY_PATH} "${usual}")
    set(output "${output}" PARENT_SCOPE)
endfunction()

function(expect_output pattern)
    if(NOT output MATCHES "${pattern}")
        fail("Expected \"${pattern}\" in:\n${output}")
    endif()
endfunction()

# The prefix is moved afterwards: a package must depend neither on where it was installed nor on
# where it was built.
function(install_and_move build prefix)
    if(CONFIG)
        set(config --config ${CONFIG})
    endif()
    run(${CMAKE_COMMAND} --install ${build} ${config} --prefix ${scratch}/installed)
    file(RENAME ${scratch}/installed ${prefix})
    file(GLOB_RECURSE package_files ${prefix}/*.cmake ${prefix}/*.pc)
    foreach(package_file IN LISTS package_files)
        file(READ ${package_file} text)
        foreach(directory IN ITEMS ${SOURCE_DIR}/include ${build}/)
            string(FIND "${text}" "${directory}" position)
            if(position GREATER_EQUAL 0)
                fail("${package_file} refers to ${directory}")
            endif()
        endforeach()
    endforeach()
endfunction()

# check_consumer(<build directory> <CMake argument>...) builds the consumer and runs its programs.
function(check_consumer build)
    file(COPY ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/consumer DESTINATION ${scratch})
    run(${CMAKE_COMMAND} -S ${scratch}/consumer -B ${build} -G ${GENERATOR} -C ${SETTINGS}
        -DCOMPONENTS=${COMPONENTS} ${ARGN})
    run(${CMAKE_COMMAND} --build ${build})

    run_program(${build}/headless)
    expect_output("job ran 2 times")

    if("Test" IN_LIST components)
        run_program(${build}/testkit)
        expect_output("job started 2 times")
    endif()

    if("Systemd" IN_LIST components)
        run(${build}/notifier)
    endif()

    if("Logbook" IN_LIST components)
        run_with_qt(${build} historian)
        expect_output("printer gave up: no paper")
    endif()

    if("Isolated" IN_LIST components)
        run_program(${build}/isolating)
    endif()

    if("Control" IN_LIST components)
        run_with_qt(${build} controlled)
        expect_output("printer +Pending")
    endif()

    if("Stacks" IN_LIST components)
        foreach(program thrower thrower_with_static_runtime)
            run(${build}/${program})
            expect_output("\"parser\" threw from:.*thrower\\.cpp:[0-9]+")
        endforeach()
        run(${build}/thrower_without_stacks)
        expect_output("threw std::invalid_argument")
        if(output MATCHES "threw from")
            fail("A program without Steward::Stacks logged a stack:\n${output}")
        endif()
    endif()

    if("Qml" IN_LIST components)
        file(READ ${build}/import-path import_path)
        run(${CMAKE_COMMAND} -E env QML_IMPORT_PATH=${import_path} ${build}/dashboard)
        expect_output("the dashboard shows the service")
    endif()
endfunction()

# Builds and runs the qmake project. The prefix must have no space, at which qmake would split it.
function(check_qmake_project prefix)
    if(NOT QMAKE)
        message(STATUS "Skipping the qmake project, which needs qmake, make and pkg-config")
        return()
    endif()
    file(GLOB_RECURSE core ${prefix}/StewardCore.pc)
    if(NOT core)
        fail("${prefix} has no StewardCore.pc")
    endif()
    cmake_path(GET core PARENT_PATH directory)
    set(ENV{PKG_CONFIG_PATH} "${directory}:$ENV{PKG_CONFIG_PATH}")

    include(${SETTINGS})
    list(JOIN components " " names)
    file(COPY ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/qmake DESTINATION ${scratch})
    run(${QMAKE} qmake/app.pro -o qmake/Makefile CONFIG+=debug "COMPONENTS=${names}"
        QMAKE_CXX=${CMAKE_CXX_COMPILER} QMAKE_LINK=${CMAKE_CXX_COMPILER} QMAKE_CXXFLAGS_DEBUG=-g1
        "QMAKE_CXXFLAGS+=${CMAKE_CXX_FLAGS}" "QMAKE_LIBS+=${CMAKE_CXX_STANDARD_LIBRARIES}"
        "QMAKE_LFLAGS+=${CMAKE_CXX_FLAGS} ${CMAKE_EXE_LINKER_FLAGS}")
    run(${MAKE} -C qmake)
    run_with_qt(${scratch}/qmake app)
    expect_output("threw std::invalid_argument")
    if("Stacks" IN_LIST components)
        expect_output("threw from:.*app\\.cpp:[0-9]+")
    endif()
endfunction()
