#pragma once

#include "runtime/run/asyncstep.h"
#include "runtime/run/run.h"
#include "runtime/threads/borrowedthread.h"

namespace Steward::Private {

// Takes one run through its steps: it calls the service's callbacks, each on the right thread, and
// reports their results to the machine. It holds all that it needs, so it can outlive the
// Controller.
class RunDriver : public std::enable_shared_from_this<RunDriver>
{
public:
    struct StopOrder
    {
        Instant deadline = Never; // an awake time
        bool awaitsDrainTokens = false;
        bool isInShutdown = false; // then it does not queue for the engine's lock; see ReportQueue
    };

    RunDriver(std::shared_ptr<RunHost> host, RunId id, std::shared_ptr<const Service> service,
              std::shared_ptr<BorrowedThread> borrowed);
    Q_DISABLE_COPY_MOVE(RunDriver)

    Run &run() const { return *m_run; }
    RunId id() const { return m_run->id(); }

    // Call these under the engine's lock. None runs a callback; they only queue jobs.
    // Gives the job to post to that mailbox.
    [[nodiscard]] Closure launch(std::shared_ptr<Mailbox> mailbox);
    void poll(ProbeKind kind, AfterUnlock &afterUnlock);
    void cancel(Context::CancelReason reason, AfterUnlock &afterUnlock);
    void stop(const StopOrder &order, AfterUnlock &afterUnlock);
    void cleanUp(AfterUnlock &afterUnlock);
    void abandon(AfterUnlock &afterUnlock);
    // On the borrowed thread, as it ends.
    void loseThread(AfterUnlock &afterUnlock);
    // An abandoned run waits no longer for the futures of its `stop`.
    void endWaiting(AfterUnlock &afterUnlock);
    // The run has ended, so this lets go of the user's callbacks.
    void retire();
    // Null until the launch.
    const std::shared_ptr<Mailbox> &mailbox() const { return m_mailbox; }
    bool borrows(const BorrowedThread &thread) const { return m_borrowed.get() == &thread; }
    bool isAsync() const { return m_asyncStep.isAwaited() || m_awaitsJobs; }

    // From inside `start` or `stop`.
    void finishLater(const AsyncStep::Future &future) { m_asyncStep.add(future); }
    // On the service's thread, while its event loop is not running.
    void deliverQueuedCalls();

private:
    template <class Function>
    Error call(QStringView what, const Function &function, Step step = Step::None);
    Closure inTurn(void (RunDriver::*function)());

    void begin();
    void callStart(const std::function<Error(Context)> &start);
    void finishStart(const Error &error);
    void beginProbe(ProbeKind kind);
    void callProbe(ProbeKind kind, Error thrown = {});
    void beginStop();
    void deliverBacklog();
    void callStop(const std::function<Error(QDeadlineTimer)> &stop);
    Instant stopDeadline() const;
    void finishStop(const Error &error);
    void awaitFutures(Step step);
    void checkFuturesSoon(AfterUnlock &afterUnlock);
    void checkFutures();
    void reportFailedStart(const Report &report);
    void deleteObjects();
    void reportCleanedUp(Transaction &transaction);
    void reportEnding(ReportQueue::Delivery delivery) const;

    const std::shared_ptr<Run> m_run;

    // Changed under the engine's lock, and never while a job that reads them is waiting or running.
    std::shared_ptr<const Service> m_service;
    std::shared_ptr<BorrowedThread> m_borrowed;
    std::shared_ptr<Mailbox> m_mailbox;
    StopOrder m_stopOrder;

    // For the thread that is taking the current step. That is the service's, except that the `stop`
    // of a service with a `run` callback begins on a helper.
    AsyncStep m_asyncStep;
    std::optional<Error> m_kindsStopError; // set once the kind's `stop` is over
    std::atomic<bool> m_isInRunCallback = false;
    std::atomic<bool> m_awaitsJobs = false; // ahead of the cleanup
    enum class CleanUp : quint8 { AsJob, Offered, Ordered };
    CleanUp m_cleanUp = CleanUp::AsJob; // the engine's lock
    bool m_kindHasStarted = false;
    bool m_threadIsLost = false;
    bool m_waitingIsEnded = false;
};

} // namespace Steward::Private
