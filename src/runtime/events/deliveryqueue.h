#pragma once

#include "runtime/events/channel.h"
#include "runtime/threads/borrowedthread.h"
#include "runtime/threads/timeslice.h"

namespace Steward::Private {

// The results and signals that wait for the receivers of one thread, in the order of sending. One
// event wakes the thread for a whole batch, which it then delivers a time slice at a time.
class DeliveryQueue : public std::enable_shared_from_this<DeliveryQueue>
{
public:
    using Item = Detail::Parcel;

    // That thread must not end meanwhile.
    static std::shared_ptr<DeliveryQueue> of(QThread *thread);
    // These give null if it has none.
    static std::shared_ptr<DeliveryQueue> find(const QThread *thread);
    static std::shared_ptr<DeliveryQueue> ofThisThread();
    static void forgetThisThread();

    // On any thread. Takes the item, unless the queue's thread has ended.
    bool push(Item &item);

    // The rest are for the queue's own thread.
    bool hasAnyUpTo(Instant sentAt);
    // False if `sliceEnd` came first.
    bool deliverUpTo(Instant sentAt, Instant sliceEnd);
    // Takes out the items of those channels, in their order.
    std::vector<Item> takeIf(const std::function<bool(const Detail::Channel &)> &condition);

private:
    static void threadIsEnding();
    void wake();
    void wakeForRest();
    void collect();
    void tellIfBehind(const Detail::Channel &channel, Instant sentAt, Instant now);

    std::shared_ptr<BorrowedThread> m_thread;
    std::atomic<Instant> m_oldestAt = Never; // roughly
    std::atomic<Instant> m_lastToldAt{};

    std::mutex m_mutex;
    std::vector<Item> m_incoming; // m_mutex
    bool m_isWoken = false; // m_mutex
    bool m_hasEnded = false; // m_mutex

    // On the thread alone, and away from what the senders write.
    alignas(64) std::deque<Item> m_ready;
    std::vector<Item> m_spare; // kept for its capacity
    TimeSlice::Pause m_pause;
    bool m_isKnownToBeWoken = false;
};

} // namespace Steward::Private
