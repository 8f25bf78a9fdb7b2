#include "machine/stopsequence.h"

namespace Steward::Private {

namespace {
// On a busy machine it can take this long just to wake a thread and hear back from it.
constexpr Duration ShortestTurn{2};
} // namespace

StopSequence::StopSequence(std::set<ServiceId> services, StopBudget budget)
    : m_budget(budget),
      m_waiting(std::move(services))
{
}

std::optional<ServiceId> StopSequence::endLateTurn(Instant now)
{
    if (now < turnEndsAt())
        return std::nullopt;
    const ServiceId late = *m_awaited.begin();
    m_awaited.clear();
    // Nobody is blamed for the length of a turn that thousands had to share.
    return m_turnIsShared ? std::nullopt : std::optional(late);
}

std::optional<StopSequence::Turn> StopSequence::beginTurn(Instant now)
{
    if (!m_awaited.empty() || m_waiting.empty())
        return std::nullopt;

    const auto turnsLeft = Instant::rep(m_waiting.size());
    Turn turn{{}, m_budget.deadline};
    for (std::size_t size = sizeOfTurn(now); size > 0; --size) {
        turn.services.push_back(*m_waiting.rbegin());
        m_awaited.insert(m_awaited.begin(), m_waiting.extract(std::prev(m_waiting.end())));
    }
    m_turnIsShared = turn.services.size() > 1;
    m_turnEndsAt = Never;
    if (m_waiting.empty())
        return turn;

    turn.stopBy = m_turnEndsAt =
        m_turnIsShared ? m_budget.shareEnd(now, 2) : m_budget.turnEnd(now, turnsLeft);
    return turn;
}

// To miss its stop is worse for a service than to stop out of order.
std::size_t StopSequence::sizeOfTurn(Instant now) const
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
