#pragma once

#include <Steward/error.h>

namespace Steward::Private {

class Engine;
class Run;

// Marks the calling thread as being inside users' code that an engine called.
class CallbackScope
{
public:
    explicit CallbackScope(const Engine &engine, Run *run = nullptr);
    ~CallbackScope();
    Q_DISABLE_COPY_MOVE(CallbackScope)

    // Whether waiting for this engine would be waiting for the calling thread itself.
    static bool isInside(const Engine &engine);
    static bool isInsideAny();
    // The calling thread is one of this engine's own, so all that runs on it counts as inside. The
    // engine outlives such a thread.
    static void dedicateThreadTo(const Engine &engine);
    static Run *innermostRun();
    // The calling thread is in exit(), so nothing need wait for the callbacks that it is inside.
    static void neverReturn();

private:
    const Engine &m_engine;
    Run *const m_run;
    const CallbackScope *const m_outer;
};

// Gives the function's result, or an Exception error that names the callback and its owner.
template <class Function>
Error callCatching(QStringView callback, const QString &owner, const Function &function)
{
    try {
        return function();
    } catch (...) {
        return Error::fromCurrentException(QStringView(u"%1 of '%2'").arg(callback, owner));
    }
}

} // namespace Steward::Private
