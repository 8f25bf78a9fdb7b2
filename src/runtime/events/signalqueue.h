#pragma once

#include "machine/effect.h"
#include "runtime/threads/mailbox.h"
#include "runtime/threads/timeslice.h"

#include <QVarLengthArray>

#include <list>
#include <unordered_map>

namespace Steward::Private {

using Notice = std::variant<Tell::Added, Tell::Changed, Tell::Failed, Tell::Removed,
                            Tell::StateChanged, Tell::HealthChanged, Tell::Stopped>;

// The queue of signals that a Controller or Supervisor, the owner, has yet to emit on its thread.
// If that thread falls behind, newer notices replace older ones, so that memory stays bounded. Only
// final failures are kept without limit.
class SignalQueue : public std::enable_shared_from_this<SignalQueue>
{
public:
    using Listener = std::function<void(const Notice &)>;
    // Delivers what the services had sent to this thread by then. False if `sliceEnd` came first.
    using Backlog = std::function<bool(Instant upTo, Instant sliceEnd)>;

    // Whether the end of a run waits to be told, in any queue.
    static bool isAnyEndWaiting();

    // Once `mostRemovals` removals are waiting, a child that is removed before its addition was
    // emitted is left out altogether. If markSeen() covers that child, its removal is still
    // emitted.
    explicit SignalQueue(qsizetype mostRemovals) : m_mostRemovals(mostRemovals) { }

    // On the owner's thread. From then on its event loop delivers the notices, a few milliseconds'
    // worth at a time, so that timers, input and painting go on however many are waiting.
    // The end of a run is told after the backlog that it has left.
    void open(QObject *owner, Listener listener, Backlog backlog);
    void close();

    // These three do nothing on any thread but the owner's.
    // Delivers until the queue is empty.
    void deliverAll();
    // Delivers only as many as are waiting now, so that it returns even during a crash loop.
    // Returns false if there were none.
    bool deliverWaiting();
    // False if `sliceEnd` came first.
    bool deliverBefore(Instant toldAt, Instant sliceEnd);

    // On any thread. Records that a caller has listed the services up to this one, and so has to
    // hear of their removal.
    void markSeen(ServiceId upTo);

    // On any thread. If add() returns true, call wake() once no lock is held.
    [[nodiscard]] bool add(Notice notice, Instant now);
    void wake();

private:
    struct Entry
    {
        Entry(Notice &&notice, Instant toldAt);
        ~Entry();
        Q_DISABLE_COPY_MOVE(Entry)

        Notice notice;
        const Instant toldAt;
        const bool isAnEnd;
    };
    using Queue = std::list<Entry>;
    // Where one service's notices are in the queue, oldest first. A life without failures, from
    // Added to Stopped, fits with no allocation.
    struct Places : QVarLengthArray<Queue::iterator, 5>
    {
        int changes = 0;
        int retries = 0;

        void count(const Notice &notice, int difference);
    };

    void addRemoval(ServiceId service, Notice &&removal, Instant now);
    void makeRoom(Places &waiting, const Notice &notice);
    bool deliver(std::size_t most, Instant sliceEnd = Never, Instant before = Never);
    std::size_t countDeliverable();
    void tell(Notice &notice);
    Notice take();
    bool isOwnersThread() const;

    const qsizetype m_mostRemovals;
    const std::shared_ptr<Mailbox> m_mailbox = std::make_shared<Mailbox>();
    // For the owner's thread.
    Listener m_listener;
    Backlog m_backlog;
    Instant m_backlogIsDeliveredUpTo{};
    TimeSlice::Pause m_pause;

    std::mutex m_mutex; // guards everything below
    const QObject *m_owner = nullptr; // until close()
    Queue m_queue;
    std::unordered_map<ServiceId, Places> m_byService; // without removals, which nothing replaces
    ServiceId m_seenUpTo = 0;
    qsizetype m_removals = 0; // how many are in the queue
    bool m_healthWaits = false; // a HealthChanged is in the queue
    bool m_woken = false; // a delivery is on its way to the owner's event loop
};

} // namespace Steward::Private
