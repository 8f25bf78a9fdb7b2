#include "machine/service/serviceprobes.h"

#include <algorithm>

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {
constexpr int ThresholdForGivingUp = 3;
constexpr int UnansweredProbesOfAHang = 3;
} // namespace

void ServiceProbes::begin(Group &group, RunId run, const ServiceSpec &spec)
{
    m_run = run;
    m_threshold = spec.policy.healthFailureThreshold;
    // Otherwise a death after a clean start would go unseen. The user did not ask for this
    // threshold, so a service that is merely busy must not reach it.
    if (m_threshold == 0 && spec.hasStatus && spec.policy.maxRestarts == 0
        && stopsItsController(spec, group.spec)) {
        m_threshold = ThresholdForGivingUp;
        m_timeoutsCount = false;
    }
    m_failsWhenHung = spec.isKillable;
    m_inGrace = m_threshold > 0 && spec.startTimeout;

    const auto add = [&](ProbeKind kind, bool gatesReadiness) {
        m_slots.push_back({kind, Probe(spec.probeInterval, spec.probeTimeout, {gatesReadiness})});
        if (m_slots.back().probe.begin(group).poll)
            group.add(Do::Poll{m_run, kind});
    };
    // With a threshold and no status probe, the runtime answers Ok from the service's event loop.
    if (spec.hasStatus || m_threshold > 0 || m_failsWhenHung)
        add(ProbeKind::Status, !spec.hasReadiness);
    if (spec.hasLiveness)
        add(ProbeKind::Liveness, false);
    if (spec.hasReadiness)
        add(ProbeKind::Readiness, true);
}

Error ServiceProbes::tick(Group &group)
{
    for (Slot &slot : m_slots) {
        const bool asks = slot.probe.isOutOfTime(group) && group.occupationOf;
        const std::optional<Occupation> ahead = asks ? group.occupationOf(m_run) : std::nullopt;
        if (Error breach = apply(group, slot, slot.probe.tick(group, ahead)))
            return breach;
    }
    return {};
}

Error ServiceProbes::answered(Group &group, ProbeKind kind, const CheckResult &result,
                              const Error &thrown)
{
    m_unansweredInARow = 0;
    for (Slot &slot : m_slots) {
        if (slot.kind == kind)
            return apply(group, slot, slot.probe.answer(group, thrown ? thrown : result), thrown);
    }
    return {};
}

void ServiceProbes::refresh(Group &group)
{
    for (Slot &slot : m_slots) {
        if (slot.probe.refresh(group).poll)
            group.add(Do::Poll{m_run, slot.kind});
    }
}

void ServiceProbes::pollExtra(Group &group)
{
    for (Slot &slot : m_slots) {
        if (slot.probe.pollExtra(group).poll)
            group.add(Do::Poll{m_run, slot.kind});
    }
}

void ServiceProbes::extend(const Group &group)
{
    m_unansweredInARow = 0;
    for (Slot &slot : m_slots)
        slot.probe.extend(group);
}

void ServiceProbes::halt()
{
    for (Slot &slot : m_slots)
        slot.probe.halt();
}

void ServiceProbes::pollForSignOfLife(Group &group)
{
    if (!m_slots.empty() && m_slots.front().probe.pollForSignOfLife(group, m_failsWhenHung).poll)
        group.add(Do::Poll{m_run, m_slots.front().kind});
}

HealthViews ServiceProbes::health() const
{
    const auto view = [this](ProbeKind kind, const CheckResult &notYet) {
        const Probe *own = find(kind);
        const Probe *probe = own ? own : find(ProbeKind::Status);
        return probe ? probe->result().value_or(notYet) : CheckResult();
    };
    HealthViews views{view(ProbeKind::Status, {}), view(ProbeKind::Liveness, {}),
                      view(ProbeKind::Readiness, {Health::Unhealthy, u"not probed yet"_s})};
    // With no status probe, another's timeout is all that shows a hang.
    for (const Slot &slot : m_slots) {
        if (slot.probe.hasTimedOut() && !find(ProbeKind::Status))
            views.status = *slot.probe.result();
    }
    return views;
}

bool ServiceProbes::isStatusUnhealthy() const
{
    const Probe *status = find(ProbeKind::Status);
    return status && status->result() && status->result()->health == Health::Unhealthy;
}

bool ServiceProbes::anyInFlight() const
{
    return std::ranges::any_of(m_slots, [](const Slot &slot) { return slot.probe.isInFlight(); });
}

bool ServiceProbes::anyAwaited() const
{
    return std::ranges::any_of(m_slots, [](const Slot &slot) { return slot.probe.isAwaited(); });
}

bool ServiceProbes::anyOverdue() const
{
    return std::ranges::any_of(m_slots, [](const Slot &slot) { return slot.probe.isOverdue(); });
}

Ticket ServiceProbes::owedTicket() const
{
    Ticket oldest = NoTicket;
    for (const Slot &slot : m_slots)
        oldest = std::min(oldest, slot.probe.owedTicket());
    return oldest;
}

Deadlines ServiceProbes::deadlines() const
{
    Deadlines deadlines;
    for (const Slot &slot : m_slots)
        deadlines.include(slot.probe.deadlines());
    return deadlines;
}

const Probe *ServiceProbes::find(ProbeKind kind) const
{
    const auto slot = std::ranges::find(m_slots, kind, &Slot::kind);
    return slot == m_slots.end() ? nullptr : &slot->probe;
}

Error ServiceProbes::apply(Group &group, const Slot &slot, Probe::Step step, const Error &thrown)
{
    if (step.poll)
        group.add(Do::Poll{m_run, slot.kind});
    m_inGrace = m_inGrace && health().readiness.health == Health::Unhealthy;
    if (slot.kind != ProbeKind::Status || !step.hasResult)
        return {};
    if (m_failsWhenHung && slot.probe.isOverdue() && step.counts
        && ++m_unansweredInARow >= UnansweredProbesOfAHang) {
        return {Error::Kind::Unhealthy, u"hung"_s, Error(slot.probe.result()->message)};
    }
    if (m_threshold == 0 || m_inGrace || (slot.probe.isOverdue() && !m_timeoutsCount))
        return {};

    const CheckResult result = *slot.probe.result();
    if (result.health != Health::Unhealthy)
        m_unhealthyInARow = 0;
    else if (step.counts && thrown)
        return {Error::Kind::Unhealthy, u"unhealthy"_s, thrown};
    else if (step.counts && ++m_unhealthyInARow >= m_threshold)
        return {Error::Kind::Unhealthy, u"unhealthy"_s, Error(result.message)};
    return {};
}

} // namespace Steward::Private
