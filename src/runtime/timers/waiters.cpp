#include "runtime/timers/waiters.h"

namespace Steward::Private {

Waiters::Place Waiters::add(Waiter &waiter)
{
    return {m_byOwner.emplace(waiter.owner.service, &waiter),
            m_byAwaited.emplace(waiter.awaited, &waiter)};
}

void Waiters::remove(const Place &place)
{
    m_byOwner.erase(place.first);
    m_byAwaited.erase(place.second);
}

void Waiters::wakeSleepers(Instant upTo) const
{
    for (const auto &[id, waiter] : m_byOwner) {
        if (waiter->until <= upTo)
            waiter->woken.notify_one();
    }
}

void Waiters::wakeAll() const
{
    wakeSleepers(Never);
}

Instant Waiters::nextSleeperDue() const
{
    Instant due = Never;
    for (const auto &[id, waiter] : m_byOwner)
        due = std::min(due, waiter->until);
    return due;
}

bool Waiters::any(const std::function<bool(const Waiter &)> &condition) const
{
    return std::ranges::any_of(m_byOwner,
                               [&](const auto &entry) { return condition(*entry.second); });
}

// Under the lock, because a waiter lives on its thread's stack and may go as soon as that is free.
void Waiters::wake(const Index &index, ServiceId id)
{
    for (auto [entry, end] = index.equal_range(id); entry != end; ++entry)
        entry->second->woken.notify_one();
}

} // namespace Steward::Private
