#pragma once

// What the simulated runtime knows: which callbacks are under way, and which threads exist. It is
// learnt from effects and answers alone, never by asking the machine.

#include "../queuemodel.h"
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
    bool isStuck = false; // it overran its time outside a shutdown

    // A breach of its probes does not always show, so some failures are only suspected.
    bool hasFailed = false;
    bool mayHaveFailed = false;
    bool isBroken = false; // by an error or exception
    bool mayBeBroken = false;
    bool dependencyHasFailed = false;
    bool dependencyMayHaveFailed = false;
    bool mayHaveHung = false; // a probe was unanswered during the shutdown
    quint64 failureBefore = 0; // the number of its service's latest, when it was admitted

    void breakDown() { hasFailed = mayHaveFailed = isBroken = mayBeBroken = true; }
    bool owesStop(const ServiceSpec &spec) const
    {
        return cancelled && startedCleanly && spec.hasStop && !toldToStop;
    }
    bool isInProbe() const { return std::ranges::any_of(inProbe, std::identity()); }
    bool isUp() const { return admitted && !cancelled; }
    bool isEnding() const { return leaving || cancelled; }
    bool isInCallback() const { return inStart || inRun || inStop || isInProbe(); }
};

struct ServiceRecord
{
    ServiceSpec spec{};
    std::optional<RunRecord> run{};
    RunId previousRun{};
    bool hasOwnThread = false;
    bool threadIsEnding = false;
    bool borrowedThreadIsGone = false;
    bool hasQueue = false;
    QueueModel queue{};
    bool isDetaching = false;
    std::vector<ServiceId> dependencies{};
    bool switchedOff = false;
    bool hasEverCompleted = false;
    bool isDone = false; // it has completed, and no request has come since

    bool isLive() const { return run || hasOwnThread; }
    bool serves() const { return isDone || (run && run->admitted && !run->isEnding()); }
    bool mayStopOutOfTurn() const
    {
        return run->lostItsThread || (spec.stopsAtOnceOnFailure && run->mayHaveFailed);
    }
};

struct World
{
    static constexpr Instant Zero{1h};

    Instant now = Zero;
    Duration paused{};
    std::map<ServiceId, ServiceRecord> services{};
    std::map<QString, ServiceSpec> accepted{}; // and not yet installed
    std::vector<bool> inCheck{};

    /// Zero if there is none.
    ServiceId idOf(const QString &name) const
    {
        const auto entry = std::ranges::find_if(
            services, [&](const auto &each) { return each.second.spec.name == name; });
        return entry == services.end() ? 0 : entry->first;
    }

    bool hasLostADependency(ServiceId id) const
    {
        return std::ranges::any_of(services.at(id).dependencies,
                                   [this](ServiceId each) { return !services.at(each).serves(); });
    }

    void spreadFailures()
    {
        for (auto &[id, service] : services) {
            for (const ServiceId dependency : service.dependencies) {
                const ServiceRecord &other = services.at(dependency);
                if (!service.run || !other.run || other.isDone)
                    continue;
                service.run->dependencyHasFailed |=
                    !other.run->completed
                    && (other.run->hasFailed || other.run->dependencyHasFailed);
                service.run->dependencyMayHaveFailed |=
                    other.run->mayHaveFailed || other.run->dependencyMayHaveFailed;
            }
        }
    }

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
