#include "runtime/threads/threadwatch.h"

#include "runtime/threads/realtime.h"

namespace Steward::Private {

namespace {
thread_local Platform::ThreadId knownThreadId = 0; // saves a system call
}

ThreadWatch::Entry::Entry(ThreadWatch &watch, const Callback &callback, const QString &service)
    : m_watch(watch),
      m_callback(callback),
      m_service(service),
      m_since(realNow()),
      m_outer(watch.m_innermost.load(std::memory_order_relaxed))
{
    if (knownThreadId == 0)
        knownThreadId = Platform::thisThreadId();
    // Each time, as a borrowed QThread may have been started again.
    watch.m_thread.store(knownThreadId, std::memory_order_relaxed);
    watch.m_innermost.store(this, std::memory_order_release);
}

ThreadWatch::Entry::~Entry()
{
    const std::lock_guard lock(m_watch.m_mutex);
    m_watch.m_innermost.store(m_outer, std::memory_order_relaxed);
}

Occupation ThreadWatch::occupation() const
{
    const std::lock_guard lock(m_mutex);
    const Entry *entry = m_innermost.load(std::memory_order_acquire);
    if (!entry)
        return {};
    const Callback &callback = entry->m_callback;
    return {callback.describe(entry->m_service),
            std::chrono::floor<Duration>(realNow() - entry->m_since), callback.allowedUntil};
}

} // namespace Steward::Private
