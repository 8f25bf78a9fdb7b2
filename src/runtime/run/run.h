#pragma once

#include "runtime/run/asyncstep.h"
#include "runtime/run/cancellation.h"
#include "runtime/run/runhost.h"
#include "runtime/run/runscope.h"
#include "runtime/run/runtasks.h"
#include "runtime/run/runtimers.h"
#include "values/remote.h"

#include <Steward/service.h>

namespace Steward::Private {

// One run of one service, as it stands behind a Context. Safe on any thread.
//
// Users may keep a Context for ever, so this holds none of their callbacks. The RunDriver has
// those, until the run has been cleaned up.
class Run : public std::enable_shared_from_this<Run>
{
public:
    Run(std::shared_ptr<RunHost> host, RunId id, const std::shared_ptr<const Service> &service);
    Q_DISABLE_COPY_MOVE(Run)

    static const std::shared_ptr<Run> &behind(const Context &context) { return context.m_run; }
    Context context() { return Context(shared_from_this()); }
    RunHost &host() const { return *m_host; }
    RunId id() const { return m_id; }
    const QString &name() const { return m_name; }
    Cancellation &cancellation() { return m_cancellation; }
    RunScope &scope() { return m_scope; }
    RunTimers &timers() { return m_timers; }
    bool hasRunCallback() const { return m_hasRunCallback; }
    // In a child process: the host, which hears and decides in the machine's place. Otherwise null.
    Detail::RemoteSupervisor *supervisor() const { return m_supervisor; }

    // Null until it has begun a task, and on any thread but its own.
    RunTasks *tasks() const { return m_scope.isOnThread() ? m_tasks.get() : nullptr; }
    void beginTask(Task<> task, const Callback &callback);
    void dropTasks();
    // On its thread. Its objects, and `used`, are not destroyed before that job has finished.
    void keepFor(const QFuture<void> &job, std::shared_ptr<void> used);
    bool hasTasks() const { return m_hasTasks; }
    // Its `stop` is over, or will not come.
    void endTasks() { m_tasksHaveEnded = true; }
    bool mayResumeTasks() const { return !m_tasksHaveEnded && !m_isAbandoned; }
    // On its thread: whether it may be waiting for a task or a delay that will never go on.
    bool isStranded() const { return m_isAbandoned && (m_tasks || m_timers.hasEverHadOne()); }
    // On its thread: the tasks, then the timers, then the scope.
    void deleteObjects();

    // The queue of its service, which is made when it is first needed. Null if the run had ended by
    // then.
    WorkQueue *workQueue();

    // With no lock held.
    void addTimer(Duration dueIn, RunTimers::Timer timer);
    void addTimer(RunTimers::Delay untilWallTime);
    void addRepeat(RunTimers::Repeat repeat);
    // Calls or finishes those that are due.
    void serveTimers();
    // On its thread. If a task from that place is the turn of an every() function that is being
    // called, this gives the key for endTurn().
    std::optional<RepeatKey> continueTurn(Detail::SourceLocation place);
    void repeatIsSet(RepeatKey key);
    void endTurn(RepeatKey key, bool hasFailed);

    // What the machine has decided.
    void awaitRepeats() { m_awaitsRepeats = true; }
    void admit() { m_isAdmitted = true; }
    void leave() { m_isLeaving = true; }
    void abandon() { m_isAbandoned = true; }
    void retire() { m_hasEnded = true; }
    void setHasChildren() { m_hasChildren = true; }
    bool hasChildren() const { return m_hasChildren; }
    bool isRunning() const { return m_isAdmitted && !m_cancellation.isCancelled(); }
    bool isEnding() const { return m_isLeaving || m_cancellation.isCancelled(); }
    bool hasEnded() const { return m_hasEnded; }
    bool isAbandoned() const { return m_isAbandoned; }

    // Gives the machine an event of this run. It is ignored once the run has ended.
    template <class Event, class... Arguments>
    void report(Event event, const Arguments &...arguments) const
    {
        Transaction(*m_host)->deliver(m_id, event, arguments...);
    }
    // Asks the service's isExpectedError about the error.
    Report judge(const Error &error);

    // For the functions of Context that have these names.
    Instant deadline(Instant (ServiceMachine::*which)() const) const;
    bool sleep(Duration duration);
    Error waitFor(const QString &name);
    void fail(const Error &error);
    // No retry would cure it.
    void failByMisuse(const QString &cure);
    // Returns false, with a warning, outside that step.
    bool finishLater(Step step, const AsyncStep::Future &future);
    void warn(const QString &what, const Error &error) const;
    void callGuarded(const Callback &callback, const Closure &function);
    Context::Alarm setAlarm(Instant at, Closure ring);

private:
    RunTasks &makeTasks();
    void takeTurn(RunTimers::Repeat &repeat);
    void listEarliestTimer();
    void block(Waiter &waiter);
    void warn(Transaction &transaction, const QString &what, const Error &error) const;

    const std::shared_ptr<RunHost> m_host;
    const std::weak_ptr<const Service> m_service;
    const RunId m_id;
    const QString m_name;
    Detail::RemoteSupervisor *const m_supervisor;
    const bool m_hasRunCallback;
    Cancellation m_cancellation;
    RunScope m_scope;
    RunTimers m_timers;
    std::unique_ptr<RunTasks> m_tasks; // the service's thread
    std::shared_ptr<WorkQueue> m_workQueue; // set once, under the engine's lock
    RunTimers::Repeat *m_turn = nullptr; // the service's thread
    bool m_hasFailedOnItsThread = false; // the same
    std::atomic<bool> m_awaitsRepeats = false;
    std::atomic<bool> m_hasWorkQueue = false;
    std::atomic<bool> m_hasTasks = false;
    bool m_hasDroppedTasks = false; // the service's thread
    std::atomic<bool> m_tasksHaveEnded = false;
    std::atomic<bool> m_hasChildren = false;
    std::atomic<bool> m_isAdmitted = false;
    std::atomic<bool> m_isLeaving = false;
    std::atomic<bool> m_hasEnded = false;
    std::atomic<bool> m_isAbandoned = false;
};

} // namespace Steward::Private
