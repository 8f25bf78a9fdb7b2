#pragma once

#include "machine/servicemachine.h"
#include "runtime/run/token.h"
#include "runtime/threads/borrowedthread.h"

#include <Steward/service.h>

#include <QPointer>
#include <QPromise>

#include <atomic>
#include <condition_variable>
#include <list>
#include <map>
#include <typeindex>

namespace Steward::Private {

class Engine;
class Transaction;

// One run of one service: it calls the service's callbacks, and is what stands behind a Context.
// It holds all that it needs, so it may outlive the Controller.
class Run : public std::enable_shared_from_this<Run>
{
public:
    Run(std::shared_ptr<Engine> engine, RunId id, std::shared_ptr<const Service> service,
        std::shared_ptr<BorrowedThread> borrowed);
    Q_DISABLE_COPY_MOVE(Run)

    static const std::shared_ptr<Run> &behind(const Context &context) { return context.m_run; }
    Context context() { return Context(shared_from_this()); }
    RunId id() const { return m_id; }
    const QString &name() const { return m_name; }
    const std::shared_ptr<Engine> &engine() const { return m_engine; }

    // Orders from the engine, under its lock.
    void launch(Transaction &transaction, std::shared_ptr<Mailbox> mailbox);
    void neverLaunched(Transaction &transaction, const Error &why);
    void admit(Transaction &transaction);
    void poll(Transaction &transaction, ProbeKind kind);
    void drain(Transaction &transaction);
    void cancel(Transaction &transaction, Context::CancelReason reason);
    void stop(Transaction &transaction, Instant stopBy, Instant abandonAt);
    void cleanUp(Transaction &transaction);
    void abandon(Transaction &transaction);
    void loseThread(Transaction &transaction);
    void endWaits(Transaction &transaction);
    void offerCalls(Transaction &transaction);
    const BorrowedThread *borrowedThread() const { return m_borrowed.get(); }
    // Null until the launch.
    const std::shared_ptr<Mailbox> &mailbox() const { return m_mailbox; }
    // When `start` or `run` was last seen to begin, or to come out of a wait.
    Instant resumedAt() const { return m_resumedAt; }

    // For Context, on any thread, in run_context.cpp.
    QObject *scope();
    QObject *store(const std::type_info &type, std::unique_ptr<QObject> object)
    {
        if (!scope() || !object)
            return nullptr;
        object->setParent(m_scope);
        return m_stored[type] = object.release();
    }
    QObject *stored(const std::type_info &type) { return isOnThread() ? m_stored[type] : nullptr; }
    Context::CancelReason cancelReason();
    bool isRunning() const;
    bool isCancelled() const { return m_reason != Context::CancelReason::NotCancelled; }
    // Whether the deletion of its objects has begun.
    bool isEnding() const { return m_isEnding; }
    bool isAbandoned() const { return m_abandoned; }
    std::stop_token stopToken();
    std::stop_token drainToken();
    Instant deadline(Instant (ServiceMachine::*which)() const) const;
    bool sleep(Duration duration);
    Error waitFor(const QString &name);
    void complete();
    void fail(const Error &error);
    void warn(const QString &what, const Error &error);
    void callGuarded(QStringView callback, const Job &function);
    bool post(Job function);
    Context::Alarm setAlarm(Instant at, Job ring);
    void refreshHealth();
    // On its thread, as a callback ends.
    void leaveCallback();
    // In `start`: starts the service's kind now, and not afterwards.
    Error startKind();

    // A start or stop that is put off until futures finish, in run_futures.cpp.
    enum class Step { None, Start, Stop };
    bool putOff(Step step, const QFuture<Error> &future);
    bool isPutOff() const { return m_isPutOff; }
    void deliverQueuedCalls();

    // A Supervisor that runs as this service, in run_children.cpp.
    Error startChildren(const std::shared_ptr<Engine> &children);
    void stopChildren(QDeadlineTimer deadline);
    void childrenStopped();
    void reportChildren(Transaction &transaction);
    // Under the engine's lock. Stuck children take the place of this service's own entry.
    void addUnreportedChildren(QList<UnfinishedService> &unfinished) const;
    const std::shared_ptr<Engine> &children() const { return m_children; }

private:
    class Callback;

    template <class Function>
    Error call(QStringView callback, const Function &function, Step step = Step::None);
    template <class Event, class... Arguments>
    void report(Event event, const Arguments &...arguments);
    Report judge(const Service &service, const Error &error);
    void warn(Transaction &transaction, const QString &what, const Error &error);
    void inTurn(Job job);
    bool isOnThread() const { return m_thread == QThread::currentThread(); }

    void block(std::unique_lock<std::mutex> &lock, std::function<bool()> isOver, Instant until);

    void callStart();
    void callStartStep(const std::function<Error(Context)> &start);
    void beginNextCall();
    void finishStart(const Error &error);
    void callProbe(ProbeKind kind);
    void callStop();
    void callStopStep(const std::function<Error(QDeadlineTimer)> &stop);
    void finishStop(const Error &error);
    void deleteScope();
    void end(Transaction &transaction);

    void stopChildrenNow(Transaction &transaction);
    void awaitFutures(Step step);
    void checkFutures();

    const std::shared_ptr<Engine> m_engine;
    const RunId m_id;
    const QString m_name;

    // Changed under the engine's lock. They stay as they are while a callback can run.
    std::shared_ptr<const Service> m_service;
    std::shared_ptr<BorrowedThread> m_borrowed;
    std::shared_ptr<Mailbox> m_mailbox;
    std::shared_ptr<Engine> m_children;
    Instant m_stopBy = Never; // these two are awake times
    Instant m_abandonAt = Never;

    // The engine's lock.
    Token m_stopToken;
    Token m_drainToken;
    std::condition_variable m_sleepers;
    Instant m_resumedAt{};
    bool m_childrenReported = false;
    std::shared_ptr<QPromise<Error>> m_childrenAwaited; // from `stop` until they have stopped

    std::atomic<Context::CancelReason> m_reason = Context::CancelReason::NotCancelled;
    std::atomic<QThread *> m_thread = nullptr; // from the launch until the scope goes
    std::atomic<bool> m_admitted = false;
    std::atomic<bool> m_tokenLags = false;
    std::atomic<bool> m_abandoned = false;
    std::atomic<bool> m_isEnding = false;
    std::atomic<bool> m_waitsAreEnded = false;
    std::atomic<bool> m_isPutOff = false;

    // The service's thread. A `stop` on a helper hands its futures over through the mailbox.
    QObject *m_scope = nullptr;
    std::map<std::type_index, QPointer<QObject>> m_stored;
    int m_depth = 0; // callbacks under way, which nested event loops can make more than one
    std::list<Job> m_waitingTheirTurn;
    std::vector<QFuture<Error>> m_futures;
    Step m_putOffStep = Step::None;
    bool m_kindHasStarted = false;
    std::optional<Error> m_kindsStopError; // once the kind's `stop` is over
    bool m_threadLost = false;
};

} // namespace Steward::Private
