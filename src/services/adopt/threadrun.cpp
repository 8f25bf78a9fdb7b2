#include "services/adopt/threadrun.h"

#include "values/published.h"

#include <atomic>
#include <mutex>

using namespace Qt::StringLiterals;

namespace Steward {

struct ThreadRun::Watch
{
    Context context;
    std::atomic<bool> hasStarted = false;
    std::atomic<bool> hasFinished = false;
    std::atomic<bool> isAskedToEnd = false;

    // The program may delete the thread as soon as it has finished, but has to pass this lock.
    std::mutex mutex{};
    QThread *thread = nullptr; // mutex
};

ThreadRun::ThreadRun(QThread *thread, const Context &context) : m_watch(new Watch{context})
{
    m_watch->thread = thread;
    const Private::Published watch(m_watch);
    const auto started = [watch] { (*watch)->hasStarted = true; };
    const auto finished = [watch] {
        Watch &own = **watch;
        if (!own.isAskedToEnd && !own.context.isCancelled())
            own.context.fail(Error(u"its thread ended without being asked to"_s));
        own.hasFinished = true; // last, as end() takes it for the proof that this is over
    };
    const auto destroyed = [watch] {
        const std::lock_guard lock((*watch)->mutex);
        (*watch)->thread = nullptr;
    };
    // With no context these are direct calls.
    m_connections = {connect(thread, &QThread::started, started),
                     connect(thread, &QThread::finished, finished),
                     connect(thread, &QObject::destroyed, destroyed)};
}

ThreadRun::~ThreadRun()
{
    end();
    const std::lock_guard lock(m_watch->mutex);
    for (const QMetaObject::Connection &connection : std::as_const(m_connections))
        disconnect(connection);
}

Error ThreadRun::start()
{
    const std::lock_guard lock(m_watch->mutex);
    QThread *thread = m_watch->thread;
    const auto hasBegun = [&] {
        return thread->isRunning() || m_watch->hasStarted || m_watch->hasFinished;
    };
    if (!thread)
        return Error(u"its thread has been destroyed"_s);
    if (!hasBegun())
        thread->start();
    if (!hasBegun())
        return {Error::Kind::Unavailable, u"the system refused to start its thread"_s};
    return {};
}

void ThreadRun::end()
{
    m_watch->isAskedToEnd = true;
    const std::lock_guard lock(m_watch->mutex);
    if (QThread *thread = m_watch->thread) {
        thread->requestInterruption();
        thread->quit();
        thread->wait();
    }
    m_watch->hasFinished.load(); // ThreadSanitizer cannot see the order that wait() gives
}

} // namespace Steward
