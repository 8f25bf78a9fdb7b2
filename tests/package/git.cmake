# A program outside the tree fetches Steward from a git URL. Building the libraries again is slow,
# so this one build is also the static one, and is then installed to try the static package.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

# A repository of the files as they are now, committed or not.
set(repository ${scratch}/steward)
foreach(entry CMakeLists.txt README.md cmake docs examples include qml src tests)
    file(COPY ${SOURCE_DIR}/${entry} DESTINATION ${repository})
endforeach()

foreach(variable GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE)
    unset(ENV{${variable}})
endforeach()
set(ENV{GIT_CONFIG_GLOBAL} /dev/null)
set(git git -C ${repository} -c user.name=Steward -c user.email=)
run(${git} init --initial-branch=main)
run(${git} add .)
run(${git} commit --message=Snapshot)

if(SEPARATE_SOURCES)
    set(options -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON -DCMAKE_COMPILE_WARNING_AS_ERROR=ON)
else()
    set(options -DCMAKE_UNITY_BUILD=${UNITY_BUILD})
endif()
check_consumer(${scratch}/fetched -DGIT_URL=file://${repository} -DBUILD_SHARED_LIBS=OFF ${options})

set(CONFIG "") # The consumer chose no build type.
install_and_move(${scratch}/fetched ${scratch}/prefix)
file(REMOVE_RECURSE ${scratch}/fetched)
file(GLOB_RECURSE shared_libraries ${scratch}/prefix/*.so)
if(shared_libraries)
    fail("A static build installed ${shared_libraries}")
endif()
check_consumer(${scratch}/build -DSteward_ROOT=${scratch}/prefix)
check_qmake_project(${scratch}/prefix)
clean_up()
