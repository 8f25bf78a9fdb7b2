#include "runtime/run/callbackscope.h"

#include "runtime/run/run.h"

#include <thread>

namespace Steward::Private {

namespace {

thread_local const CallbackScope *innermost = nullptr;
thread_local const RunHost *ownerOfThisThread = nullptr;
thread_local Run *runOfThisThread = nullptr;

} // namespace

CallbackScope::CallbackScope(const RunHost &host)
    : CallbackScope(host, nullptr, nullptr, Step::None)
{
}

CallbackScope::CallbackScope(Run &run, const Callback &callback, RunDriver *driver, Step step)
    : CallbackScope(run.host(), &run, driver, step)
{
    if (m_isOnRunsThread)
        m_watched.emplace(run.scope().mailbox()->watch(), callback, run.name());
}

CallbackScope::CallbackScope(const RunHost &host, Run *run, RunDriver *driver, Step step)
    : m_host(host),
      m_run(run),
      m_driver(driver),
      m_step(step),
      m_isOnRunsThread(run && run->scope().isOnThread()),
      m_outer(std::exchange(innermost, this))
{
    Q_ASSERT_X(!GuardedLocks::areHeld(), "CallbackScope", "users' code never runs under a lock");
    if (m_isOnRunsThread)
        m_run->scope().enterCallback();
}

CallbackScope::~CallbackScope()
{
    Q_ASSERT(innermost == this);
    // What would follow is the run's destructors. Nobody joins this thread, unlike a borrowed one.
    while (ownerOfThisThread && ownerOfThisThread->isLeftBehind())
        std::this_thread::sleep_for(std::chrono::hours(1));
    leave();
}

bool CallbackScope::isInside(const RunHost &host)
{
    for (const CallbackScope *scope = innermost; scope; scope = scope->m_outer) {
        if (scope->m_host.isPartOf(host))
            return true;
    }
    return ownerOfThisThread && ownerOfThisThread->isPartOf(host);
}

bool CallbackScope::isInsideAny()
{
    return innermost || ownerOfThisThread;
}

Run *CallbackScope::innermostRun()
{
    return innermost ? innermost->m_run : nullptr;
}

Run *CallbackScope::currentRun()
{
    return innermost ? innermost->m_run : runOfThisThread;
}

RunDriver *CallbackScope::driverIn(const Run &run, Step step)
{
    return innermostRun() == &run && innermost->m_step == step ? innermost->m_driver : nullptr;
}

void CallbackScope::dedicateThreadTo(const RunHost &host, Run *run)
{
    ownerOfThisThread = &host;
    runOfThisThread = run;
}

void CallbackScope::neverReturn()
{
    while (innermost)
        innermost->leave();
}

void CallbackScope::leave() const
{
    innermost = m_outer;
    if (m_isOnRunsThread && m_run->scope().leaveCallback())
        m_run->scope().mailbox()->post(
            [run = m_run->shared_from_this()] { run->scope().runWaitingJobs(); });
}

} // namespace Steward::Private
