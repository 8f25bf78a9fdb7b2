#pragma once

#include "machine/healthviews.h"
#include "machine/probe.h"

namespace Steward::Private {

// The probes of one run, and the count of its Unhealthy statuses.
class ServiceProbes
{
public:
    // Each of these gives the failure that ends the run, if the threshold has been reached.
    Error tick(Group &group);
    Error answered(Group &group, ProbeKind kind, const CheckResult &result, const Error &thrown);

    void begin(Group &group, RunId run, const ServiceSpec &spec);
    void refresh(Group &group);
    void pollExtra(Group &group);
    void extend(const Group &group);
    void halt();
    void pollForSignOfLife(Group &group);

    // With a startTimeout, nothing counts toward the threshold until the run has been ready once,
    // or endGrace() is called.
    bool isInGrace() const { return m_inGrace; }
    void endGrace() { m_inGrace = false; }

    HealthViews health() const;
    bool isStatusUnhealthy() const;
    bool anyInFlight() const;
    bool anyAwaited() const;
    bool anyOverdue() const;
    Ticket owedTicket() const;
    Deadlines deadlines() const;

private:
    struct Slot
    {
        ProbeKind kind;
        Probe probe;
    };

    const Probe *find(ProbeKind kind) const;
    Error apply(Group &group, const Slot &slot, Probe::Step step, const Error &thrown = {});

    std::vector<Slot> m_slots;
    RunId m_run;
    int m_threshold = 0;
    int m_unhealthyInARow = 0;
    int m_unansweredInARow = 0;
    bool m_failsWhenHung = false;
    bool m_timeoutsCount = true;
    bool m_inGrace = false;
};

} // namespace Steward::Private
