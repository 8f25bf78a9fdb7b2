#pragma once

#include "logbook/entries/backlog.h"

#include <Steward/healthreport.h>

namespace Steward::Private {

// Makes the Stopped entry, which is clean only if the end was. The Outcome cannot tell that: the
// services of a frozen application stop as tidily as any.
//
// Until the controller's thread has taken the stop up, the entry says that it has not, as the
// process may be killed at any moment. It is then put right.
class Ending
{
public:
    explicit Ending(Backlog &backlog) : m_backlog(backlog) { }

    // The latest before the stop counts.
    void noteLiveness(const HealthReport &liveness);
    void noteStopping(SteadyTime time);
    void noteOutcome(const Outcome &outcome, const QDateTime &time);
    // The controller's thread was at work then.
    void noteSignOfLife(SteadyTime time);

    // Whether the entry has been made, and may still be put right.
    bool isProvisional() const { return m_provisional != nullptr; }

private:
    bool isTakenUp() const;
    Draft draftAt(const QDateTime &time) const;

    Backlog &m_backlog;
    QString m_livenessFault;
    std::optional<SteadyTime> m_stoppingSince;
    SteadyTime m_signOfLife = SteadyTime::min();
    Outcome m_outcome;
    std::shared_ptr<Draft> m_provisional;
};

} // namespace Steward::Private
