#include "machine/stopsequence.h"

namespace Steward::Private {

namespace {
// On a busy machine it can take this long just to wake a thread and hear back from it.
constexpr Duration ShortestTurn{2};
} // namespace

StopSequence::StopSequence(std::set<ServiceId> services, Instant now, Instant deadline)
    : m_began(now),
      m_deadline(deadline),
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
    Turn turn{{}, m_deadline};
    for (std::size_t size = sizeOfTurn(now); size > 0; --size) {
        turn.services.push_back(*m_waiting.rbegin());
        m_awaited.insert(m_awaited.begin(), m_waiting.extract(std::prev(m_waiting.end())));
    }
    m_turnIsShared = turn.services.size() > 1;
    m_turnEndsAt = Never;
    if (m_waiting.empty())
        return turn;

    const Instant hurryFrom = partOfBudget(4, 5);
    const Instant shareEnds = now + (m_deadline - now) / (m_turnIsShared ? 2 : turnsLeft);
    turn.stopBy = m_turnEndsAt =
        now < hurryFrom && !m_turnIsShared ? hurryFrom : std::min(shareEnds, partOfBudget(19, 20));
    return turn;
}

Instant StopSequence::partOfBudget(int numerator, int denominator) const
{
    return m_deadline - (m_deadline - m_began) / denominator * (denominator - numerator);
}

// To miss its stop is worse for a service than to stop out of order.
std::size_t StopSequence::sizeOfTurn(Instant now) const
{
    if (now >= partOfBudget(19, 20))
        return m_waiting.size();
    const auto turnsThatFit = std::size_t((m_deadline - now) / ShortestTurn);
    if (now < partOfBudget(1, 2) || m_waiting.size() <= turnsThatFit)
        return 1;
    // The earliest added, which others are likeliest to need, keep half of the time for their
    // turns.
    return m_waiting.size() - turnsThatFit / 2;
}

} // namespace Steward::Private
