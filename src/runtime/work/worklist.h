#pragma once

#include "machine/work.h"
#include "runtime/run/run.h"

#include <Steward/detail/work.h>

#include <deque>
#include <list>

namespace Steward::Private {

// One piece of work that a service has accepted. Times are awake times.
struct WorkEntry
{
    Instant deadline(Instant earlierFinish) const;
    Callback callback() const;

    std::shared_ptr<Detail::Work> work;
    Instant since;
    std::weak_ptr<const Run> caller{};
    quint64 number = 0;
    Instant earlierFinish{}; // once it has begun: when earlier work last finished
    bool isOverdue = false;
    bool callerWasEnding = false;
};

// A service's work from when it is accepted until it has finished. It has no lock, and calls none
// of users' code: what it removes, it hands back.
class WorkList
{
public:
    using Suspended = std::list<WorkEntry>::iterator;
    using Works = std::vector<std::shared_ptr<Detail::Work>>;

    struct Swept
    {
        Works expired; // they never ran
        Works ofEndingCallers; // nor did these
        Works cancelled;
        Works overdue; // they have begun, and go on
    };

    void add(WorkEntry entry);
    bool hasWaitingUpTo(quint64 number) const;

    // The oldest, which is the current one until it finishes or is suspended.
    const WorkEntry &beginNext();
    bool hasCurrent() const { return m_current.has_value(); }
    void finishCurrent(Instant now);
    Suspended suspendCurrent();
    Suspended addSuspended(WorkEntry entry);
    void finish(Suspended entry, Instant now);

    // Work with a higher number than that waits for another run.
    Swept sweep(Instant now, quint64 executesUpTo);
    Works takeWaiting(bool (*which)(const Detail::Work &));
    Works begun() const;
    // The nearest timeout.
    Instant nextDeadline() const { return m_nextDeadline; }
    bool hasWaitingCalls() const { return !m_calls.empty(); }

    // How many have left, of the calls or of the rest. Safe on any thread.
    qint64 departures(bool ofCalls) const { return m_departures[ofCalls]; }
    void fill(WorkReport &report, quint64 executesUpTo) const;

private:
    const std::deque<WorkEntry> &lineOfNext() const;
    void depart(const Detail::Work &work);
    void noteFinish(const WorkEntry &entry, Instant now);
    void checkBegun(WorkEntry &entry, Instant earlierFinish, Instant now, Works &overdue);

    // Apart, so that a sweep passes no posts. The numbers give the order.
    std::deque<WorkEntry> m_calls;
    std::deque<WorkEntry> m_posts;
    std::optional<WorkEntry> m_current;
    std::list<WorkEntry> m_suspended;
    qsizetype m_waitingSettings = 0;
    qsizetype m_overdueCount = 0;
    Instant m_lastFinish{};
    Instant m_nextDeadline = Never; // as of the last sweep
    std::array<std::atomic<qint64>, 2> m_departures{};
};

} // namespace Steward::Private
