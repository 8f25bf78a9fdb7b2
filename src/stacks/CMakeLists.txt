add_library(StewardStacks
    crashstack.cpp
    frames.cpp
    gnu/calls.cpp
    gnu/crashsignals.cpp
    gnu/modules.cpp
    gnu/symbols.cpp
    gnu/throwhook.cpp
    gnu/tracesignal.cpp
    stacks.cpp
    thrownstack.cpp
    throwtable.cpp)
steward_configure_library(Stacks EXPORTS ${CMAKE_CURRENT_SOURCE_DIR}/gnu/exports.map)
set_target_properties(StewardStacks PROPERTIES AUTOMOC OFF)
target_include_directories(StewardStacks PRIVATE ..)
target_compile_options(StewardStacks PRIVATE ${steward_libbacktrace_options})
target_link_libraries(StewardStacks PUBLIC Steward::Core PRIVATE backtrace ${CMAKE_DL_LIBS})

target_link_options(StewardStacks PUBLIC LINKER:--wrap=__cxa_throw) # See gnu/throwhook.cpp.

# On 32-bit ARM, a stack would otherwise end at the first function that throws nothing.
target_compile_options(StewardStacks PUBLIC -funwind-tables)

# A program may call nothing in this library by name, so the linker would be free to leave it out.
if(BUILD_SHARED_LIBS)
    target_link_options(StewardStacks INTERFACE
        LINKER:--push-state,--no-as-needed $<TARGET_LINKER_FILE:Steward::Stacks> LINKER:--pop-state)
    # Exceptions that outlive a plugin still call into this library when they are destroyed,
    # and so does a late signal.
    target_link_options(StewardStacks PRIVATE LINKER:-z,nodelete)
else()
    target_link_options(StewardStacks INTERFACE LINKER:--undefined=steward_stacks)
endif()
