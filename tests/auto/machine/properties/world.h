#pragma once

// What the simulated runtime knows: which callbacks are under way, and which threads exist. It is
// learnt from effects and answers alone, never by asking the machine.

#include "scenario.h"

#include "machine/group/machine.h"

namespace Testing {

struct RunRecord
{
    RunId id{};
    // Each of these is owed an answer.
    bool inStart = true;
    bool inRun = false;
    bool inStop = false;
    bool inCleanUp = false;
    std::array<bool, 3> inProbe{}; // by ProbeKind

    bool startedCleanly = false;
    bool admitted = false;
    bool isAskedToEnd = false;
    bool leaving = false;
    bool cancelled = false;
    bool completed = false;
    bool toldToStop = false;
    bool abandoned = false;
    bool lostItsThread = false;
    bool waiting = false;

    bool isUp() const { return admitted && !cancelled; }
    bool isEnding() const { return leaving || cancelled; }
    bool isInCallback() const
    {
        return inStart || inRun || inStop || std::ranges::any_of(inProbe, std::identity());
    }
};

struct ServiceRecord
{
    ServiceSpec spec{};
    std::optional<RunRecord> run{};
    RunId previousRun{};
    bool hasOwnThread = false;
    bool threadIsEnding = false;
    bool borrowedThreadIsGone = false;
    int waitingCalls = 0;
    std::vector<ServiceId> dependencies{};
    bool switchedOff = false;
    bool isDone = false; // it has completed, and no request has come since

    bool isLive() const { return run || hasOwnThread; }
};

struct World
{
    static constexpr Instant Zero{1h};

    Instant now = Zero;
    Duration paused{};
    std::map<ServiceId, ServiceRecord> services{};
    std::vector<bool> inCheck{};

    std::vector<ServiceId> dependantsOf(ServiceId dependency) const
    {
        std::vector<ServiceId> dependants;
        for (const auto &[id, service] : services) {
            if (std::ranges::count(service.dependencies, dependency) > 0)
                dependants.push_back(id);
        }
        return dependants;
    }

    Importance weightOf(ServiceId id) const
    {
        Importance weight = services.at(id).spec.importance;
        for (const ServiceId dependant : dependantsOf(id)) {
            const bool isJob = services.at(dependant).spec.runToCompletion;
            weight = std::max(weight, isJob ? Importance::Critical : weightOf(dependant));
        }
        return weight;
    }
};

} // namespace Testing
