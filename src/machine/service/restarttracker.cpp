#include "machine/service/restarttracker.h"

namespace Steward::Private {

namespace {

// An attempt that runs nothing takes no time, so without a wait it would spin.
constexpr Duration WaitAfterEmptyAttempt{100};

} // namespace

Duration backoff(const RestartPolicy &policy, int restart, double chance)
{
    Duration wait = policy.initialBackoff;
    for (int n = 1; n < restart && wait > Duration::zero() && wait < policy.maxBackoff; ++n)
        wait = wait > policy.maxBackoff / 2 ? policy.maxBackoff : wait * 2;
    const double cut = double(wait.count()) * policy.jitter * chance;
    return cut >= double(wait.count()) ? Duration::zero() : wait - Duration(Duration::rep(cut));
}

RestartTracker::Verdict RestartTracker::judge(Group &group, const RestartPolicy &policy,
                                              const Error &failure, bool ranNothing)
{
    if (policy.maxRestarts == 0 || failure.is(Error::Kind::Permanent) || group.isShuttingDown())
        return Verdict::NoRetry;
    if (policy.maxRestarts != RestartPolicy::Unlimited && m_count >= policy.maxRestarts)
        return Verdict::Exhausted;

    m_count += int(m_count < std::numeric_limits<int>::max());
    ++m_total;
    m_wait = backoff(policy, m_count, std::generate_canonical<double, 16>(group.random));
    if (ranNothing && m_wait == Duration::zero())
        m_wait = WaitAfterEmptyAttempt;
    return Verdict::Retry;
}

void RestartTracker::noteWell(const Now &now, const RestartPolicy &policy)
{
    if (m_count > 0 && m_resetAt == Never)
        m_resetAt = after(now.schedule, policy.resetInterval);
}

void RestartTracker::resetIfDue(const Now &now)
{
    if (now.schedule < m_resetAt)
        return;
    m_resetAt = Never;
    resetCount();
}

} // namespace Steward::Private
