#include "runtime/events/deliveryqueue.h"

#include "runtime/events/signalqueue.h"

#include <unordered_map>

namespace Steward::Private {

namespace {

constexpr Duration LongestLag{1'000};
// Of several senders that are behind, each is soon told.
constexpr Duration PauseBetweenTellings{20};
constexpr std::size_t MostItemsKept = 8'192;

struct QueuesByThread
{
    std::mutex mutex;
    std::unordered_map<const QThread *, std::shared_ptr<DeliveryQueue>> queues; // mutex
    std::size_t sweepAt = 0; // mutex
};

// Never destroyed, as a stuck thread may send something while the process exits.
QueuesByThread &queuesByThread()
{
    static auto *const instance = new QueuesByThread;
    return *instance;
}

} // namespace

std::shared_ptr<DeliveryQueue> DeliveryQueue::of(QThread *thread)
{
    QueuesByThread &all = queuesByThread();
    std::vector<std::shared_ptr<DeliveryQueue>> gone; // users' objects, so they outlast the lock
    std::unique_lock lock(all.mutex);
    const auto known = all.queues.find(thread);
    if (known != all.queues.end() && known->second->m_thread->exists())
        return known->second;
    lock.unlock();

    const auto fresh = std::make_shared<DeliveryQueue>();
    fresh->m_thread = BorrowedThread::borrow(thread, [](BorrowedThread &) { threadIsEnding(); });

    lock.lock();
    if (all.queues.size() >= all.sweepAt) {
        std::erase_if(all.queues, [&](const auto &entry) {
            return !entry.second->m_thread->exists() && gone.emplace_back(entry.second);
        });
        all.sweepAt = 2 * all.queues.size() + 1;
    }
    std::shared_ptr<DeliveryQueue> &queue = all.queues[thread];
    if (!queue || !queue->m_thread->exists())
        gone.push_back(std::exchange(queue, fresh));
    return queue;
}

void DeliveryQueue::forgetThisThread()
{
    QueuesByThread &all = queuesByThread();
    std::unique_lock lock(all.mutex);
    const auto gone = all.queues.extract(QThread::currentThread());
    lock.unlock();
}

std::shared_ptr<DeliveryQueue> DeliveryQueue::ofThisThread()
{
    return find(QThread::currentThread());
}

std::shared_ptr<DeliveryQueue> DeliveryQueue::find(const QThread *thread)
{
    QueuesByThread &all = queuesByThread();
    const std::lock_guard lock(all.mutex);
    const auto known = all.queues.find(thread);
    return known != all.queues.end() && known->second->m_thread->exists() ? known->second : nullptr;
}

bool DeliveryQueue::push(Item &item)
{
    const Instant oldestAt = m_oldestAt.load(std::memory_order_relaxed);
    if (oldestAt != Never)
        tellIfBehind(*item.channel, oldestAt, item.sentAt);

    std::unique_lock lock(m_mutex);
    if (m_hasEnded)
        return false;
    if (oldestAt == Never)
        m_oldestAt.store(item.sentAt, std::memory_order_relaxed);
    m_incoming.push_back(std::move(item));
    const bool needsWake = !std::exchange(m_isWoken, true);
    lock.unlock();
    if (needsWake)
        wake();
    return true;
}

void DeliveryQueue::wake()
{
    m_thread->mailbox()->post([weak = weak_from_this()] {
        const std::shared_ptr<DeliveryQueue> self = weak.lock();
        if (!self)
            return;
        std::unique_lock lock(self->m_mutex);
        self->m_isWoken = self->m_isKnownToBeWoken = false;
        lock.unlock();
        TimeSlice slice(self->m_pause);
        if (!self->deliverUpTo(realNow(), slice.end()))
            slice.giveWay();
    });
}

bool DeliveryQueue::hasAnyUpTo(Instant sentAt)
{
    if (m_ready.empty())
        collect();
    return !m_ready.empty() && m_ready.front().sentAt <= sentAt;
}

void DeliveryQueue::collect()
{
    std::unique_lock lock(m_mutex);
    m_incoming.swap(m_spare);
    if (m_ready.empty()) {
        m_oldestAt.store(m_spare.empty() ? Never : m_spare.front().sentAt,
                         std::memory_order_relaxed);
    }
    lock.unlock();
    std::ranges::move(m_spare, std::back_inserter(m_ready));
    m_spare.clear();
    if (m_spare.capacity() > MostItemsKept)
        m_spare.shrink_to_fit();
}

bool DeliveryQueue::deliverUpTo(Instant sentAt, Instant sliceEnd)
{
    Instant now = realNow();
    while (hasAnyUpTo(sentAt)) {
        if (SignalQueue::isAnyEndWaiting()) {
            const Instant firstAt = m_ready.front().sentAt;
            const std::shared_ptr<Sender> sender = m_ready.front().channel->sender();
            wakeForRest();
            if (sender && !sender->emitNewsBefore(firstAt, sliceEnd))
                break;
            if (m_ready.empty() || m_ready.front().sentAt != firstAt)
                continue; // a slot has run an event loop
        }
        Item item = std::move(m_ready.front());
        m_ready.pop_front();
        if (m_ready.empty())
            collect();
        wakeForRest(); // now, in case the slot runs an event loop
        tellIfBehind(*item.channel, item.sentAt, now);
        Detail::Channel::deliver(std::move(item));

        now = realNow();
        if (now >= sliceEnd)
            break;
    }
    const bool isDone = !hasAnyUpTo(sentAt);
    if (!m_ready.empty())
        m_oldestAt.store(m_ready.front().sentAt, std::memory_order_relaxed);
    wakeForRest();
    return isDone;
}

void DeliveryQueue::wakeForRest()
{
    if (m_ready.empty() || std::exchange(m_isKnownToBeWoken, true))
        return;
    std::unique_lock lock(m_mutex);
    const bool needsWake = !std::exchange(m_isWoken, true);
    lock.unlock();
    if (needsWake)
        wake();
}

std::vector<DeliveryQueue::Item>
DeliveryQueue::takeIf(const std::function<bool(const Detail::Channel &)> &condition)
{
    collect();
    std::vector<Item> taken;
    for (Item &item : m_ready) {
        if (condition(*item.channel))
            taken.push_back(std::move(item));
    }
    std::erase_if(m_ready, [](const Item &item) { return !item.channel; });
    m_oldestAt = m_ready.empty() ? Never : m_ready.front().sentAt;
    return taken;
}

void DeliveryQueue::threadIsEnding()
{
    const std::shared_ptr<DeliveryQueue> self = ofThisThread();
    if (!self)
        return;
    forgetThisThread();
    std::unique_lock lock(self->m_mutex);
    self->m_hasEnded = true;
    lock.unlock();
    for (Item &item : self->takeIf([](const auto &) { return true; }))
        Detail::Channel::deliver(std::move(item), true);
}

void DeliveryQueue::tellIfBehind(const Detail::Channel &channel, Instant sentAt, Instant now)
{
    if (now - sentAt <= LongestLag || now - m_lastToldAt.load() < PauseBetweenTellings)
        return;
    m_lastToldAt = now;
    if (const std::shared_ptr<Sender> sender = channel.sender())
        sender->receiverIsBehind();
}

} // namespace Steward::Private
