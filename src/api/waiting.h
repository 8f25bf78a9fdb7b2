#pragma once

#include "runtime/engine/engine.h"

// The ways to wait for an engine to stop. None of them begins the shutdown.

namespace Steward::Private {

// As ServiceGroup::waitForStopped().
bool waitForStopped(Engine &engine,
                    QDeadlineTimer deadline = QDeadlineTimer(QDeadlineTimer::Forever));
// Waits for a shutdown that is under way, without an event loop. Meanwhile it serves the services
// that borrow the calling thread, and calls `meanwhile`.
void serveUntilStopped(Engine &engine, const Closure &meanwhile);
// After Stopped: waits for the helper threads to end, within what is left of the budget.
void awaitHelpers(Engine &engine);
// For the owner's destructor, which has begun the shutdown: waits for it, and then destroys what
// users gave the engine. Inside one of the engine's own callbacks, it leaves that to a helper.
void disown(Engine &engine);

} // namespace Steward::Private
