#pragma once

#include "runtime/threads/mailbox.h"

#include <QPointer>
#include <QThread>

#include <atomic>
#include <list>
#include <typeinfo>
#include <vector>

namespace Steward::Detail {
class RemoteWorker;
}

namespace Steward::Private {

// What a run has on its service's thread: its objects, and the jobs that wait for a callback to
// return. Only isOnThread(), thread() and isClosing() may be called on other threads.
class RunScope
{
public:
    // The calling thread, which serves that mailbox, becomes the run's.
    void open(std::shared_ptr<Mailbox> mailbox);
    // From now on no thread is the run's, and no guarded slot is called.
    void beginClosing();
    // Deletes the objects.
    void close();
    bool isOnThread() const { return m_thread == QThread::currentThread(); }
    QThread *thread() const { return m_thread; }
    bool isClosing() const { return m_isClosing; }
    const std::shared_ptr<Mailbox> &mailbox() const { return m_mailbox; }

    // The parent of the run's objects, which is made when it is first needed.
    QObject *object();
    bool hasObjects() const { return m_object != nullptr; }
    QObject *store(const std::type_info &type, std::unique_ptr<QObject> object);
    QObject *stored(const std::type_info &type) const;
    // What a Handle's work is given. Null once it has been deleted.
    QObject *worker() const { return m_worker; }
    void setWorker(QObject *worker) { m_worker = worker; }
    // Null unless that Worker stands in for one in a child process, which has not ended.
    Detail::RemoteWorker *remote() const { return m_remote; }
    void setRemote(Detail::RemoteWorker *remote) { m_remote = remote; }
    // Whether it is one of the run's objects.
    bool holds(const QObject *object) const;
    // Delivers what is queued to the objects, on a thread whose event loop is not running.
    void deliverQueuedCalls() const;

    // A callback that runs an event loop must not find its objects deleted, or `stop` called, when
    // that loop returns. So such jobs wait until no callback is under way, and keep their order.
    void inTurn(Closure job);
    bool isFree() const { return !isInCallback() && m_waitingJobs.empty(); }
    void enterCallback() { ++m_depth; }
    // If this returns true, post a job that calls runWaitingJobs().
    [[nodiscard]] bool leaveCallback();
    bool isInCallback() const { return m_depth > 0; }
    void runWaitingJobs();

private:
    std::atomic<QThread *> m_thread = nullptr;
    std::atomic<bool> m_isClosing = false;
    int m_depth = 0;
    std::shared_ptr<Mailbox> m_mailbox;
    QObject *m_object = nullptr;
    QPointer<QObject> m_worker;
    Detail::RemoteWorker *m_remote = nullptr;
    std::vector<std::pair<const std::type_info *, QPointer<QObject>>> m_stored;
    std::list<Closure> m_waitingJobs;
};

} // namespace Steward::Private
