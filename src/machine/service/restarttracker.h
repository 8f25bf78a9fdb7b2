#pragma once

#include "machine/group.h"

namespace Steward::Private {

// The wait before the given consecutive restart, counted from 1. `chance` is from 0 to 1.
Duration backoff(const RestartPolicy &policy, int restart, double chance);

// Applies a service's RestartPolicy: it counts restarts, and times the backoff and the reset of the
// count. Its times are on the schedule.
class RestartTracker
{
public:
    enum class Verdict { Retry, Exhausted, NoRetry };

    // For Retry, this counts the restart and picks its wait.
    Verdict judge(Group &group, const RestartPolicy &policy, const Error &failure, bool ranNothing);
    // One that was asked for. It is not counted again if another was on its way.
    void countRestart() { ++m_total; }
    void resetCount() { m_count = 0; }

    int count() const { return m_count; }
    qint64 total() const { return m_total; }
    Duration wait() const { return m_wait; }

    void beginBackoff(const Now &now) { m_retryAt = after(now.schedule, m_wait); }
    void endBackoff() { m_retryAt = Never; }
    bool isRetryDue(const Now &now) const { return now.schedule >= m_retryAt; }

    // The count is reset once a run has been well for resetInterval.
    void noteWell(const Now &now, const RestartPolicy &policy);
    void noteUnwell() { m_resetAt = Never; }
    void resetIfDue(const Now &now);

    Instant next() const { return std::min(m_retryAt, m_resetAt); }

private:
    Duration m_wait{};
    Instant m_retryAt = Never;
    Instant m_resetAt = Never;
    qint64 m_total = 0;
    int m_count = 0; // in a row
};

} // namespace Steward::Private
