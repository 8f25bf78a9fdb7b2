#include "machine/group/orderedshutdown.h"

namespace Steward::Private {

namespace {
// On a busy machine it can take this long just to wake a thread and hear back from it.
constexpr Duration ShortestTurn{2};
} // namespace

OrderedShutdown::OrderedShutdown(std::set<ServiceId> runs, StopBudget budget)
    : m_budget(budget),
      m_waiting(std::move(runs))
{
}

void OrderedShutdown::note(const ServiceMachine &service)
{
    if (!service.hasRun())
        m_waiting.erase(service.id());
    if (!service.holdsItsTurn())
        m_awaited.erase(service.id());
}

std::optional<ServiceId> OrderedShutdown::endLateTurn(Instant now)
{
    if (now < nextDeadline())
        return std::nullopt;
    const ServiceId late = *m_awaited.begin();
    m_awaited.clear();
    // Nobody is blamed for the length of a turn that thousands had to share.
    return m_turnIsShared ? std::nullopt : std::optional(late);
}

std::vector<ShutdownPlan::Turn> OrderedShutdown::beginTurns(Instant now, const ServiceSet &services)
{
    if (!m_awaited.empty() || m_waiting.empty())
        return {};

    const std::size_t size = sizeOfTurn(now);
    m_turnIsShared = size > 1;
    m_turnEndsAt = Never;
    if (size < m_waiting.size()) {
        const auto shares = Instant::rep(m_waiting.size());
        if (m_turnIsShared)
            m_turnEndsAt = m_budget.shareEnd(now, 2);
        else if (services[*m_waiting.rbegin()].seemsHung())
            m_turnEndsAt = m_budget.shareEnd(now, shares);
        else
            m_turnEndsAt = m_budget.turnEnd(now, shares);
    }

    std::vector<Turn> turns;
    while (turns.size() < size) {
        turns.push_back({*m_waiting.rbegin(), std::min(m_turnEndsAt, m_budget.deadline)});
        m_awaited.insert(m_awaited.begin(), m_waiting.extract(std::prev(m_waiting.end())));
    }
    return turns;
}

// To miss its stop is worse for a service than to stop out of order.
std::size_t OrderedShutdown::sizeOfTurn(Instant now) const
{
    if (now >= m_budget.lastCall())
        return m_waiting.size();
    const auto turnsThatFit = std::size_t((m_budget.deadline - now) / ShortestTurn);
    if (now < m_budget.part(1, 2) || m_waiting.size() <= turnsThatFit)
        return 1;
    // The earliest added, which others are likeliest to need, keep half of the time for their
    // turns.
    return m_waiting.size() - turnsThatFit / 2;
}

} // namespace Steward::Private
