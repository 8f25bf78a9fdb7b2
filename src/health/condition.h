#pragma once

// What a service's state and health mean together. Every view asks here, so that they all agree.

#include <Steward/logbookentry.h>
#include <Steward/serviceinfo.h>

namespace Steward::Private {

enum class Condition {
    Pending,
    Waiting,
    Off,
    Starting,
    SlowToStart,
    Unready, // it is Running, but its probes have not said that it can work
    Well,
    Done,
    Degraded,
    Unhealthy,
    UnhealthyAndBlocked, // its own run failed, and a service that it needs is down too
    Stopping,
    Stopped,
};

constexpr std::size_t ConditionCount = std::size_t(Condition::Stopped) + 1;

// A record of the past does not say whether the service was ready.
constexpr Condition conditionOf(ServiceState state, Health health, bool isReady = true)
{
    if (health == Health::Unhealthy)
        return Condition::Unhealthy;
    switch (state) {
    case ServiceState::Pending:
        return Condition::Pending;
    case ServiceState::Waiting:
        return Condition::Waiting;
    case ServiceState::Off:
        return Condition::Off;
    case ServiceState::Starting:
        return health == Health::Ok ? Condition::Starting : Condition::SlowToStart;
    case ServiceState::Running:
        if (health != Health::Ok)
            return Condition::Degraded;
        return isReady ? Condition::Well : Condition::Unready;
    case ServiceState::Completed:
        return Condition::Done;
    case ServiceState::Stopping:
        return Condition::Stopping;
    case ServiceState::Stopped:
        return Condition::Stopped;
    case ServiceState::Backoff:
    case ServiceState::Failed:
    case ServiceState::Abandoned:
        break;
    }
    return Condition::Unhealthy;
}

// Also heeds what the state does not show yet: that the service is being switched off, or is
// stopping for a dependency's sake.
inline Condition conditionOf(const ServiceInfo &info)
{
    const Condition own = conditionOf(info.state, info.health, info.ready);
    const bool isBlocked = !info.blockedBy.isEmpty();
    if (own == Condition::Unhealthy)
        return isBlocked ? Condition::UnhealthyAndBlocked : own;
    if (info.switchedOff)
        return Condition::Off;
    return isBlocked ? Condition::Waiting : own;
}

// Of the service or check that changed. A check has no state, and counts as Running.
inline Condition conditionOf(const LogbookEntry &change)
{
    const bool isCheck = change.kind == LogbookEntry::Kind::CheckChanged;
    return conditionOf(isCheck ? ServiceState::Running : change.state, change.health);
}

// It is doing its job, if not always well.
constexpr bool isWorking(Condition condition)
{
    return condition == Condition::Well || condition == Condition::Degraded;
}

// It is not at work, and nothing is wrong with it. Views show it neither as well nor as unwell.
constexpr bool isInactive(Condition condition)
{
    return condition == Condition::Pending || condition == Condition::Waiting
           || condition == Condition::Off || condition == Condition::Starting
           || condition == Condition::Unready || condition == Condition::Stopping
           || condition == Condition::Stopped;
}

// What holds it up is another service.
constexpr bool waitsForAnother(Condition condition)
{
    return condition == Condition::Waiting || condition == Condition::UnhealthyAndBlocked;
}

} // namespace Steward::Private
