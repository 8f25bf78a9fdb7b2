#pragma once

#include "logbook/entries/ending.h"
#include "logbook/entries/entryfolder.h"

#include <Steward/newsfeed.h>

namespace Steward::Private {

// Turns a controller's news into entries, and keeps the recorded spans. It has no thread, clock or
// file.
class Chronicle
{
public:
    // While it is running, the longest time between two calls of noteTime().
    static constexpr Duration LongestQuiet = std::chrono::minutes(1);
    static QString tooMuchAtOnce();

    explicit Chronicle(Backlog &backlog) : m_backlog(backlog) { }

    // Opens the first span, unless news has done that.
    void start(const Moment &moment);
    void note(const News &news);
    // If the wall clock has jumped or the process has not run, the span ends at the moment before
    // this one, and a new one begins.
    void noteTime(const Moment &moment);
    // The controller's thread was at work then.
    void noteSignOfLife(SteadyTime time) { m_ending.noteSignOfLife(time); }

    // Closes the span. Until resume(), it records failures alone, and keeps track of how things
    // stand.
    void interrupt(const Moment &moment, const QString &why);
    // Returns whether it was interrupted.
    bool resume(const Moment &moment);
    // For a file that has none of the earlier entries.
    void beginAfresh();
    // The logbook is going, while the controller may run on.
    void close(const Moment &moment);

    // Whether an end of the process would now be unclean.
    bool isRunning() const { return m_phase == Phase::Recording || m_phase == Phase::Interrupted; }
    bool hasEnded() const { return m_phase == Phase::Ended; }
    bool mayReviseEnd() const { return m_ending.isProvisional(); }

private:
    enum class Phase { NotStarted, Recording, Interrupted, Ended };
    using Kind = LogbookEntry::Kind;

    void hear(const ServiceInfo &info, const News &news);
    void hear(const ServiceEvent &failure, const News &news);
    void hear(const News::Removal &removal, const News &news);
    void hear(const HealthEntry &check, const News &news);
    void hear(const News::Reports &reports, const News &news);
    void hear(ServiceGroup::State state, const News &news);
    void hear(const Outcome &outcome, const News &news);
    void hear(const News::Gap &, const News &news);
    void hear(const News::Hang &hang, const News &news);
    void hear(const News::Request &request, const News &news);

    void noteFailure(Draft draft, const News &news);
    void noteChange(Draft draft, const News &news);
    void openSpan(Kind kind, const Moment &moment);

    Backlog &m_backlog;
    Ending m_ending{m_backlog};
    std::map<QString, EntryFolder> m_folders;
    Phase m_phase = Phase::NotStarted;
    bool m_awaitsStart = false; // the controller was seen before its start
    bool m_isStopping = false;
    int m_removals = 0; // since the folders of removed services were last dropped
    std::optional<Moment> m_latestMoment;
};

} // namespace Steward::Private
