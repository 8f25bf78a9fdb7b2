#pragma once

#include <Steward/healthcheck.h>
#include <Steward/restartpolicy.h>

#include <QStringList>

#include <optional>

namespace Steward::Private {

inline constexpr Duration DefaultStopTimeout{5'000};
inline constexpr Duration DefaultKillableStartTimeout{90'000};
inline constexpr int MostFailuresCounted = 1'000; // toward flappingThreshold

// What the owner of a machine decides for all of its services.
struct GroupSpec
{
    // A Controller takes turns to stop and escalates failures. A Supervisor does neither, and its
    // services come and go.
    enum class Kind { Controller, Supervisor };
    enum class Completion { First, All };

    Kind kind = Kind::Controller;
    bool stopOnGiveUp = false;
    Completion completion = Completion::First;
    Duration shutdownTimeout{5'000};
    int maxChildren = std::numeric_limits<int>::max();
    bool hasManualClock = false;
};

// A Service as plain data: which callbacks it has, but not the callbacks.
struct ServiceSpec
{
    QString name{};
    bool hasStart = false;
    bool hasRun = false;
    bool hasStop = false;
    bool hasStatus = false;
    bool hasLiveness = false;
    bool hasReadiness = false;
    bool borrowsThread = false;
    bool runToCompletion = false;
    Importance importance = Importance::Required;
    RestartPolicy policy{};
    Duration probeInterval{10'000};
    Duration probeTimeout{5'000};
    std::optional<Duration> startTimeout{};
    std::optional<Duration> stopTimeout{};
    QString noRestartReason{};
    bool hasBuiltIn = false; // a Worker, a process or the like lives on its thread
    bool canComplete = false; // without `run`
    bool takesCalls = false; // through a Handle
    bool stopsAtOnceOnFailure = false; // and not after its dependants
    bool isKillable = false; // so a hang fails its run, with no setting
    QStringList dependsOn{};
    bool autoStart = true;
    Importance importanceOfDependants = Importance::Optional; // the machine keeps this

    // Outside a shutdown.
    Duration timeToStop() const { return stopTimeout.value_or(DefaultStopTimeout); }
    std::optional<Duration> timeToStart() const
    {
        return startTimeout || !isKillable ? startTimeout : DefaultKillableStartTimeout;
    }
    // What counts for escalation and liveness.
    Importance weight() const { return std::max(importance, importanceOfDependants); }
};

// Whether the controller stops when this service fails for good.
inline bool stopsItsController(const ServiceSpec &service, const GroupSpec &group)
{
    return service.weight() == Importance::Critical
           || (service.weight() == Importance::Required && group.stopOnGiveUp);
}

struct CheckSpec
{
    QString name{};
    bool hasFunction = false;
    HealthCheck::Type type = HealthCheck::Type::Readiness;
    Duration interval{10'000};
    Duration timeout{5'000};
    bool asksThread = false; // it only waits for an event loop
};

// Each gives InvalidConfiguration with the field and the cure, or success.
Error validate(const GroupSpec &group);
Error validate(const ServiceSpec &service, GroupSpec::Kind owner);
Error validate(const CheckSpec &check);

} // namespace Steward::Private
