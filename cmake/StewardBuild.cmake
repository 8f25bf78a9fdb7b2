# Settings shared by the libraries, the examples and the tests.

# Each shared library would have a copy of its own of a static Qt.
get_target_property(steward_qt_type Qt6::Core TYPE)
string(COMPARE NOTEQUAL ${steward_qt_type} STATIC_LIBRARY steward_qt_is_shared)
if(PROJECT_IS_TOP_LEVEL)
    option(BUILD_SHARED_LIBS "Build shared libraries" ${steward_qt_is_shared})
elseif(NOT DEFINED BUILD_SHARED_LIBS)
    set(BUILD_SHARED_LIBS ${steward_qt_is_shared})
endif()
if(BUILD_SHARED_LIBS AND NOT steward_qt_is_shared)
    message(FATAL_ERROR "This Qt is static, so Steward must be too. Set BUILD_SHARED_LIBS to OFF.")
endif()

include(${CMAKE_CURRENT_LIST_DIR}/StewardStopToken.cmake)

# In an RPATH, the folder of the library itself.
if(APPLE)
    set(steward_rpath_origin @loader_path)
else()
    set(steward_rpath_origin $ORIGIN)
endif()

# Warnings become errors only through CMAKE_COMPILE_WARNING_AS_ERROR, which CI sets.
function(steward_configure_target target)
    set_target_properties(${target} PROPERTIES AUTOMOC ON CXX_EXTENSIONS OFF)
    # A unity build, if one is asked for, compiles the whole target as one source.
    set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
    target_compile_features(${target} PRIVATE cxx_std_20)
    steward_enable_stop_token(${target} PRIVATE)
    if(MSVC) # clang-cl too
        target_compile_options(${target} PRIVATE /W3 /permissive- /utf-8 /bigobj)
    else()
        target_compile_options(${target} PRIVATE
            $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-Wall -Wextra -Wpedantic -Wnon-virtual-dtor>)
    endif()
    # On 32-bit ARM, g++ notes hundreds of times that version 7 passed some arguments differently.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-psabi>)
    # In a unity build g++ takes each source for a header, and warns of its file-local types.
    set(is_unity $<BOOL:$<TARGET_PROPERTY:UNITY_BUILD>>)
    target_compile_options(${target} PRIVATE
        $<$<AND:$<CXX_COMPILER_ID:GNU>,${is_unity}>:-Wno-subobject-linkage>)
endfunction()

# Most of the time that it takes to compile a file goes on these.
function(steward_precompile_headers target)
    target_precompile_headers(${target} PRIVATE
        <QCoreApplication> <QDateTime> <QDeadlineTimer> <QDebug> <QFuture> <QJsonObject> <QPointer>
        <QPromise> <QThread> <QTimer> <condition_variable> <deque> <random> <stop_token> <thread>)
endfunction()

# A unity build then compiles each of the target's folders as one source. An edit rebuilds only its
# folder, and file-local names need to differ only within a folder.
function(steward_unite_by_folder target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
        if(source MATCHES "^(.+)/[^/]+\\.cpp$")
            string(MAKE_C_IDENTIFIER ${CMAKE_MATCH_1} group)
            set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
        endif()
    endforeach()
endfunction()

# For code that goes into a library: hidden symbols, and Qt's strict defines.
function(steward_configure_internals target)
    steward_configure_target(${target})
    set_target_properties(${target} PROPERTIES
        POSITION_INDEPENDENT_CODE ON
        CXX_VISIBILITY_PRESET hidden
        VISIBILITY_INLINES_HIDDEN ON)
    target_compile_definitions(${target} PRIVATE
        QT_NO_KEYWORDS QT_NO_CAST_FROM_ASCII QT_NO_CAST_TO_ASCII QT_NO_CAST_FROM_BYTEARRAY
        QT_NO_NARROWING_CONVERSIONS_IN_CONNECT QT_NO_FOREACH QT_NO_URL_CAST_FROM_STRING)
endfunction()

# Makes the existing target Steward<component> an installed library, Steward::<component>.
# EXPORTS <file> gives it a linker version script of its own.
function(steward_configure_library component)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" EXPORTS "")
    set(target Steward${component})
    add_library(Steward::${component} ALIAS ${target})
    steward_configure_internals(${target})
    steward_enable_stop_token(${target} INTERFACE)
    set_target_properties(${target} PROPERTIES
        EXPORT_NAME ${component}
        VERSION ${PROJECT_VERSION}
        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
        INSTALL_RPATH ${steward_rpath_origin}
        INSTALL_RPATH_USE_LINK_PATH ON)
    if(MSVC) # Its Debug and Release libraries cannot be mixed, so one prefix has to hold both.
        set_target_properties(${target} PROPERTIES DEBUG_POSTFIX d)
    endif()
    if(BUILD_SHARED_LIBS AND LINUX)
        set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
        if(arg_EXPORTS)
            set(exports ${arg_EXPORTS})
        endif()
        target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
        set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${exports})
    endif()
    install(TARGETS ${target} EXPORT ${target}Targets)
    install(EXPORT ${target}Targets NAMESPACE Steward:: DESTINATION ${steward_install_cmakedir})
endfunction()
