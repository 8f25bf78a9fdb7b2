#pragma once

#include "runtime/engine/transaction.h"

// How runs get onto threads, and what happens when those threads end.

namespace Steward::Private {

// Begins a run on its service's thread. If that has yet to be started, the run waits for it.
void launchRun(Transaction &transaction, RunId run);
void endThread(Transaction &transaction, ServiceId id);

// The rest are called with no lock held.
std::shared_ptr<BorrowedThread> borrowThread(Engine &engine, QThread *thread);
// Does what the calling thread's event loop would do for the services that borrow it, and no more.
void serveCurrentThread(Engine &engine);

} // namespace Steward::Private
