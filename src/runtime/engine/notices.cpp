#include "runtime/engine/notices.h"

#include "runtime/engine/emission.h"

#include <QThread>

#include <algorithm>

namespace Steward::Private {

namespace {

// Enough for a receiver that is merely busy to see every step of a dozen restarts.
constexpr std::ptrdiff_t MostChangesWaiting = 48;
constexpr std::ptrdiff_t MostRetriesWaiting = 16;

ServiceId subjectOf(const Notice &notice)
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

bool isRetry(const Notice &notice)
{
    const auto *failed = std::get_if<Tell::Failed>(&notice);
    return failed && failed->event.kind == ServiceEvent::Kind::Retrying;
}

} // namespace

void Notices::open(QObject *owner, Listener listener)
{
    m_owner = owner;
    m_listener = std::move(listener);
    // As a child it follows the owner from thread to thread.
    m_mailbox->open().release()->setParent(owner);
}

void Notices::close()
{
    Queue dropped;
    const std::lock_guard lock(m_mutex);
    m_owner = nullptr;
    m_byService.clear();
    dropped.swap(m_queue);
}

void Notices::deliverAll()
{
    std::unique_lock lock(m_mutex);
    if (!isOwnersThread())
        return;
    lock.unlock();
    deliver(std::numeric_limits<std::size_t>::max());
}

bool Notices::deliverWaiting()
{
    std::unique_lock lock(m_mutex);
    const std::size_t waiting = isOwnersThread() ? m_queue.size() : 0;
    lock.unlock();
    deliver(waiting);
    return waiting > 0;
}

void Notices::markSeen(ServiceId upTo)
{
    const std::lock_guard lock(m_mutex);
    m_seenUpTo = std::max(m_seenUpTo, upTo);
}

bool Notices::isOwnersThread() const
{
    return m_owner && m_owner->thread() == QThread::currentThread();
}

bool Notices::add(Notice notice)
{
    const std::lock_guard lock(m_mutex);
    if (!m_owner)
        return false;
    if (std::holds_alternative<Tell::HealthChanged>(notice) && std::exchange(m_healthWaits, true))
        return false;

    if (const ServiceId id = subjectOf(notice)) {
        Places &waiting = m_byService[id];
        if (makeRoom(waiting, notice)) {
            m_queue.push_back(std::move(notice));
            // Nothing outdates a removal, so it costs no more than its place in the queue.
            if (std::holds_alternative<Tell::Removed>(m_queue.back()))
                ++m_removals;
            else
                waiting.push_back(std::prev(m_queue.end()));
        }
        if (waiting.empty())
            m_byService.erase(id);
    } else {
        m_queue.push_back(std::move(notice));
    }
    return !std::exchange(m_woken, true);
}

// Drops what the new notice outdates. Returns whether it is itself worth telling.
bool Notices::makeRoom(Places &waiting, const Notice &notice)
{
    if (std::holds_alternative<Tell::Removed>(notice)) {
        const bool untold = !waiting.empty() && std::holds_alternative<Tell::Added>(*waiting[0]);
        if (!untold || m_removals < m_mostRemovals)
            return true;
        std::erase_if(waiting, [this](Queue::iterator place) {
            if (std::holds_alternative<Tell::Failed>(*place) && !isRetry(*place))
                return false;
            m_queue.erase(place);
            return true;
        });
        return subjectOf(notice) <= m_seenUpTo;
    }

    if (!isChange(notice) && !isRetry(notice))
        return true;
    const auto isAlike = [change = isChange(notice)](Queue::iterator place) {
        return change ? isChange(*place) : isRetry(*place);
    };
    const auto most = isChange(notice) ? MostChangesWaiting : MostRetriesWaiting;
    if (std::ranges::count_if(waiting, isAlike) >= most) {
        const auto newest =
            std::prev(std::find_if(waiting.rbegin(), waiting.rend(), isAlike).base());
        m_queue.erase(*newest);
        waiting.erase(newest);
    }
    return true;
}

void Notices::wake()
{
    m_mailbox->post([self = shared_from_this()] {
        std::unique_lock lock(self->m_mutex);
        self->m_woken = false;
        lock.unlock();
        self->deliverWaiting();
    });
}

// One at a time, as a slot may delete the owner, or run an event loop that must get the rest.
void Notices::deliver(std::size_t most)
{
    for (; most > 0; --most) {
        std::optional<Notice> notice = take();
        if (!notice)
            return;
        tell(std::move(*notice));
    }
}

// Repeats the newest news until it is the last that every receiver has heard.
void Notices::tell(Notice notice)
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

std::optional<Notice> Notices::take()
{
    std::unique_lock lock(m_mutex);
    if (m_queue.empty())
        return std::nullopt;

    std::optional<Notice> notice = std::move(m_queue.front());
    const auto waiting = m_byService.find(subjectOf(*notice));
    if (waiting != m_byService.end() && waiting->second.front() == m_queue.begin()) {
        waiting->second.erase(waiting->second.begin());
        if (waiting->second.empty())
            m_byService.erase(waiting);
    }
    m_queue.pop_front();
    m_removals -= int(std::holds_alternative<Tell::Removed>(*notice));
    m_healthWaits = m_healthWaits && !std::holds_alternative<Tell::HealthChanged>(*notice);

    const bool needsWake = !m_queue.empty() && !std::exchange(m_woken, true);
    lock.unlock();
    if (needsWake)
        wake();
    return notice;
}

} // namespace Steward::Private
