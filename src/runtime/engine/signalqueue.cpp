#include "runtime/engine/signalqueue.h"

#include "runtime/engine/emission.h"

#include <QThread>

#include <algorithm>

namespace Steward::Private {

namespace {

// Enough for a receiver that is merely busy to see every step of a dozen restarts.
constexpr std::ptrdiff_t MostChangesWaiting = 48;
constexpr std::ptrdiff_t MostRetriesWaiting = 16;
// How long the owner's event loop delivers notices before it turns to its other events.
constexpr std::chrono::milliseconds TimeSlice{2};

// The service that a notice is about, or 0 if it is about the whole group.
ServiceId folderOf(const Notice &notice)
{
    return std::visit(
        [](const auto &news) -> ServiceId {
            if constexpr (requires { news.info; })
                return news.info.serial;
            else if constexpr (requires { news.service; })
                return news.service;
            else
                return 0;
        },
        notice);
}

bool isChange(const Notice &notice)
{
    return std::holds_alternative<Tell::Changed>(notice);
}

bool isProgress(const Notice &notice)
{
    return isChange(notice) && std::get<Tell::Changed>(notice).isProgress;
}

bool isRetry(const Notice &notice)
{
    const auto *failed = std::get_if<Tell::Failed>(&notice);
    return failed && failed->event.kind == ServiceEvent::Kind::Retrying;
}

bool isFinalFailure(const Notice &notice)
{
    return std::holds_alternative<Tell::Failed>(notice) && !isRetry(notice);
}

} // namespace

void SignalQueue::open(QObject *owner, Listener listener)
{
    m_owner = owner;
    m_listener = std::move(listener);
    // As the owner's child, the receiver moves with it to another thread.
    m_mailbox->open().release()->setParent(owner);
}

void SignalQueue::close()
{
    Queue dropped;
    const std::lock_guard lock(m_mutex);
    m_owner = nullptr;
    m_byService.clear();
    dropped.swap(m_queue);
}

void SignalQueue::deliverAll()
{
    std::unique_lock lock(m_mutex);
    if (!isOwnersThread())
        return;
    lock.unlock();
    deliver(std::numeric_limits<std::size_t>::max());
}

bool SignalQueue::deliverWaiting()
{
    const std::size_t waiting = countDeliverable();
    deliver(waiting);
    return waiting > 0;
}

std::size_t SignalQueue::countDeliverable()
{
    const std::lock_guard lock(m_mutex);
    return isOwnersThread() ? m_queue.size() : 0;
}

void SignalQueue::markSeen(ServiceId upTo)
{
    const std::lock_guard lock(m_mutex);
    m_seenUpTo = std::max(m_seenUpTo, upTo);
}

bool SignalQueue::isOwnersThread() const
{
    return m_owner && m_owner->thread() == QThread::currentThread();
}

bool SignalQueue::add(Notice notice)
{
    const std::lock_guard lock(m_mutex);
    if (!m_owner)
        return false;
    if (std::holds_alternative<Tell::HealthChanged>(notice) && std::exchange(m_healthWaits, true))
        return false;

    const ServiceId service = folderOf(notice);
    if (std::holds_alternative<Tell::Removed>(notice)) {
        addRemoval(service, std::move(notice));
    } else if (service != 0) {
        Places &waiting = m_byService[service];
        makeRoom(waiting, notice);
        waiting.append(m_queue.insert(m_queue.end(), std::move(notice)));
    } else {
        m_queue.push_back(std::move(notice));
    }
    return !std::exchange(m_woken, true);
}

void SignalQueue::addRemoval(ServiceId service, Notice &&removal)
{
    // A removal is the last notice about its service, so nothing will look for the others again.
    const auto entry = m_byService.extract(service);
    const bool additionWaits =
        entry && std::holds_alternative<Tell::Added>(*entry.mapped().front());
    if (additionWaits && m_removals >= m_mostRemovals) {
        for (const Queue::iterator place : entry.mapped()) {
            if (!isFinalFailure(*place))
                m_queue.erase(place);
        }
        if (service > m_seenUpTo)
            return;
    }
    m_queue.push_back(std::move(removal));
    ++m_removals;
}

// If the service already has the most notices of this kind waiting, drops the newest of them. Of
// progress reports in a row, only the latest waits.
void SignalQueue::makeRoom(Places &waiting, const Notice &notice)
{
    if (!isChange(notice) && !isRetry(notice))
        return;
    if (isProgress(notice) && !waiting.isEmpty() && isProgress(*waiting.back())) {
        m_queue.erase(waiting.back());
        waiting.removeLast();
    }
    const auto isAlike = [change = isChange(notice)](Queue::iterator place) {
        return change ? isChange(*place) : isRetry(*place);
    };
    const auto most = isChange(notice) ? MostChangesWaiting : MostRetriesWaiting;
    if (waiting.size() < most || std::ranges::count_if(waiting, isAlike) < most)
        return;
    const auto newest = std::prev(std::find_if(waiting.rbegin(), waiting.rend(), isAlike).base());
    m_queue.erase(*newest);
    waiting.erase(newest);
}

void SignalQueue::wake()
{
    m_mailbox->post([self = shared_from_this()] {
        std::unique_lock lock(self->m_mutex);
        self->m_woken = false;
        lock.unlock();
        self->deliver(self->countDeliverable(), QDeadlineTimer(TimeSlice, Qt::PreciseTimer));
    });
}

// Takes one notice at a time, because a slot may delete the owner, or run an event loop that has to
// deliver the rest.
void SignalQueue::deliver(std::size_t most, QDeadlineTimer deadline)
{
    for (; most > 0; --most) {
        std::optional<Notice> notice = take();
        if (!notice)
            return;
        tell(*notice);
        if (deadline.hasExpired())
            return;
    }
}

// Emits the notice. If a slot's event loop emitted newer news meanwhile, some receivers heard the
// two in the wrong order, so this then emits the newer news again.
void SignalQueue::tell(Notice &notice)
{
    for (;;) {
        Emission emission(this, notice);
        m_listener(notice);
        std::optional<Notice> correction = emission.takeCorrection();
        if (!correction)
            return;
        notice = std::move(*correction);
        const std::lock_guard lock(m_mutex);
        if (!isOwnersThread())
            return;
    }
}

std::optional<Notice> SignalQueue::take()
{
    std::unique_lock lock(m_mutex);
    if (m_queue.empty())
        return std::nullopt;

    std::optional<Notice> notice = std::move(m_queue.front());
    const auto waiting = m_byService.find(folderOf(*notice));
    if (waiting != m_byService.end() && waiting->second.front() == m_queue.begin()) {
        waiting->second.erase(waiting->second.begin());
        if (waiting->second.isEmpty())
            m_byService.erase(waiting);
    }
    m_queue.pop_front();
    m_removals -= int(std::holds_alternative<Tell::Removed>(*notice));
    m_healthWaits = m_healthWaits && !std::holds_alternative<Tell::HealthChanged>(*notice);

    // The rest get a delivery of their own now, in case this one runs out of time, or a slot runs
    // an event loop.
    const bool needsWake = !m_queue.empty() && !std::exchange(m_woken, true);
    lock.unlock();
    if (needsWake)
        wake();
    return notice;
}

} // namespace Steward::Private
