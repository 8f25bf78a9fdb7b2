#pragma once

#include "runtime/engine/transaction.h"
#include "runtime/run/runtimers.h"

// How a run's timers get onto the engine's schedule, and back to the run's thread.

namespace Steward::Private {

class Run;

// With no lock held.
void addTimer(Run &run, Duration dueIn, RunTimers::Timer timer);
// Has each run whose earliest timer is due attend to its timers.
void ringTimers(Transaction &transaction);

} // namespace Steward::Private
