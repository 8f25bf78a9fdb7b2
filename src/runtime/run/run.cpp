#include "runtime/run/run.h"

#include "platform/recursivemutex.h"
#include "runtime/run/callbackscope.h"
#include "runtime/run/rundriver.h"
#include "runtime/threads/realtime.h"

namespace Steward::Private {

Run::Run(std::shared_ptr<Engine> engine, RunId id, QString name, bool hasRunCallback)
    : m_engine(std::move(engine)),
      m_id(id),
      m_name(std::move(name)),
      m_hasRunCallback(hasRunCallback)
{
}

void Run::beginTask(Task<> task)
{
    if (!mayResumeTasks() || m_scope.isClosing())
        return;
    if (m_scope.isOnThread()) {
        if (!m_tasks)
            m_tasks = std::make_unique<RunTasks>(*this);
        m_tasks->begin(std::move(task));
        return;
    }
    m_scope.mailbox()->post(
        [self = shared_from_this(), task = std::make_shared<Task<>>(std::move(task))] {
            self->m_scope.inTurn([self, task] {
                if (!self->m_hasDroppedTasks)
                    self->beginTask(std::move(*task));
            });
        });
}

std::shared_ptr<const void> Run::openCallTask()
{
    ++m_openCallTasks;
    return {this, [self = shared_from_this()](const void *) {
                if (--self->m_openCallTasks > 0 || !self->m_cancellation.isCancelled())
                    return;
                Transaction transaction(*self->m_engine);
                if (RunDriver *driver = transaction.state().services.driverOf(self->m_id))
                    driver->checkFuturesSoon(transaction.afterUnlock());
            }};
}

void Run::dropTasks()
{
    if (!m_scope.isOnThread())
        return;
    m_hasDroppedTasks = true;
    const CallbackScope destructors(*this);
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

Report Run::judge(const Service &service, const Error &error)
{
    if (!error || !service.isExpectedError || error.is(Error::Kind::Exception) || m_isAbandoned)
        return {error};
    bool expected = false;
    const CallbackScope inside(*this);
    const Error thrown = callCatching(u"isExpectedError", m_name, [&] {
        expected = service.isExpectedError(error);
        return Error();
    });
    return {thrown ? thrown : error, expected};
}

Instant Run::deadline(Instant (ServiceMachine::*which)() const) const
{
    // A Transaction reads the clock, so a pause that has just ended moves the deadline.
    const Transaction transaction(*m_engine);
    if (!transaction.state().services.driverOf(m_id))
        return transaction->now().real;
    return transaction->clock().toReal((transaction->service(m_id.service).*which)());
}

bool Run::sleep(Duration duration)
{
    if (const Schedule &schedule = m_engine->schedule(); schedule.governsSleep()) {
        Engine::Access state = m_engine->lock();
        const Instant until = after(schedule.now(realNow()), duration);
        const auto isOver = [&] {
            return m_cancellation.isCancelled() || schedule.now(realNow()) >= until;
        };
        Waiter waiter{.until = until, .isOver = isOver};
        block(state, waiter);
    } else {
        m_cancellation.sleepUntil(after(realNow(), duration));
    }
    return m_cancellation.reason() == Context::CancelReason::NotCancelled;
}

Error Run::waitFor(const QString &name)
{
    std::optional<Error> result;
    report(&ServiceMachine::setWaiting, true);
    {
        Engine::Access state = m_engine->lock();
        const ServiceMachine *awaited = state->machine.find(name);
        const auto isOver = [&] {
            result = state->machine.dependency(m_id, name);
            return result.has_value();
        };
        Waiter waiter{.awaited = awaited ? awaited->id() : 0, .isOver = isOver};
        block(state, waiter);
    }
    report(&ServiceMachine::setWaiting, false);
    m_cancellation.reason(); // so that a cancelled caller finds its token raised
    return result->kind() == Error::Kind::InvalidState ? logRefusal(*result) : *result;
}

void Run::block(Engine::Access &state, Waiter &waiter)
{
    waiter.owner = m_id.service;
    if (m_scope.isOnThread())
        waiter.blocks = m_scope.mailbox().get();
    else
        waiter.helps = CallbackScope::innermostRun();

    const Waiters::Place place = state->waiters.add(waiter);
    state.waitUntil(waiter.woken, Never, waiter.isOver);
    state->waiters.remove(place);

    // Tells a manual clock that something has happened, so that it does not take the engine for
    // idle.
    m_engine->schedule().hold();
    if (state->services.driverOf(m_id))
        state->services[m_id.service].resumedAt = realNow();
}

void Run::fail(const Error &error)
{
    std::shared_ptr<const Service> definition;
    if (const Engine::Access state = m_engine->lock(); state->services.driverOf(m_id))
        definition = state->services[m_id.service].definition;
    const Report verdict = definition ? judge(*definition, error) : Report{error};

    const Transaction transaction(*m_engine);
    if (transaction.state().services.driverOf(m_id))
        transaction->deliver(m_id, &ServiceMachine::failed, verdict);
    else if (verdict.error.is(Error::Kind::Exception))
        warn(transaction, QStringLiteral("threw after its run"), verdict.error);
}

void Run::warn(const QString &what, const Error &error) const
{
    warn(Transaction(*m_engine), what, error);
}

void Run::warn(const Transaction &transaction, const QString &what, const Error &error) const
{
    m_engine->log().note(Tell::Warning{m_id.service, m_name, what, error},
                         transaction.state().services.warningLogOf(m_id), transaction->now().real);
}

void Run::callGuarded(QStringView callback, const Closure &function,
                      std::optional<Detail::SourceLocation> place)
{
    Error thrown;
    {
        const CallbackScope inside(*this);
        try {
            function();
        } catch (...) {
            const QString what = QStringView(u"%1 of").arg(callback);
            thrown = Error::fromCurrentException(place ? place->describe(what, m_name)
                                                       : QStringView(u"%1 '%2'").arg(what, m_name));
        }
    }
    if (thrown)
        fail(thrown);
}

bool Run::post(Closure function)
{
    // Under the lock, so that the job is either ahead of `stop` or refused.
    Transaction transaction(*m_engine);
    if (!isRunning() || m_hasRunCallback)
        return false;
    Closure call = [self = shared_from_this(), function = std::move(function),
                    now = transaction->now().awake] { self->callPosted(function, now); };
    transaction.afterUnlock().post(transaction.state().services.driverOf(m_id)->mailbox(),
                                   [self = shared_from_this(), call = std::move(call)]() mutable {
                                       self->m_scope.inTurn(std::move(call));
                                   });
    return true;
}

void Run::callPosted(const Closure &function, Instant postedAt)
{
    if (m_isAbandoned)
        return;
    m_dropsPosted = m_dropsPosted || !hasTimeForPosted(postedAt);
    if (m_dropsPosted) {
        report(&ServiceMachine::failed,
               Report{{Error::Kind::Timeout,
                       QStringLiteral("posted functions were dropped, to leave time for stop")}});
    } else {
        callGuarded(u"a posted function", function);
    }
}

// Only a shutdown abandons a run. In a restart, a backlog can take as long as it needs.
bool Run::hasTimeForPosted(Instant postedAt) const
{
    if (!m_cancellation.isCancelled())
        return true;
    const Transaction transaction(*m_engine);
    return transaction->state() != GroupState::Stopping
           || !transaction.state().services.driverOf(m_id)
           || transaction->service(m_id.service).hasTimeForCall(postedAt);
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
            self->callGuarded(u"an alarm", ring);
    };

    const Transaction transaction(*m_engine);
    if (!transaction.state().services.driverOf(m_id) || m_isAbandoned)
        return nullptr;
    const Alarms::Key key = transaction.state().alarms.set(at, std::move(job));
    return {bell.get(), [engine = m_engine, key, bell](const void *) {
                const Closure cancelled = Transaction(*engine).state().alarms.cancel(key);
                const std::lock_guard lock(bell->mutex);
                bell->cancelled = true;
            }};
}

} // namespace Steward::Private
