#pragma once

#include "runtime/core/transaction.h"
#include "runtime/timers/alarms.h"
#include "runtime/timers/waiters.h"

namespace Steward::Private {

class WorkQueue;

// What a run sees of its engine, besides the machine.
class RunHost : public SharedMachine
{
public:
    using SharedMachine::SharedMachine;

    virtual Alarms &alarms(Transaction &) = 0;
    // The rest of these ignore a run that has ended.
    virtual void listEarliestTimer(Transaction &, RunId run, Instant due) = 0;
    virtual std::shared_ptr<WorkQueue> workQueueOf(Transaction &, RunId run) = 0;
    virtual LogShare &warningLogOf(Transaction &, RunId run) = 0;
    // Takes the run out of the engine.
    virtual void retire(Transaction &, RunId run) = 0;

    // With no lock held.
    virtual void block(Waiter &waiter) = 0;
    virtual void awaitDrainTokens() = 0;
    // The run's `stop` waits no longer for its Supervisor.
    virtual void childrenStopped(RunId run) = 0;
    // Whether this is the other engine, or runs inside one of its services.
    virtual bool isPartOf(const RunHost &other) const = 0;
    // Whether the process is exiting without it.
    virtual bool isLeftBehind() const = 0;
};

} // namespace Steward::Private
