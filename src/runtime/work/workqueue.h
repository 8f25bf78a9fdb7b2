#pragma once

#include "runtime/threads/timeslice.h"
#include "runtime/work/refusallog.h"
#include "runtime/work/workhost.h"
#include "runtime/work/worklist.h"

namespace Steward::Private {

// The one queue behind a service's calls, posts and tasks with a time limit. It outlasts the runs,
// and follows the machine's WorkOrder.
//
// While that order is quiet, work passes without the engine's lock. Callers add to an inbox, which
// the service's thread takes over a batch at a time, so the two seldom meet. Otherwise each change
// is made in a Transaction, and reported. The order of locks is: engine, list, inbox.
class WorkQueue : public std::enable_shared_from_this<WorkQueue>
{
public:
    struct Next
    {
        std::shared_ptr<Detail::Work> work{};
        Callback callback{};
        std::optional<Detail::WorkTicket> ticket{}; // if it is to be offered to a child process
    };

    WorkQueue(WorkHost &host, QString name);

    const QString &name() const { return m_name; }
    std::shared_ptr<WorkHost> host() const { return m_host.lock(); }
    bool hasLostItsEngine() const { return m_host.expired(); }

    // With no lock held. Takes the work, or gives Unavailable. Without `mayWait`, only a Running
    // service takes it. `forRun` is the run to which it is addressed, if any.
    Error submit(std::shared_ptr<Detail::Work> &work, bool mayWait, const Run *forRun = nullptr);
    void receiverIsBehind();

    // On the run's thread, with no lock held.
    // Finishes the current work, if any. Then begins or offers the next, or gives none. Past the
    // slice it has itself called again from the event loop instead.
    Next next(const Run &run, TimeSlice *slice, bool mayOffer);
    WorkList::Suspended suspendCurrent();
    // For a task that begins at once. Nothing if the queue is full.
    std::optional<WorkList::Suspended> addSuspended(std::shared_ptr<Detail::Work> work);
    void finish(WorkList::Suspended work, bool isCutShort);
    TimeSlice::Pause &pause() { return m_pause; }

    // The same, for a run whose Worker is in a child process. They are as in WorkList.
    void offerThrough(std::shared_ptr<Detail::TicketGate> gate);
    void recallOffers();
    bool isOfferOpen(Detail::WorkTicket ticket);
    std::shared_ptr<Detail::Work> begunOffer(Detail::WorkTicket ticket);
    std::shared_ptr<Detail::Work> finishOffer(Detail::WorkTicket ticket, bool isCutShort);
    WorkList::Works endOffers();

    // Under the engine's lock.
    void join(Transaction &transaction, ServiceId id);
    void follow(Transaction &transaction, const WorkOrder &order, std::shared_ptr<Run> run);
    void dropWaiting(Transaction &transaction);
    // Its service has gone, or its group has stopped.
    void close(Transaction &transaction);
    void sweep(Transaction &transaction);
    void report(Transaction &transaction);

private:
    Instant awakeNow() const { return realNow() - m_pauses->length(); }
    template <class Change>
    auto change(const Change &apply);
    Error submitInTransaction(WorkEntry &entry, bool mayWait, const Run *forRun);
    void keepTimeOn(const std::shared_ptr<RunHost> &starter, Instant due);
    void giveUp(Transaction &transaction, WorkList::Works works, const Error &why,
                bool isLogged = false);
    void oweReport(Transaction &transaction);

    // Under the inbox's lock.
    Error refusalOf(const Detail::Work &work, bool mayWait, const Run *forRun,
                    bool isAboutToStart) const;
    bool isFull(bool ofCalls, int roomToKeep = 0);
    // Gives the run to wake, if any.
    std::shared_ptr<Run> accept(WorkEntry &&entry);
    void sweepBy(Transaction &transaction, Instant due);
    // Under both of the queue's locks.
    void collect();
    void wakeRun(Transaction &transaction);

    Closure jobFor(const std::shared_ptr<Run> &run);

    const std::weak_ptr<WorkHost> m_host;
    const std::shared_ptr<const KnownPauses> m_pauses;
    const QString m_name;
    RefusalLog m_refusalLog;
    TimeSlice::Pause m_pause; // the service's thread

    // Guarded by the engine's lock.
    ServiceId m_id = 0; // until it has joined the machine
    bool m_owesReport = false;
    Instant m_timeKeptUntil{}; // by the engine that is about to start this one

    // Changed under all three locks, so any of them is enough to read.
    WorkOrder m_order;
    std::shared_ptr<Run> m_run; // while it executes
    quint64 m_executesUpTo = 0;

    alignas(64) std::mutex m_listMutex; // guards the members down to m_wasFull
    WorkList m_list;
    std::vector<WorkEntry> m_batch; // kept for its capacity
    WorkReport m_unreported;
    bool m_wasFull = false; // so the next finish is news

    alignas(64) std::mutex m_inboxMutex; // guards everything below
    std::vector<WorkEntry> m_inbox;
    std::array<qint64, 2> m_arrivals{}; // of the rest, and of calls
    std::array<qint64, 2> m_knownDepartures{};
    Instant m_sweepAt = Never;
    bool m_isWoken = false; // a job is on its way to the run's thread, or at work there
};

} // namespace Steward::Private
