#include "machine/group/concurrentshutdown.h"

namespace Steward::Private {

ConcurrentShutdown::ConcurrentShutdown(const std::vector<ServiceId> &runs, StopBudget budget,
                                       const DependencyGraph &graph)
    : m_budget(budget),
      m_graph(graph)
{
    for (const ServiceId id : runs) {
        std::set<ServiceId> &line = graph.hasDependantRuns(id) ? m_held : m_due;
        line.insert(line.end(), id);
    }
}

void ConcurrentShutdown::note(const ServiceMachine &service)
{
    const ServiceId id = service.id();
    if (!service.hasRun()) {
        m_held.erase(id);
        m_due.erase(id);
    } else if (m_held.contains(id) && !m_graph.hasDependantRuns(id)) {
        m_due.insert(m_held.extract(id));
    }
}

std::vector<ShutdownPlan::Turn> ConcurrentShutdown::beginTurns(Instant now,
                                                               const ServiceSet &services)
{
    if (now >= m_budget.lastCall())
        m_due.merge(m_held);
    std::vector<Turn> turns;
    for (const ServiceId id : std::exchange(m_due, {}))
        turns.push_back(turnOf(services[id], now));
    return turns;
}

// Only a child that a dependency waits for has less than the whole time.
ShutdownPlan::Turn ConcurrentShutdown::turnOf(const ServiceMachine &service, Instant now) const
{
    const ServiceId id = service.id();
    const auto isHeld = [this](ServiceId dependency) { return m_held.contains(dependency); };
    if (std::ranges::none_of(m_graph.dependenciesOf(id), isHeld))
        return {id, m_budget.deadline};
    const Instant turnEnd =
        service.seemsHung() ? m_budget.shareEnd(now, 2) : m_budget.turnEnd(now, 2);
    return {id, turnEnd, turnEnd};
}

} // namespace Steward::Private
