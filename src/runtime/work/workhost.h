#pragma once

#include "runtime/run/runhost.h"

namespace Steward::Private {

class SignalQueue;
class WorkTable;

// What a queue of work sees of its engine.
class WorkHost : public RunHost
{
public:
    using RunHost::RunHost;

    virtual WorkTable &workTable(Transaction &) = 0;
    virtual SignalQueue &signalQueue() const = 0;
    // With no lock held. The nearest running engine that is about to start this one, or null.
    virtual std::shared_ptr<RunHost> startingHost() const = 0;
};

} // namespace Steward::Private
