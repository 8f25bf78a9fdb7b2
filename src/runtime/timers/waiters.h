#pragma once

#include "machine/effect.h"

#include <algorithm>
#include <condition_variable>
#include <functional>
#include <map>

namespace Steward::Private {

class Machine;
class Mailbox;
class Run;

// A thread that is blocked in waitFor(), or in a sleep() on a manual clock.
struct Waiter
{
    RunId owner{};
    ServiceId awaited = 0; // for waitFor()
    Instant until = Never; // for sleep(), on the schedule
    std::function<bool(const Machine &)> isOver{}; // under the engine's lock
    const Mailbox *blocks = nullptr; // set if it is a service's thread
    const Run *helps = nullptr; // set if it is a helper, in a callback of that run
    std::condition_variable woken{};
};

// An engine's waiters, indexed so that a change wakes only those that it concerns.
class Waiters
{
public:
    using Index = std::multimap<ServiceId, Waiter *>;
    using Place = std::pair<Index::iterator, Index::iterator>;

    Place add(Waiter &waiter);
    void remove(const Place &place);

    void wakeOwnedBy(ServiceId id) const { wake(m_byOwner, id); }
    void wakeAwaiting(ServiceId id) const { wake(m_byAwaited, id); }
    void wakeSleepers(Instant upTo) const;
    void wakeAll() const;

    Instant nextSleeperDue() const;
    bool any(const std::function<bool(const Waiter &)> &condition) const;

private:
    static void wake(const Index &index, ServiceId id);

    Index m_byOwner;
    Index m_byAwaited;
};

} // namespace Steward::Private
