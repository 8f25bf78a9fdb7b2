#pragma once

#include "machine/group/machine.h"
#include "runtime/engine/alarms.h"
#include "runtime/engine/calltable.h"
#include "runtime/engine/checktable.h"
#include "runtime/engine/donefutures.h"
#include "runtime/engine/draintokens.h"
#include "runtime/engine/launchburst.h"
#include "runtime/engine/nesting.h"
#include "runtime/engine/promises.h"
#include "runtime/engine/servicetable.h"
#include "runtime/engine/threadtable.h"
#include "runtime/engine/ticker.h"
#include "runtime/engine/waiters.h"

#include <list>

namespace Steward::Private {

// Everything that an engine's lock guards. The only ways to it are Engine::lock() and a
// Transaction, so none of these parts has a lock of its own.
struct EngineState
{
    EngineState(const GroupSpec &spec, quint32 seed, AwakeClock::ProcessorTime processorTime)
        : machine(spec, seed, std::move(processorTime))
    {
    }

    // When the engine's timer has to fire next.
    Instant nextDeadline() const
    {
        const Deadlines deadlines = machine.deadlines();
        const Instant schedule =
            machine.spec().hasManualClock ? Never : std::min(deadlines.schedule, timers.first());
        return std::min({deadlines.real, schedule, alarms.next(), launchBurst.flushAt()});
    }

    Machine machine;
    std::vector<Effect> effectsInHand; // kept for its capacity
    ServiceTable services;
    ThreadTable threads;
    LaunchBurst launchBurst;
    CheckTable checks;
    CallTable calls;
    Alarms alarms;
    Agenda<Instant, &Instant::max> timers; // the earliest of each run, on the schedule
    Waiters waiters;
    Promises promises;
    DoneFutures doneFutures;
    DrainTokens drainTokens;
    Nesting nesting;
    Ticker ticker;
    std::vector<std::weak_ptr<const Closure>> beforeStart;
    // Run at Stopped, once the lock is released. Each is added and removed by whoever waits.
    std::list<Closure> whenStopped;
};

} // namespace Steward::Private
