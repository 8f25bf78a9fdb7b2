# Programs outside the tree use an installed Steward on Windows, as DLLs and as static libraries.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

function(check_package build is_shared)
    set(prefix "${scratch}/the prefix ${is_shared}")
    install_and_move(${build} ${prefix})
    if(is_shared AND NOT EXISTS ${prefix}/bin/libStewardCore.dll)
        fail("The DLLs are not in ${prefix}/bin")
    elseif(NOT is_shared AND EXISTS ${prefix}/bin/libStewardCore.dll)
        fail("A static build has installed DLLs in ${prefix}/bin")
    endif()
    set(ENV{WINEPATH} ${prefix}/bin)
    check_consumer(${scratch}/consumer-${is_shared} "-DSteward_DIR=${prefix}/lib/cmake/Steward")
endfunction()

check_package(${BUILD_DIR} ${SHARED})

set(other ON)
if(SHARED)
    set(other OFF)
endif()
run(${CMAKE_COMMAND} -S ${SOURCE_DIR} -B ${scratch}/other -G ${GENERATOR} -C ${SETTINGS}
    -C ${SOURCE_DIR}/cmake/QuickBuild.cmake -DCMAKE_BUILD_TYPE=${CONFIG}
    -DBUILD_SHARED_LIBS=${other} -DBUILD_TESTING=OFF -DSTEWARD_BUILD_EXAMPLES=OFF)
run(${CMAKE_COMMAND} --build ${scratch}/other)
check_package(${scratch}/other ${other})
clean_up()
