#pragma once

#include "machine/group/shutdownplan.h"

#include <set>

namespace Steward::Private {

// A Supervisor's: all at once, except that a dependency waits for its dependants.
class ConcurrentShutdown final : public ShutdownPlan
{
public:
    ConcurrentShutdown(const std::vector<ServiceId> &runs, StopBudget budget,
                       const DependencyGraph &graph);

    void note(const ServiceMachine &service) override;
    std::vector<Turn> beginTurns(Instant now, const ServiceSet &services) override;
    Instant nextDeadline() const override { return m_held.empty() ? Never : m_budget.lastCall(); }

private:
    Turn turnOf(const ServiceMachine &service, Instant now) const;

    const StopBudget m_budget;
    const DependencyGraph &m_graph;
    std::set<ServiceId> m_due;
    std::set<ServiceId> m_held; // by their dependants
};

} // namespace Steward::Private
