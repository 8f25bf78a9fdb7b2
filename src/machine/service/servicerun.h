#pragma once

#include "machine/service/runphase.h"
#include "machine/service/serviceprobes.h"
#include "machine/service/startwatch.h"
#include "machine/service/stopdeadlines.h"

namespace Steward::Private {

// What follows a run. It is decided when the run is asked to end, and happens once the run is
// cleaned up or written off.
enum class Sequel : quint8 { Stop, Complete, Retry, Restart, Fail };

// A run that only answers its probes badly can still finish what it has begun.
enum class RunFailure : quint8 { None, Unhealthy, Broken };

// All that the machine knows of one run.
struct ServiceRun
{
    explicit ServiceRun(const Now &now) : start(now) { }

    // Otherwise it would most likely fail the waiting work too.
    bool isSound() const { return failure == RunFailure::None && !hasFailedDependency; }

    RunPhase phase;
    StartWatch start;
    StopDeadlines stop;
    ServiceProbes probes;
    RunFailure failure = RunFailure::None;
    bool hasFailedDependency = false; // at any time, directly or through others
    bool isToldAsHung = false;
    bool isDoneWithWork = false; // its `stop` waits no longer

    // What the run has reported.
    bool isInRunCallback = false;
    bool completedInStart = false;
    bool failedSinceCancel = false;
    bool endedBadly = false;
    bool hasStuckChildren = false;
};

} // namespace Steward::Private
