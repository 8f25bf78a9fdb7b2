#include "platform/threadid.h"
#include "values/threadcheck.h"

#include <Steward/eventloopcheck.h>

#include <QCoreApplication>
#include <QLoggingCategory>
#include <QThread>

#include <atomic>
#include <condition_variable>
#include <mutex>

using namespace Qt::StringLiterals;

namespace Steward {

namespace {

Q_LOGGING_CATEGORY(lcCheck, "steward.check", QtInfoMsg)

// Lives on the watched thread.
class Echo final : public QObject // clazy:exclude=missing-qobject-macro
{
public:
    // Follows dispose() in a way that ThreadSanitizer can see, as Qt's deferred deletion is not.
    ~Echo() override { const std::lock_guard lock(m_mutex); }

    // Until its first answer, it is known only if it is the main thread or the one that made this.
    explicit Echo(QThread *watched)
    {
        if (watched == QThread::currentThread())
            m_thread = Platform::thisThreadId();
        else if (qApp && watched == qApp->thread())
            m_thread = Platform::mainThreadId();
    }
    Platform::ThreadId threadId() const { return m_thread; }

    bool answers(const std::stop_token &token)
    {
        std::unique_lock lock(m_mutex);
        // One event at a time, so that nothing piles up behind a thread that stays frozen.
        if (!std::exchange(m_asked, true))
            QCoreApplication::postEvent(this, new QEvent(QEvent::User));
        return m_answered.wait(lock, token, [this] { return !m_asked; });
    }

    static void dispose(Echo *echo)
    {
        std::unique_lock(echo->m_mutex).unlock();
        const QThread *thread = echo->thread();
        if (thread && thread != QThread::currentThread() && thread->isRunning())
            echo->deleteLater();
        else
            delete echo;
    }

protected:
    void customEvent(QEvent *) override
    {
        const std::lock_guard lock(m_mutex);
        m_thread = Platform::thisThreadId();
        m_asked = false;
        m_answered.notify_all();
    }

private:
    std::atomic<Platform::ThreadId> m_thread = 0;
    std::mutex m_mutex;
    std::condition_variable_any m_answered;
    bool m_asked = false; // m_mutex
};

} // namespace

HealthCheck eventLoopCheck(const QString &name, QThread *thread)
{
    if (!thread) {
        qCWarning(lcCheck) << "eventLoopCheck" << name << "needs a thread, and was given null";
        return {.name = name};
    }
    const std::shared_ptr<Echo> echo(new Echo(thread), Echo::dispose);
    echo->moveToThread(thread);
    const auto check = [echo](const std::stop_token &token) {
        return echo->answers(token)
                   ? CheckResult()
                   : CheckResult(Health::Unhealthy, u"the event loop does not answer"_s);
    };
    return {.name = name,
            .check = Private::ThreadCheck{check, [echo] { return echo->threadId(); }},
            .type = HealthCheck::Type::Both};
}

} // namespace Steward
