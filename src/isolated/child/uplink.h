#pragma once

#include "isolated/wire/link.h"

#include <QSet>

#include <condition_variable>
#include <future>
#include <mutex>

namespace Steward::Isolation {

// The child's way to its host, and what it knows of the host's run. Safe on any thread.
class Uplink final : public Detail::RemoteSupervisor
{
public:
    // Null if there is no such link. It is never destroyed, as any thread may log until the exit.
    static Uplink *join(const QString &text);

    const Link &link() const { return *m_link; }
    // Waits for room. Refuses a message that is too large, of which `what` is the subject.
    Error send(Message message, QStringView what = {});
    void tell(Message message) { std::ignore = send(std::move(message)); }

    void setContext(const Context &context);
    Context context();
    void cancel(Context::CancelReason reason, bool isSound, QDeadlineTimer deadline);
    void waitIsOver(const Error &result, bool isCancelled);
    void beginStop();
    Error stopError();

    // From a failure until the host has heard of it, no work may begin.
    bool mayBeginWork() const { return m_failures == m_failuresHeard; }
    void resume(quint32 failuresHeard) { m_failuresHeard = failuresHeard; }

    void fail(const Error &error) override;
    void complete() override;
    void refreshHealth() override;
    void reportProgress(const QString &text, double fraction) override;
    void warn(const QString &what, const Error &error) override;
    Error waitFor(const QString &service) override;
    QDeadlineTimer stopDeadline() override;
    void noteRepeat(std::size_t key, Detail::RepeatNews news) override;
    void stopped(const Error &error) override;
    std::shared_ptr<void> holdForOwnWork(std::optional<Duration> timeLimit) override;
    bool admitOwnWork() override;

private:
    explicit Uplink(std::unique_ptr<const Link> link);

    std::shared_ptr<void> newHold(Duration timeLimit);
    static void log(QtMsgType type, const QMessageLogContext &where, const QString &text);

    const std::unique_ptr<const Link> m_link;
    std::atomic<quint32> m_failures = 0;
    std::atomic<quint32> m_failuresHeard = 0;
    std::atomic<quint32> m_ownWorkCount = 0;

    std::mutex m_newsMutex;
    RingWriter m_news; // m_newsMutex
    std::mutex m_waitMutex; // one waitFor() at a time

    std::mutex m_mutex; // guards everything below
    Context m_context;
    QDeadlineTimer m_deadline{QDeadlineTimer::Forever};
    std::optional<bool> m_isSound; // once the host has cancelled the run
    std::condition_variable m_cancelled;
    std::weak_ptr<void> m_postsHold; // one serves all that are open
    qsizetype m_droppedCount = 0;
    QSet<std::size_t> m_untriedRepeats;
    QDeadlineTimer m_lastCall{QDeadlineTimer::Forever}; // for work of its own
    QDeadlineTimer m_nextSignOfWork;
    std::promise<std::pair<Error, bool>> m_wait;
    std::optional<Error> m_stopError;
};

} // namespace Steward::Isolation
