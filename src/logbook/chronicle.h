#pragma once

#include "logbook/subject.h"

#include <Steward/newsfeed.h>

namespace Steward::Private {

// Turns a controller's news into entries, and keeps the recorded spans. It has no thread, clock or
// file.
class Chronicle
{
public:
    explicit Chronicle(Backlog &backlog) : m_backlog(backlog) { }

    void note(const News &news);
    // If the wall clock has jumped, the span ends on the old time and a new one begins.
    void noteTime(const Moment &moment);

    // Closes the span. Until resume(), it only keeps track of how things stand.
    void interrupt(const Moment &moment, const QString &why);
    void resume(const Moment &moment);
    // For a file that has none of the earlier entries.
    void beginAfresh();
    // The logbook is going, while the controller may run on.
    void close(const Moment &moment);

    // Whether an end of the process would now be unclean.
    bool isRunning() const { return m_phase == Phase::Recording || m_phase == Phase::Interrupted; }
    bool hasStarted() const { return m_hasStarted; }
    // Whether there has been a start, or a service's first failure, since the last call.
    bool takeUrgency() { return std::exchange(m_isUrgent, false); }
    bool hasEnded() const { return m_phase == Phase::Ended; }

private:
    enum class Phase { NotStarted, Recording, Interrupted, Ended };
    using Kind = LogbookEntry::Kind;

    void hear(const ServiceInfo &info, const News &news);
    void hear(const ServiceEvent &failure, const News &news);
    void hear(const News::Removal &removal, const News &news);
    void hear(const HealthEntry &check, const News &news);
    void hear(const News::Reports &, const News &) { }
    void hear(ServiceGroup::State state, const News &news);
    void hear(const Outcome &outcome, const News &news);
    void hear(const News::Gap &, const News &news);

    void noteChange(Draft draft, const News &news);
    void openSpan(Kind kind, const Moment &moment);

    Backlog &m_backlog;
    std::map<QString, Subject> m_subjects;
    Phase m_phase = Phase::NotStarted;
    bool m_awaitsStart = false; // the controller was seen before its start
    bool m_hasStarted = false;
    bool m_isUrgent = false;
    bool m_isStopping = false;
    bool m_isInGap = false;
    int m_removals = 0; // since removed subjects were last forgotten
    std::optional<Moment> m_latestMoment;
};

} // namespace Steward::Private
