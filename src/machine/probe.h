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

    // A probe that gates readiness is polled more often until it first passes.
    Probe(Duration interval, Duration timeout, bool gatesReadiness);

    Step begin(const Group &group);
    Step tick(const Group &group);
    Step answer(const Group &group, const CheckResult &result);
    Step refresh(const Group &group);
    Step pollExtra(const Group &group);
    // The service has shown a sign of life, so the call in flight gets its whole timeout again.
    void extend(const Group &group);
    // No more polls. An answer that is still to come is discarded.
    void halt();

    std::optional<CheckResult> result() const;
    bool isInFlight() const { return m_inFlight; }
    bool isAwaited() const { return m_inFlight && !m_overdue; }
    bool isOverdue() const { return m_overdue; }
    Ticket owedTicket() const { return m_owedTicket; }
    Deadlines deadlines() const;

private:
    Step poll(const Group &group, bool counts);
    void reportOverdue(Step &step, bool counts);

    Duration m_interval;
    Duration m_timeout;
    std::optional<CheckResult> m_answer; // the latest that came in time
    Instant m_answerBy = Never;
    Instant m_nextPoll = Never;
    Instant m_nextExtraPoll = Never;
    Ticket m_owedTicket = NoTicket; // the oldest refresh that waits for this probe
    Ticket m_ticketAtPoll = 0;
    bool m_eager;
    bool m_halted = false;
    bool m_inFlight = false;
    bool m_overdue = false;
    bool m_timedOut = false; // since the latest answer
    bool m_counts = false;
    bool m_pollAgain = false;
};

} // namespace Steward::Private
