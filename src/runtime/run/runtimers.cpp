#include "runtime/run/runtimers.h"

namespace Steward::Private {

RepeatKey RunTimers::nextKeyFor(Detail::SourceLocation place)
{
    // Not by its address, which differs from one child process to the next.
    const std::size_t origin = qHashMulti(0, QByteArrayView(place.file()), place.line());
    const std::lock_guard lock(m_mutex);
    return qHashMulti(origin, m_repeatsFromPlace[origin]++);
}

bool RunTimers::add(Instant due, Timer timer)
{
    Queue cancelled; // their continuations are users' code, so they outlast the lock
    const std::lock_guard lock(m_mutex);
    if (m_isClosed)
        return false;
    if (m_queue.size() >= m_sweepAt)
        cancelled = takeCancelled();
    const auto added = m_queue.emplace_hint(m_queue.end(), due, std::move(timer));
    return added == m_queue.begin();
}

// A delay that served as a timeout is cancelled long before it is due.
RunTimers::Queue RunTimers::takeCancelled()
{
    Queue cancelled;
    for (auto timer = m_queue.begin(); timer != m_queue.end();) {
        const auto *delay = std::get_if<Delay>(&timer->second);
        if (delay && delay->promise->isCanceled())
            cancelled.insert(cancelled.end(), m_queue.extract(timer++));
        else
            ++timer;
    }
    m_sweepAt = 2 * m_queue.size() + 1;
    return cancelled;
}

std::optional<std::pair<Instant, RunTimers::Timer>> RunTimers::takeDue(Instant now)
{
    const std::lock_guard lock(m_mutex);
    if (m_queue.empty() || m_queue.begin()->first > now)
        return std::nullopt;
    auto first = m_queue.extract(m_queue.begin());
    return std::pair(first.key(), std::move(first.mapped()));
}

Instant RunTimers::next() const
{
    const std::lock_guard lock(m_mutex);
    return m_queue.empty() ? Never : m_queue.begin()->first;
}

bool RunTimers::hasEverHadOne() const
{
    const std::lock_guard lock(m_mutex);
    return m_sweepAt > 0;
}

bool RunTimers::closeIfEmpty()
{
    const std::lock_guard lock(m_mutex);
    return m_isClosed = m_sweepAt == 0;
}

void RunTimers::close()
{
    Queue dropped;
    const std::lock_guard afterServing(m_servingMutex);
    const std::lock_guard lock(m_mutex);
    m_isClosed = true;
    dropped.swap(m_queue);
}

} // namespace Steward::Private
