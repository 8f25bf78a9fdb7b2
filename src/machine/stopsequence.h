#pragma once

#include "machine/effect.h"
#include "machine/stopbudget.h"

#include <set>
#include <vector>

namespace Steward::Private {

// Gives a set of services their turns to stop, the latest added first, so that each has had its
// turn well before one deadline. It only keeps the order and the times; its owner stops them.
class StopSequence
{
public:
    struct Turn
    {
        std::vector<ServiceId> services; // one, unless there is no time to take them one by one
        Instant stopBy;
    };

    StopSequence(std::set<ServiceId> services, StopBudget budget);

    // The service has nothing to stop, and needs no turn.
    void skip(ServiceId id) { m_waiting.erase(id); }
    // The current turn need not wait for this service any longer.
    void release(ServiceId id) { m_awaited.erase(id); }

    // Ends the current turn if its time is up. Gives the service that is overtaken by that, if any.
    std::optional<ServiceId> endLateTurn(Instant now);
    // Begins the next turn, if there is one and the current one is over.
    std::optional<Turn> beginTurn(Instant now);
    // When endLateTurn() has to be called.
    Instant turnEndsAt() const { return m_awaited.empty() ? Never : m_turnEndsAt; }

private:
    std::size_t sizeOfTurn(Instant now) const;

    StopBudget m_budget;
    std::set<ServiceId> m_waiting;
    std::set<ServiceId> m_awaited; // those of the current turn
    Instant m_turnEndsAt = Never;
    bool m_turnIsShared = false;
};

} // namespace Steward::Private
