#pragma once

#include "machine/time.h"

#include <utility>

namespace Steward::Private {

// Accounts for the calls that a service has accepted, so that none is lost in silence.
class WorkLedger
{
public:
    void setWaiting(qsizetype count) { m_waiting = count; }
    // A call has timed out while the service was ending with no run to follow.
    void countExpired() { ++m_expired; }
    void beginRun() { m_expired = 0; }

    bool hasOpenCalls() const { return m_waiting + m_expired > 0; }
    // No run will take them. Gives how many they were.
    qsizetype dropOpenCalls() { return std::exchange(m_waiting, 0) + std::exchange(m_expired, 0); }

    // A run that loses calls shows that for a while, on the schedule.
    void noteOverload(const Now &now)
    {
        m_overloadedUntil = after(now.schedule, std::chrono::seconds(10));
    }
    void endOverload() { m_overloadedUntil = Never; }
    bool isOverloaded() const { return m_overloadedUntil != Never; }
    Instant overloadedUntil() const { return m_overloadedUntil; }

private:
    qsizetype m_waiting = 0;
    qsizetype m_expired = 0;
    Instant m_overloadedUntil = Never;
};

} // namespace Steward::Private
