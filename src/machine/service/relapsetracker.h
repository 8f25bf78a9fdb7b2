#pragma once

#include "machine/group.h"

#include <map>

namespace Steward::Private {

// What keeps a service from counting as recovered, though its new run has started: it fails again
// and again, or a function that it gave to every() has not worked since it failed.
class RelapseTracker
{
public:
    // Of a run that had started cleanly.
    void noteFailure(const Now &now, const Error &error, int flappingThreshold);
    void forgetFailures();

    void repeatFailed(RepeatKey key, const Error &error);
    // Only a function that the current run has too can be waited for.
    void repeatIsSet(RepeatKey key);
    void repeatSucceeded(RepeatKey key) { m_failedRepeats.erase(key); }
    void runEnded();
    bool hasFailedRepeats() const { return !m_failedRepeats.empty(); }
    bool awaitsRepeat() const { return awaitedRepeat() != nullptr; }

    // Degraded, or Ok.
    CheckResult health() const;
    // On the schedule.
    Instant next() const { return m_flapsUntil; }
    void tick(const Now &now);

private:
    struct FailedRepeat
    {
        Error error;
        bool isSet = false;
    };

    const FailedRepeat *awaitedRepeat() const;

    QList<Instant> m_failures; // within an hour of the latest, oldest first
    Error m_latest;
    Instant m_flapsUntil = Never;
    std::map<RepeatKey, FailedRepeat> m_failedRepeats;
};

} // namespace Steward::Private
