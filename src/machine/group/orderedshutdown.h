#pragma once

#include "machine/group/shutdownplan.h"

#include <set>

namespace Steward::Private {

// A Controller's: one turn at a time, the latest added first. Services share a turn only if there
// is no time to take them one by one.
class OrderedShutdown final : public ShutdownPlan
{
public:
    OrderedShutdown(std::set<ServiceId> runs, StopBudget budget);

    void note(const ServiceMachine &service) override;
    std::optional<ServiceId> endLateTurn(Instant now) override;
    std::vector<Turn> beginTurns(Instant now, const ServiceSet &services) override;
    Instant nextDeadline() const override { return m_awaited.empty() ? Never : m_turnEndsAt; }

private:
    std::size_t sizeOfTurn(Instant now) const;

    const StopBudget m_budget;
    std::set<ServiceId> m_waiting;
    std::set<ServiceId> m_awaited; // those of the current turn
    Instant m_turnEndsAt = Never;
    bool m_turnIsShared = false;
};

} // namespace Steward::Private
