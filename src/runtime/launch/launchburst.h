#pragma once

#include "runtime/threads/afterunlock.h"

namespace Steward::Private {

// Saves up the wake-ups for runs that are launched in a burst, as when thousands of children are
// attached to shared threads. To wake a thread for each would cost more than all the rest.
class LaunchBurst
{
public:
    // Posts the launch. In a burst, its thread is woken by a later flush().
    void post(const std::shared_ptr<Mailbox> &mailbox, Closure job, Instant now,
              AfterUnlock &afterUnlock);
    void flush(AfterUnlock &afterUnlock);
    Instant flushAt() const { return m_flushAt; }

private:
    std::vector<std::pair<std::shared_ptr<Mailbox>, Mailbox::Reach>> m_owed;
    Instant m_flushAt = Never;
    Instant m_lastLaunch{};
    int m_inARow = 0;
};

} // namespace Steward::Private
