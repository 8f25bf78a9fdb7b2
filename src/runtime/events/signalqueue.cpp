#include "runtime/events/signalqueue.h"

#include "runtime/events/emission.h"

#include <QThread>

#include <algorithm>

namespace Steward::Private {

namespace {

// Enough for a receiver that is merely busy to see every step of a dozen restarts.
constexpr int MostChangesWaiting = 48;
constexpr int MostRetriesWaiting = 16;
std::atomic<qsizetype> endsWaiting = 0;

// The service that a notice is about, or 0 if it is about the whole group.
ServiceId serviceOf(const Notice &notice)
{
    return std::visit(
        [](const auto &news) -> ServiceId {
            if constexpr (requires { news.info; })
                return news.info->serial;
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

bool tellsOfAnEnd(const Notice &notice)
{
    if (const auto *changed = std::get_if<Tell::Changed>(&notice)) {
        const ServiceState state = changed->info->state;
        return state != ServiceState::Running && state != ServiceState::Starting;
    }
    if (const auto *moved = std::get_if<Tell::StateChanged>(&notice))
        return moved->state == GroupState::Stopped;
    return !std::holds_alternative<Tell::Added>(notice)
           && !std::holds_alternative<Tell::HealthChanged>(notice);
}

} // namespace

SignalQueue::Entry::Entry(Notice &&notice, Instant toldAt)
    : notice(std::move(notice)),
      toldAt(toldAt),
      isAnEnd(tellsOfAnEnd(this->notice))
{
    if (isAnEnd)
        ++endsWaiting;
}

SignalQueue::Entry::~Entry()
{
    if (isAnEnd)
        --endsWaiting;
}

void SignalQueue::Places::count(const Notice &notice, int difference)
{
    changes += isChange(notice) ? difference : 0;
    retries += isRetry(notice) ? difference : 0;
}

bool SignalQueue::isAnyEndWaiting()
{
    return endsWaiting > 0;
}

void SignalQueue::open(QObject *owner, Listener listener, Backlog backlog)
{
    m_backlog = std::move(backlog);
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

bool SignalQueue::deliverBefore(Instant toldAt, Instant sliceEnd)
{
    const std::shared_ptr<SignalQueue> self = shared_from_this(); // a slot may delete the owner
    return deliver(countDeliverable(), sliceEnd, toldAt);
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

bool SignalQueue::add(Notice notice, Instant now)
{
    const std::lock_guard lock(m_mutex);
    if (!m_owner)
        return false;
    if (std::holds_alternative<Tell::HealthChanged>(notice) && std::exchange(m_healthWaits, true))
        return false;

    const ServiceId service = serviceOf(notice);
    if (std::holds_alternative<Tell::Removed>(notice)) {
        addRemoval(service, std::move(notice), now);
    } else if (service != 0) {
        Places &waiting = m_byService[service];
        makeRoom(waiting, notice);
        waiting.count(notice, 1);
        waiting.append(m_queue.emplace(m_queue.end(), std::move(notice), now));
    } else {
        m_queue.emplace_back(std::move(notice), now);
    }
    return !std::exchange(m_woken, true);
}

void SignalQueue::addRemoval(ServiceId service, Notice &&removal, Instant now)
{
    // A removal is the last notice about its service, so nothing will look for the others again.
    const auto entry = m_byService.extract(service);
    const bool additionWaits =
        entry && std::holds_alternative<Tell::Added>(entry.mapped().front()->notice);
    if (additionWaits && m_removals >= m_mostRemovals) {
        for (const Queue::iterator place : entry.mapped()) {
            if (!isFinalFailure(place->notice))
                m_queue.erase(place);
        }
        if (service > m_seenUpTo)
            return;
    }
    m_queue.emplace_back(std::move(removal), now);
    ++m_removals;
}

// If the service already has the most notices of this kind waiting, drops the newest of them. Of
// progress reports in a row, only the latest waits.
void SignalQueue::makeRoom(Places &waiting, const Notice &notice)
{
    if (!isChange(notice) && !isRetry(notice))
        return;
    if (isProgress(notice) && !waiting.isEmpty() && isProgress(waiting.back()->notice)) {
        m_queue.erase(waiting.back());
        waiting.removeLast();
        --waiting.changes;
    }
    const auto isAlike = [change = isChange(notice)](Queue::iterator place) {
        return change ? isChange(place->notice) : isRetry(place->notice);
    };
    if (isChange(notice) ? waiting.changes < MostChangesWaiting
                         : waiting.retries < MostRetriesWaiting)
        return;
    waiting.count(notice, -1);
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
        TimeSlice slice(self->m_pause);
        if (!self->deliver(self->countDeliverable(), slice.end()))
            slice.giveWay();
    });
}

// Takes one notice at a time, because a slot may delete the owner, or run an event loop that has to
// deliver the rest.
bool SignalQueue::deliver(std::size_t most, Instant sliceEnd, Instant before)
{
    while (most > 0) {
        std::unique_lock lock(m_mutex);
        if (m_queue.empty() || m_queue.front().toldAt >= before)
            return true;
        const Instant toldAt = m_queue.front().toldAt;
        const bool followsBacklog = m_queue.front().isAnEnd && toldAt > m_backlogIsDeliveredUpTo;
        std::optional<Notice> notice = followsBacklog ? std::nullopt : std::optional(take());

        // The rest get a delivery of their own now, in case this one runs out of time, or a slot
        // runs an event loop.
        const bool needsWake = !m_queue.empty() && !std::exchange(m_woken, true);
        lock.unlock();
        if (needsWake)
            wake();

        if (notice) {
            tell(*notice);
            if (--most > 0 && sliceEnd != Never && realNow() >= sliceEnd)
                return false;
        } else if (m_backlog(toldAt, sliceEnd)) {
            m_backlogIsDeliveredUpTo = std::max(m_backlogIsDeliveredUpTo, toldAt);
        } else {
            return false;
        }
    }
    return true;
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

// Under the lock.
Notice SignalQueue::take()
{
    Notice notice = std::move(m_queue.front().notice);
    const auto waiting = m_byService.find(serviceOf(notice));
    if (waiting != m_byService.end() && waiting->second.front() == m_queue.begin()) {
        waiting->second.erase(waiting->second.begin());
        waiting->second.count(notice, -1);
        if (waiting->second.isEmpty())
            m_byService.erase(waiting);
    }
    m_queue.pop_front();
    m_removals -= int(std::holds_alternative<Tell::Removed>(notice));
    m_healthWaits = m_healthWaits && !std::holds_alternative<Tell::HealthChanged>(notice);
    return notice;
}

} // namespace Steward::Private
