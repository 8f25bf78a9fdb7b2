#include "runtime/run/run.h"

#include "platform/recursivemutex.h"
#include "runtime/run/callbackscope.h"
#include "runtime/run/rundriver.h"
#include "runtime/threads/realtime.h"
#include "values/servicekind_p.h"

#include <QScopedValueRollback>

namespace Steward::Private {

namespace {

// How soon until() notices a suspend, or a change of the system's clock.
constexpr Duration WallClockRecheck{30'000};

Detail::RemoteSupervisor *supervisorOf(const Service &service)
{
    const ServiceKindPrivate *builtIn = ServiceKindPrivate::of(&service);
    return builtIn ? builtIn->host : nullptr;
}

// It keeps its beat, and leaves out the turns that it has missed.
Instant nextTurn(Instant due, Duration interval, Instant now)
{
    const auto missed = std::chrono::floor<Duration>(now - due) / interval;
    return after(due + missed * interval, interval);
}

} // namespace

Run::Run(std::shared_ptr<RunHost> host, RunId id, const std::shared_ptr<const Service> &service)
    : m_host(std::move(host)),
      m_service(service),
      m_id(id),
      m_name(service->name),
      m_supervisor(supervisorOf(*service)),
      m_hasRunCallback(service->run)
{
}

void Run::beginTask(Task<> task, const Callback &callback)
{
    if (!mayResumeTasks() || m_scope.isClosing())
        return;
    if (m_scope.isOnThread()) {
        makeTasks().begin(std::move(task), callback);
        return;
    }
    m_scope.mailbox()->post(
        [self = shared_from_this(), task = std::make_shared<Task<>>(std::move(task)), callback] {
            self->m_scope.inTurn([self, task, callback] {
                if (!self->m_hasDroppedTasks)
                    self->beginTask(std::move(*task), callback);
            });
        });
}

RunTasks &Run::makeTasks()
{
    if (!m_tasks)
        m_tasks = std::make_unique<RunTasks>(*this);
    m_hasTasks = true;
    return *m_tasks;
}

void Run::keepFor(const QFuture<void> &job, std::shared_ptr<void> used)
{
    makeTasks().keepFor(job, std::move(used));
}

void Run::dropTasks()
{
    if (!m_scope.isOnThread())
        return;
    m_hasDroppedTasks = true;
    const CallbackScope destructors(*this, {u"a destructor of"});
    if (m_tasks)
        m_tasks->dropAll();
}

void Run::deleteObjects()
{
    m_scope.beginClosing();
    m_tasks.reset();
    m_timers.close();
    m_scope.close();
}

WorkQueue *Run::workQueue()
{
    if (!m_hasWorkQueue) {
        Transaction transaction(*m_host);
        if (!m_hasWorkQueue.load())
            m_workQueue = m_host->workQueueOf(transaction, m_id);
        m_hasWorkQueue = true;
    }
    return m_workQueue.get();
}

void Run::addTimer(Duration dueIn, RunTimers::Timer timer)
{
    if (m_timers.add(after(m_host->schedule().now(realNow()), dueIn), std::move(timer)))
        listEarliestTimer();
}

void Run::addTimer(RunTimers::Delay untilWallTime)
{
    const Schedule &schedule = m_host->schedule();
    const Duration left(schedule.wallTime().msecsTo(untilWallTime.until));
    addTimer(schedule.isManual() ? left : std::min(left, WallClockRecheck),
             std::move(untilWallTime));
}

void Run::addRepeat(RunTimers::Repeat repeat)
{
    repeat.key = m_timers.nextKeyFor(repeat.place);
    repeatIsSet(repeat.key);
    const Duration interval = repeat.interval;
    addTimer(interval, std::move(repeat));
}

void Run::listEarliestTimer()
{
    Transaction transaction(*m_host);
    m_host->listEarliestTimer(transaction, m_id, m_timers.next());
}

void Run::serveTimers()
{
    const auto serving = m_timers.serving();
    const Schedule &schedule = m_host->schedule();
    const Instant now = schedule.now(realNow());
    while (std::optional<std::pair<Instant, RunTimers::Timer>> due = m_timers.takeDue(now)) {
        if (m_isAbandoned)
            return;
        if (auto *delay = std::get_if<RunTimers::Delay>(&due->second)) {
            const CallbackScope continuations(*this, {u"a continuation of"});
            if (delay->until.isValid() && schedule.wallTime() < delay->until)
                addTimer(std::move(*delay));
            else
                delay->promise->finish();
        } else if (!m_cancellation.isCancelled()) {
            auto &repeat = std::get<RunTimers::Repeat>(due->second);
            takeTurn(repeat);
            const Instant next = nextTurn(due->first, repeat.interval, schedule.now(realNow()));
            m_timers.add(next, std::move(due->second));
        }
        if (m_scope.isOnThread())
            m_scope.mailbox()->runUrgent(); // thousands of timers are no hang
    }
    listEarliestTimer();
}

void Run::takeTurn(RunTimers::Repeat &repeat)
{
    const QScopedValueRollback taking(m_turn, &repeat);
    callGuarded({u"a timer of", repeat.place}, repeat.function);
    if (m_hasFailedOnItsThread || !repeat.spawnsTasks)
        endTurn(repeat.key, m_hasFailedOnItsThread);
}

std::optional<RepeatKey> Run::continueTurn(Detail::SourceLocation place)
{
    if (!m_scope.isOnThread() || !m_turn || m_turn->place != place)
        return std::nullopt;
    m_turn->spawnsTasks = true;
    return m_turn->key;
}

void Run::repeatIsSet(RepeatKey key)
{
    if (m_supervisor)
        m_supervisor->noteRepeat(key, Detail::RepeatNews::IsSet);
    else if (m_awaitsRepeats)
        report(&ServiceMachine::repeatIsSet, key);
}

void Run::endTurn(RepeatKey key, bool hasFailed)
{
    using Detail::RepeatNews;
    if (m_supervisor)
        return m_supervisor->noteRepeat(key,
                                        hasFailed ? RepeatNews::Failed : RepeatNews::Succeeded);
    if (hasFailed)
        return report(&ServiceMachine::repeatFailed, key);
    if (!m_awaitsRepeats || m_cancellation.isCancelled())
        return;
    const Transaction transaction(*m_host);
    transaction->deliver(m_id, &ServiceMachine::repeatSucceeded, key);
    m_awaitsRepeats = !m_hasEnded && transaction->service(m_id.service).hasFailedRepeats();
}

bool Run::finishLater(Step step, const AsyncStep::Future &future)
{
    RunDriver *driver = CallbackScope::driverIn(*this, step);
    if (driver) {
        driver->finishLater(future);
    } else {
        qCWarning(lcService) << m_name
                             << (step == Step::Start
                                     ? "called startedWhen() outside start, which does nothing"
                                     : "called stoppedWhen() outside stop, which does nothing");
    }
    return driver != nullptr;
}

void Run::failByMisuse(const QString &cure)
{
    fail({Error::Kind::InvalidConfiguration, {}, Error(Error::Kind::Permanent, cure)});
}

Report Run::judge(const Error &error)
{
    const std::shared_ptr<const Service> service =
        error && !m_hasEnded && !m_isAbandoned ? m_service.lock() : nullptr;
    if (!service || !service->isExpectedError || error.is(Error::Kind::Exception))
        return {error};

    bool expected = false;
    const Callback callback{u"isExpectedError of"};
    const CallbackScope inside(*this, callback);
    const Error thrown = callCatching(callback, m_name, [&] {
        expected = service->isExpectedError(error);
        return Error();
    });
    return {thrown ? thrown : error, expected};
}

Instant Run::deadline(Instant (ServiceMachine::*which)() const) const
{
    if (m_supervisor)
        return toInstant(m_supervisor->stopDeadline());
    // A Transaction reads the clock, so a pause that has just ended moves the deadline.
    const Transaction transaction(*m_host);
    if (m_hasEnded)
        return transaction->now().real;
    return transaction->clock().toReal((transaction->service(m_id.service).*which)());
}

bool Run::sleep(Duration duration)
{
    if (const Schedule &schedule = m_host->schedule(); schedule.governsSleep()) {
        const Instant until = after(schedule.now(realNow()), duration);
        const auto isOver = [&](const Machine &) {
            return m_cancellation.isCancelled() || schedule.now(realNow()) >= until;
        };
        Waiter waiter{.until = until, .isOver = isOver};
        block(waiter);
    } else {
        m_cancellation.sleepUntil(after(realNow(), duration));
    }
    return m_cancellation.reason() == Context::CancelReason::NotCancelled;
}

Error Run::waitFor(const QString &name)
{
    if (m_supervisor)
        return m_supervisor->waitFor(name);
    std::optional<Error> result;
    Waiter waiter{.isOver = [&](const Machine &machine) {
        result = machine.dependency(m_id, name);
        return result.has_value();
    }};
    {
        const Transaction transaction(*m_host);
        transaction->deliver(m_id, &ServiceMachine::setWaiting, true);
        if (const ServiceMachine *awaited = transaction->find(name))
            waiter.awaited = awaited->id();
    }
    block(waiter);
    report(&ServiceMachine::setWaiting, false);
    m_cancellation.reason(); // so that a cancelled caller finds its token raised
    return result->kind() == Error::Kind::InvalidState ? logRefusal(*result) : *result;
}

void Run::block(Waiter &waiter)
{
    waiter.owner = m_id;
    if (m_scope.isOnThread())
        waiter.blocks = m_scope.mailbox().get();
    else
        waiter.helps = CallbackScope::innermostRun();
    m_host->block(waiter);
}

void Run::fail(const Error &error)
{
    if (m_scope.isOnThread())
        m_hasFailedOnItsThread = true;
    if (m_supervisor)
        return m_supervisor->fail(error);
    const Report verdict = judge(error);
    Transaction transaction(*m_host);
    if (!m_hasEnded)
        transaction->deliver(m_id, &ServiceMachine::failed, verdict);
    else if (verdict.error.is(Error::Kind::Exception))
        warn(transaction, QStringLiteral("threw after its run"), verdict.error);
}

void Run::warn(const QString &what, const Error &error) const
{
    if (m_supervisor)
        return m_supervisor->warn(what, error);
    Transaction transaction(*m_host);
    warn(transaction, what, error);
}

void Run::warn(Transaction &transaction, const QString &what, const Error &error) const
{
    m_host->log().note(Tell::Warning{m_id.service, m_name, what, error},
                       m_host->warningLogOf(transaction, m_id), transaction->now().real);
}

void Run::callGuarded(const Callback &callback, const Closure &function)
{
    Error thrown;
    {
        const CallbackScope inside(*this, callback);
        thrown = callCatching(callback, m_name, [&] {
            function();
            return Error();
        });
    }
    if (thrown)
        fail(thrown);
}

Context::Alarm Run::setAlarm(Instant at, Closure ring)
{
    // As with a std::stop_callback, cancelling waits for a call that is under way elsewhere.
    struct Bell
    {
        Detail::RecursiveMutex mutex;
        bool cancelled = false; // mutex
    };
    const auto bell = std::make_shared<Bell>();
    Closure job = [self = shared_from_this(), bell, ring = std::move(ring)] {
        const std::lock_guard lock(bell->mutex);
        if (!bell->cancelled)
            self->callGuarded({u"an alarm of"}, ring);
    };

    Transaction transaction(*m_host);
    if (m_hasEnded || m_isAbandoned)
        return nullptr;
    const Alarms::Key key = m_host->alarms(transaction).set(at, std::move(job));
    return {bell.get(), [host = m_host, key, bell](const void *) {
                Closure cancelled; // its captures are users' objects, so it outlasts the lock
                {
                    Transaction cancelling(*host);
                    cancelled = host->alarms(cancelling).cancel(key);
                }
                const std::lock_guard lock(bell->mutex);
                bell->cancelled = true;
            }};
}

} // namespace Steward::Private
