#pragma once

#include "machine/group.h"

namespace Steward::Private {

inline constexpr Ticket NoTicket = std::numeric_limits<Ticket>::max();

// When to call one probe or check, and what it last said.
class Probe
{
public:
    struct Step
    {
        bool poll = false; // call it now
        bool timedOut = false; // the call in flight has just run out of time
        bool hasResult = false; // result() is new
        bool counts = false; // that result counts toward a threshold
    };

    // A probe that gates readiness is polled more often until it first passes. A late answer is
    // followed by a fresh poll, but twice in a row only for one that costs nothing.
    struct Role
    {
        bool gatesReadiness = false;
        bool costsNothing = false;
    };

    Probe(Duration interval, Duration timeout, Role role);

    Step begin(const Group &group);
    bool isOutOfTime(const Group &group) const { return group.now.awake >= m_answerBy; }
    // If it is out of time, `ahead` is what it has been waiting behind, where that is known.
    Step tick(const Group &group, const std::optional<Occupation> &ahead = {});
    Step answer(const Group &group, const CheckResult &result);
    Step refresh(const Group &group);
    Step pollExtra(const Group &group);
    // The service has shown a sign of life, so the call in flight gets its whole timeout again.
    void extend(const Group &group);
    // No more polls. An answer that is still to come is discarded.
    void halt();
    // After halt(): one more, only to see whether it is answered in time. If it `repeats`, one in
    // each interval, until the next halt().
    Step pollForSignOfLife(const Group &group, bool repeats);

    std::optional<CheckResult> result() const;
    bool isInFlight() const { return m_inFlight; }
    bool isAwaited() const { return m_inFlight && !m_overdue && !m_isBusy && m_isDue; }
    bool isOverdue() const { return m_overdue; }
    // From a timeout until an answer that comes in time.
    bool hasTimedOut() const { return m_timedOut; }
    Ticket owedTicket() const { return m_owedTicket; }
    Deadlines deadlines() const;

private:
    Step poll(const Group &group, bool counts);
    bool waitBehind(const Occupation &ahead, const Now &now);
    void reportOverdue(Step &step, bool counts);

    Duration m_interval;
    Duration m_timeout;
    std::optional<CheckResult> m_answer; // the latest that came in time
    QString m_delay; // what it has waited behind, while it is busy or has timed out
    Instant m_answerBy = Never;
    Instant m_nextPoll = Never;
    Instant m_nextExtraPoll = Never;
    Ticket m_owedTicket = NoTicket; // the oldest refresh that waits for this probe
    Ticket m_ticketAtPoll = 0;
    bool m_eager;
    bool m_costsNothing;
    bool m_halted = false;
    bool m_inFlight = false;
    bool m_overdue = false;
    bool m_timedOut = false; // since the latest answer
    bool m_isBusy = false; // its time has been extended, as it has waited behind work
    bool m_isBehindWork = false; // at the latest look
    bool m_isRepeat = false; // the poll in flight follows a late answer
    bool m_isDue = false; // it is more than that, so a manual clock waits for it
    bool m_counts = false;
    bool m_pollAgain = false;
};

} // namespace Steward::Private
