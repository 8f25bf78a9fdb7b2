#pragma once

#include "runtime/run/asyncstep.h"

namespace Steward::Private {

class Run;
class RunDriver;
class RunHost;

// Marks the calling thread as being inside users' code that an engine has called.
class CallbackScope
{
public:
    // For a health check.
    explicit CallbackScope(const RunHost &host);
    // For a run. `start` and `stop` also give their driver and which of the two they are.
    CallbackScope(Run &run, const Callback &callback, RunDriver *driver = nullptr,
                  Step step = Step::None);
    ~CallbackScope();
    Q_DISABLE_COPY_MOVE(CallbackScope)

    // Whether waiting for this engine would be waiting for the calling thread itself.
    static bool isInside(const RunHost &host);
    static bool isInsideAny();
    static Run *innermostRun();
    // That, or else the run that the calling thread is dedicated to, as in a plain slot.
    static Run *currentRun();
    // The run's driver if the innermost callback is that step of that run, and otherwise null.
    static RunDriver *driverIn(const Run &run, Step step);

    // The calling thread is one of this engine's own, so all that runs on it counts as inside. The
    // engine outlives such a thread.
    static void dedicateThreadTo(const RunHost &host, Run *run);
    // The calling thread is in exit(), so nothing need wait for the callbacks that it is inside.
    static void neverReturn();

private:
    CallbackScope(const RunHost &host, Run *run, RunDriver *driver, Step step);
    void leave() const;

    const RunHost &m_host;
    Run *const m_run;
    RunDriver *const m_driver;
    const Step m_step;
    const bool m_isOnRunsThread;
    const CallbackScope *const m_outer;
    std::optional<ThreadWatch::Entry> m_watched;
};

// In a catch block. What pthread_exit() or another language unwinds with is no C++ exception.
inline Error errorOfCaught(const Callback &callback, const QString &owner)
{
    const QString thrower = callback.describe(owner);
    const Error thrown = Error::fromCurrentException(thrower);
    return thrown ? thrown
                  : Error(Error::Kind::Exception,
                          thrower
                              + QStringLiteral(
                                  " has ended its thread, or thrown what is no C++ exception"));
}

// Gives the function's result, or an Exception error that names the callback and its owner.
template <class Function>
Error callCatching(const Callback &callback, const QString &owner, const Function &function)
{
    try {
        return function();
    } catch (...) {
        return errorOfCaught(callback, owner);
    }
}

} // namespace Steward::Private
