# The rules are a library of their own, so that tests can drive them without threads.
add_library(steward_machine OBJECT
    machine/awakeclock.cpp
    machine/dependencygraph.cpp
    machine/group/checkmachine.cpp
    machine/group/checkset.cpp
    machine/group/concurrentshutdown.cpp
    machine/group/healthboard.cpp
    machine/group/jobtracker.cpp
    machine/group/machine.cpp
    machine/group/orderedshutdown.cpp
    machine/group/readiness.cpp
    machine/group/serviceset.cpp
    machine/group/successorlist.cpp
    machine/probe.cpp
    machine/service/endrequests.cpp
    machine/service/infopublisher.cpp
    machine/service/relapsetracker.cpp
    machine/service/restarttracker.cpp
    machine/service/servicemachine.cpp
    machine/service/serviceprobes.cpp
    machine/service/serviceview.cpp
    machine/service/stopdeadlines.cpp
    machine/service/workledger.cpp
    machine/spec.cpp)
steward_configure_internals(steward_machine)
steward_precompile_headers(steward_machine)
set_target_properties(steward_machine PROPERTIES AUTOMOC OFF)
target_include_directories(steward_machine PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(steward_machine PUBLIC Qt6::Core)

set(headers
    abstractlogbook.h checkresult.h clock.h context.h controller.h enums.h error.h exec.h global.h
    healthcheck.h healthreport.h healthsummary.h logbookentry.h outcome.h restartpolicy.h service.h
    serviceevent.h servicegroup.h serviceinfo.h servicemodel.h servicetreemodel.h servicewatcher.h
    supervisor.h worker.h)
list(TRANSFORM headers PREPEND ${PROJECT_SOURCE_DIR}/include/Steward/)

add_library(StewardCore ${headers} $<TARGET_OBJECTS:steward_machine>
    api/application.cpp
    api/builtin.cpp
    api/clock.cpp
    api/context.cpp
    api/controller.cpp
    api/delivering.cpp
    api/exec.cpp
    api/groupref.cpp
    api/inspection.cpp
    api/newsfeed.cpp
    api/remote.cpp
    api/servicegroup.cpp
    api/servicekind.cpp
    api/supervisor.cpp
    api/task.cpp
    api/taskmutex.cpp
    api/waiting.cpp
    health/rootcauses.cpp
    model/abstractlogbook.cpp
    model/follower.cpp
    model/healthsummary.cpp
    model/judge.cpp
    model/pathfollower.cpp
    model/problemlist.cpp
    model/roles.cpp
    model/servicemodel.cpp
    model/servicetreemodel.cpp
    model/servicewatcher.cpp
    platform/exceptiontype.cpp
    runtime/clock/stepping.cpp
    runtime/core/reportqueue.cpp
    runtime/core/sharedmachine.cpp
    runtime/core/transaction.cpp
    runtime/engine/checktable.cpp
    runtime/engine/donefutures.cpp
    runtime/engine/effects.cpp
    runtime/engine/engine.cpp
    runtime/engine/hangtracer.cpp
    runtime/engine/promises.cpp
    runtime/engine/readywaiters.cpp
    runtime/events/channel.cpp
    runtime/events/deliveryqueue.cpp
    runtime/events/emission.cpp
    runtime/events/feedsubscribers.cpp
    runtime/events/log.cpp
    runtime/events/newsqueue.cpp
    runtime/events/signalqueue.cpp
    runtime/launch/launchburst.cpp
    runtime/launch/launcher.cpp
    runtime/launch/servicetable.cpp
    runtime/launch/threadtable.cpp
    runtime/nesting/childlink.cpp
    runtime/nesting/nesting.cpp
    runtime/nesting/newsdesk.cpp
    runtime/run/asyncstep.cpp
    runtime/run/callbackscope.cpp
    runtime/run/cancellation.cpp
    runtime/run/roottask.cpp
    runtime/run/run.cpp
    runtime/run/rundriver.cpp
    runtime/run/runscope.cpp
    runtime/run/runtasks.cpp
    runtime/run/runtimers.cpp
    runtime/threads/afterunlock.cpp
    runtime/threads/borrowedthread.cpp
    runtime/threads/helperpool.cpp
    runtime/threads/loopthread.cpp
    runtime/threads/mailbox.cpp
    runtime/threads/outstandingwork.cpp
    runtime/threads/supervisionthread.cpp
    runtime/threads/threadwatch.cpp
    runtime/threads/token.cpp
    runtime/timers/alarms.cpp
    runtime/timers/ticker.cpp
    runtime/timers/waiters.cpp
    runtime/work/callroute.cpp
    runtime/work/offeredwork.cpp
    runtime/work/workentry.cpp
    runtime/work/worklist.cpp
    runtime/work/workqueue.cpp
    runtime/work/workrunner.cpp
    runtime/work/worktable.cpp
    services/adopt/adopt.cpp
    services/adopt/borrowedobject.cpp
    services/adopt/threadrun.cpp
    services/eventloopcheck.cpp
    services/generational/generations.cpp
    services/process/boundedprocess.cpp
    services/process/endwatch.cpp
    services/process/groupprocess.cpp
    services/process/process.cpp
    services/process/processrun.cpp
    services/process/signaldelay.cpp
    services/worker/hookedworker.cpp
    services/worker/mirrorstate.cpp
    services/worker/propertyfeed.cpp
    services/worker/selfcontained.cpp
    services/worker/settings.cpp
    services/worker/signalrelay.cpp
    services/worker/worker.cpp
    values/debug.cpp
    values/disposal.cpp
    values/error.cpp
    values/errorstack.cpp
    values/health.cpp
    values/sourcelocation.cpp)
include(platform/platform.cmake)
steward_configure_library(Core)
steward_precompile_headers(StewardCore)
steward_unite_by_folder(StewardCore)
target_compile_features(StewardCore PUBLIC cxx_std_20)
target_include_directories(StewardCore PRIVATE . PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(StewardCore PUBLIC Qt6::Core)
# Qt 6.4 gives a new process 4 KiB of stack until exec, in its parent's memory. To bind a function at
# its first call takes most of that on a processor with AVX-512. Users' code runs there too.
if(LINUX)
    target_link_options(StewardCore PUBLIC LINKER:-z,now)
endif()
if(BUILD_SHARED_LIBS)
    target_compile_definitions(steward_machine PRIVATE StewardCore_EXPORTS)
else()
    target_compile_definitions(StewardCore PUBLIC STEWARD_STATIC)
    target_compile_definitions(steward_machine PRIVATE STEWARD_STATIC)
endif()
