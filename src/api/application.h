#pragma once

#include "runtime/engine/engine.h"

// Ties running engines to the end of the application, whichever way that comes.

namespace Steward::Private {

// Stops the engine, and waits for it, as the application object is destroyed, the main thread calls
// exit(), or the system ends the session. After that no thread would receive queued calls.
void stopWithApplication(const std::shared_ptr<Engine> &engine, bool stopsAtQuit);

// Stops the engine at aboutToQuit, and waits for it, for as long as `owner` exists. As on every
// other way out, Supervisors stop after Controllers, so under exec() they are left to it.
QMetaObject::Connection stopAtQuit(const QObject *owner, const std::shared_ptr<Engine> &engine,
                                   std::shared_ptr<const std::atomic<bool>> isWanted);
// On the main thread.
void stopThoseThatStopAtQuit();
// Whether any of those was stopped by the quit, and left something unfinished.
bool hasQuitLeftWorkUnfinished();

// While one exists on the main thread, static destructors do not run under a stuck callback.
class ExitGuard
{
public:
    explicit ExitGuard(std::function<void()> beforeHardExit);
    ~ExitGuard();
    Q_DISABLE_COPY_MOVE(ExitGuard)

    // Waits briefly for what is still at work after its controller has Stopped. If any of it is
    // stuck, this stops every other engine and ends the process, with `code` or else with 1.
    void exitIfStuck(int code) const;

private:
    const std::function<void()> m_beforeHardExit;
    const ExitGuard *const m_outer;
};

} // namespace Steward::Private
