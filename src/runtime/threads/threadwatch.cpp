#include "runtime/threads/threadwatch.h"

#include "runtime/threads/realtime.h"

namespace Steward::Private {

namespace {
thread_local Platform::ThreadId knownThreadId = 0; // saves a system call
}

Callback Callback::ofProbe(ProbeKind kind)
{
    return {kind == ProbeKind::Status     ? QStringView(u"status of")
            : kind == ProbeKind::Liveness ? QStringView(u"liveness of")
                                          : QStringView(u"readiness of")};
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
    if (watch.m_observer)
        watch.m_observer(callback, m_since);
}

ThreadWatch::Entry::~Entry()
{
    if (m_watch.m_observer)
        m_watch.m_observer(m_outer ? m_outer->m_callback : Callback(),
                           m_outer ? m_outer->m_since : Instant());
    const std::lock_guard lock(m_watch.m_mutex);
    m_watch.m_innermost.store(m_outer, std::memory_order_relaxed);
}

Occupation ThreadWatch::occupation() const
{
    const std::lock_guard lock(m_mutex);
    if (m_standIn)
        return m_standIn->occupation();
    const Entry *entry = m_innermost.load(std::memory_order_acquire);
    if (!entry)
        return {};
    const Callback &callback = entry->m_callback;
    return {callback.describe(entry->m_service),
            std::chrono::floor<Duration>(realNow() - entry->m_since), callback.allowedUntil};
}

ThreadWatch::Subject ThreadWatch::subject() const
{
    const std::lock_guard lock(m_mutex);
    return m_standIn ? Subject{0, m_standIn->stack} : Subject{m_thread};
}

void ThreadWatch::setStandIn(std::unique_ptr<const StandIn> standIn)
{
    const std::lock_guard lock(m_mutex);
    m_standIn.swap(standIn);
}

void ThreadWatch::setObserver(std::function<void(const Callback &, Instant)> observer)
{
    m_observer = std::move(observer);
}

} // namespace Steward::Private
