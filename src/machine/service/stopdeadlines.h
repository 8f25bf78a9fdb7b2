#pragma once

#include "machine/group.h"

namespace Steward::Private {

// The time that a cancelled run has. Outside a shutdown that is its stop timeout, after which it is
// written off. In one it is a turn, after which it is overtaken. All times are awake times.
class StopDeadlines
{
public:
    // Returns when it ends.
    Instant beginTimeout(const Group &group, const ServiceSpec &spec);
    // While `stop` waits for work, its usual time has not begun. Returns when that ends at the
    // latest.
    Instant putOffTimeout(const ServiceSpec &spec);
    Instant timedFrom() const { return m_timedFrom; }
    bool hasTimeout() const { return m_timedFrom != Never; }
    // A shutdown's own deadlines take over.
    void dropTimeout() { m_timedFrom = m_timesOutAt = Never; }
    void takeTurn(const Group &group, const ServiceSpec &spec, Instant stopBy, Instant overtakeAt);
    // For a run that cannot wait for its turn.
    void jumpQueue(const Group &group, const ServiceSpec &spec);
    bool hasTurn() const { return m_turnEndsAt.has_value(); }

    bool hasTimedOut(const Group &group) const { return group.now.awake >= m_timesOutAt; }
    bool hasOverrunTurn(const Group &group) const { return group.now.awake >= overtakeAt(); }
    Instant next() const { return std::min(m_timesOutAt, overtakeAt()); }

    // It is stuck, and its service has moved on without it.
    void writeOff();
    bool isWrittenOff() const { return m_isWrittenOff; }
    // The next turn does not wait for it. Returns whether that is news.
    bool overtake() { return !std::exchange(m_isOvertaken, true); }
    bool isOvertaken() const { return m_isOvertaken; }

    // The deadline for a `stop` that begins now.
    Instant forStop(const Group &group, const ServiceSpec &spec) const;
    // As Context::stopDeadline() and finalDeadline().
    Instant endBy(const Group &group) const;
    Instant finalDeadline(const Group &group) const;
    // Until when work that was accepted at that time may keep `stop` waiting.
    Instant lastMomentForWork(const Group &group, const ServiceSpec &spec, Instant since) const;

private:
    Instant overtakeAt() const { return m_isOvertaken ? Never : m_overtakeAt; }

    Instant m_timedFrom = Never;
    Instant m_timesOutAt = Never;
    std::optional<Instant> m_turnEndsAt;
    Instant m_overrunsAt = Never; // its own stopTimeout, from the start of its turn
    Instant m_overtakeAt = Never; // that, or sooner if a dependency in a Supervisor waits for it
    bool m_isWrittenOff = false;
    bool m_isOvertaken = false;
};

} // namespace Steward::Private
