#include "runtime/launch/launchburst.h"

#include <algorithm>

namespace Steward::Private {

namespace {
constexpr std::chrono::microseconds LongestGap{200};
constexpr int ShortestBurst = 32;
constexpr std::size_t MostMailboxes = 16;
constexpr Duration LongestDelay{2};
} // namespace

void LaunchBurst::post(const std::shared_ptr<Mailbox> &mailbox, Closure job, Instant now,
                       AfterUnlock &afterUnlock)
{
    const bool follows = now - std::exchange(m_lastLaunch, now) < LongestGap;
    m_inARow = follows ? std::min(m_inARow + 1, ShortestBurst) : 0;
    if (m_inARow < ShortestBurst || m_owed.size() >= MostMailboxes) {
        afterUnlock.post(mailbox, std::move(job));
        return;
    }
    const Mailbox::Reach reach = mailbox->push(std::move(job));
    const auto isSame = [&](const auto &owed) { return owed.first == mailbox; };
    if (const auto owed = std::ranges::find_if(m_owed, isSame); owed != m_owed.end())
        owed->second = reach;
    else
        m_owed.emplace_back(mailbox, reach);
    m_flushAt = std::min(m_flushAt, now + LongestDelay);
}

void LaunchBurst::flush(AfterUnlock &afterUnlock)
{
    for (const auto &[mailbox, reach] : std::exchange(m_owed, {}))
        afterUnlock.wake(mailbox, reach);
    m_flushAt = Never;
}

} // namespace Steward::Private
