#include "runtime/engine/engine.h"

#include "runtime/engine/effects.h"
#include "runtime/run/rundriver.h"
#include "runtime/threads/futures.h"
#include "runtime/threads/realtime.h"
#include "runtime/work/callroute.h"
#include "values/servicekind_p.h"
#include "values/threadcheck.h"

#include <QCoreApplication>

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

ServiceSpec specOf(const Service &service)
{
    const ServiceKindPrivate *builtIn = ServiceKindPrivate::of(&service);
    return {.name = service.name,
            .hasStart = bool(service.start),
            .hasRun = bool(service.run),
            .hasStop = service.stop || service.kind,
            .hasStatus = bool(service.status),
            .hasLiveness = bool(service.liveness),
            .hasReadiness = bool(service.readiness),
            .borrowsThread = service.thread != nullptr,
            .runToCompletion = service.runToCompletion,
            .importance = service.importance,
            .policy = service.restartPolicy,
            .probeInterval = service.probeInterval,
            .probeTimeout = service.probeTimeout,
            .startTimeout = service.startTimeout,
            .stopTimeout = service.stopTimeout,
            .noRestartReason = service.noRestartReason,
            .hasBuiltIn = bool(service.kind),
            .canComplete = service.kind && service.kind->canComplete,
            .takesCalls = builtIn && builtIn->route,
            .stopsAtOnceOnFailure = builtIn && builtIn->stopsAtOnceOnFailure,
            .isKillable = builtIn && builtIn->hasRemoteWorker,
            .dependsOn = service.dependsOn,
            .autoStart = service.autoStart};
}

} // namespace

Engine::Engine(const GroupSpec &spec, std::unique_ptr<Schedule> schedule)
    : WorkHost(spec, std::move(schedule)),
      m_news(spec.maxChildren)
{
    lock()->setInspector([this](RunId run) -> std::optional<Occupation> {
        const RunDriver *driver = m_services.driverOf(run);
        if (!driver || driver->run().hasRunCallback())
            return std::nullopt;
        return driver->mailbox()->watch().occupation();
    });
}

Error Engine::add(Service service)
{
    if (service.defect)
        return service.defect;
    const std::shared_ptr<const Service> definition = shareUserValue(std::move(service));
    const ServiceKindPrivate *builtIn = ServiceKindPrivate::of(definition.get());
    if (!builtIn || !builtIn->join)
        return admit(definition);

    if (Error refusal = builtIn->join(*definition))
        return refusal;
    Error refusal = admit(definition);
    if (refusal)
        builtIn->leave();
    return refusal;
}

Error Engine::admit(const std::shared_ptr<const Service> &definition)
{
    ServiceSpec spec = specOf(*definition);
    const std::shared_ptr<BorrowedThread> borrowed =
        definition->thread ? m_launcher.borrow(definition->thread) : nullptr;
    Log::prepare();

    Transaction transaction(*this);
    if (Error refusal = transaction->add(std::move(spec)))
        return refusal;
    ServiceRecord record{definition, borrowed};
    const ServiceKindPrivate *builtIn = ServiceKindPrivate::of(definition.get());
    if (builtIn && builtIn->leave) {
        record.leave =
            std::make_shared<Closure>([once = std::make_shared<std::once_flag>(),
                                       leave = builtIn->leave] { std::call_once(*once, leave); });
    }
    if (builtIn && builtIn->route) {
        record.work = std::make_shared<WorkQueue>(*this, definition->name);
        if (transaction->hasSuccessor(definition->name))
            record.work->follow(transaction, {CallAvailability::Coming}, nullptr);
        builtIn->route->link(record.work);
    }
    m_services.expect(std::move(record));
    return {};
}

Error Engine::add(HealthCheck check)
{
    const CheckSpec spec{check.name,    bool(check.check),
                         check.type,    check.interval,
                         check.timeout, check.check.target<ThreadCheck>() != nullptr};
    const std::shared_ptr<const HealthCheck> definition = shareUserValue(std::move(check));

    Transaction transaction(*this);
    if (Error refusal = transaction->add(spec))
        return refusal;
    m_checks.add(definition);
    return {};
}

Error Engine::start(StartOptions options)
{
    const std::shared_ptr<Engine> self = shared();
    if (Error refusal = read(&Machine::startRefusal))
        return refusal;
    if (!QCoreApplication::instance()) {
        return {Error::Kind::InvalidState,
                u"start() needs an application object; construct a QCoreApplication first"_s};
    }
    Log::prepare();
    // Outside the lock, because Qt tells the message handler of a thread that it cannot start.
    auto supervision = std::make_shared<SupervisionThread>();
    if (Error refusal = supervision->start(options.handleSignals))
        return refusal;
    const std::vector<std::weak_ptr<const Closure>> beforeStart =
        read([this](const Machine &) { return m_beforeStart; });
    for (const std::weak_ptr<const Closure> &weak : beforeStart) {
        if (const std::shared_ptr<const Closure> job = weak.lock())
            (*job)();
    }
    {
        Transaction transaction(*this);
        if (Error refusal = transaction->startRefusal())
            return refusal;
        if (!helpers().open())
            return LoopThread::refusedBySystem();

        // These hold the engine until Stopped, whatever becomes of its owner.
        const auto onSignal = [self](int number) {
            Transaction(*self)->stop({.cause = Outcome::Cause::Signal, .signalNumber = number},
                                     Platform::SignalTrap::timeAfter(number));
        };
        supervision->assign([self] { self->tick(); }, onSignal);
        m_ticker.start(std::move(supervision));
        if (const std::shared_ptr<Nesting> parent = options.parent.nesting.lock())
            m_news.join(transaction, of(parent->host()).m_news, options.parent.path);
        m_nesting.setParent(std::move(options.parent));
        schedule().engineStarted(self);
        m_hasStarted = true;
        if (options.parentToken.stop_requested())
            transaction->startStopped({.cause = Outcome::Cause::Parent});
        else
            transaction->start();
    }

    if (options.parentToken.stop_possible()) {
        const auto callback =
            std::make_shared<ParentWatch>(options.parentToken, [weak = std::weak_ptr(self)] {
                if (const std::shared_ptr<Engine> engine = weak.lock())
                    engine->stop({.cause = Outcome::Cause::Parent});
            });
        const Access locked = lock();
        m_ticker.keep(callback);
    }
    return {};
}

void Engine::callBeforeStart(std::weak_ptr<const Closure> job)
{
    const Access locked = lock();
    std::erase_if(m_beforeStart, std::mem_fn(&std::weak_ptr<const Closure>::expired));
    m_beforeStart.push_back(std::move(job));
}

QFuture<Error> Engine::end(const QString &name, Promises::End how)
{
    const auto promise = startedPromise<Error>();
    QFuture<Error> future = promise->future();
    Error refusal;
    {
        Transaction transaction(*this);
        const ServiceMachine *service = transaction->find(name);
        const ServiceId id = service ? service->id() : 0;
        refusal =
            how == Promises::End::Detach ? transaction->detach(name) : transaction->switchOff(name);
        // With no service, it was a child that had yet to join.
        if (!refusal && !service)
            return finishedFuture(Error());
        if (!refusal)
            m_promises.awaitEnd({id, how}, promise);
    }
    return refusal ? finishedFuture(logRefusal(refusal)) : future;
}

QFuture<void> Engine::refresh()
{
    auto promise = startedPromise<void>();
    QFuture<void> future = promise->future();
    refreshThen([promise] { promise->finish(); });
    return future;
}

// Children come first, because the health of their Supervisor's service is made from theirs.
void Engine::refreshThen(const Closure &then)
{
    const std::vector<std::shared_ptr<Nesting>> children = m_nesting.children();
    const Closure countDown =
        [self = shared(), then,
         left = std::make_shared<std::atomic<std::size_t>>(children.size() + 1)] {
            if (--*left > 0)
                return;
            Transaction transaction(*self);
            self->m_nesting.followAllHealth(transaction);
            self->m_promises.awaitRefresh(transaction->refresh(), then);
        };
    for (const std::shared_ptr<Nesting> &child : children)
        of(child->host()).refreshThen(countDown);
    countDown();
}

void Engine::stop(const Outcome &trigger)
{
    Transaction(*this)->stop(trigger);
}

void Engine::stopServices(Instant stopBy, Instant abandonAt)
{
    Log::prepare();
    m_nesting.stopServices(stopBy, abandonAt);
}

void Engine::subscribe(const std::shared_ptr<NewsQueue> &queue)
{
    const Access machine = lock();
    m_news.subscribe(queue, *machine, [&] { return m_nesting.listServices(*machine); });
}

void Engine::setStackTracer(HangTracer::Trace trace)
{
    const Access locked = lock();
    m_hangTracer.setTrace(std::move(trace));
}

HangTracer::Trace Engine::stackTracer() const
{
    const auto [own, parent] = read([this](const Machine &) {
        return std::pair(m_hangTracer.ownTrace(), m_nesting.parent().nesting.lock());
    });
    return own || !parent ? own : of(parent->host()).stackTracer();
}

// Waiting, and the end

QFuture<Error> Engine::whenReady(const QString &name)
{
    Transaction transaction(*this);
    return m_readyWaiters.add(transaction, name);
}

QFuture<Outcome> Engine::done()
{
    const Access machine = lock();
    const std::optional<Outcome> outcome = machine->outcome();
    return outcome ? finishedFuture(*outcome) : m_doneFutures.add();
}

std::optional<Engine::StoppedJob> Engine::whenStopped(Closure job)
{
    const Access machine = lock();
    if (machine->state() == GroupState::Stopped)
        return std::nullopt;
    return m_whenStopped.insert(m_whenStopped.end(), std::move(job));
}

void Engine::forget(StoppedJob job)
{
    const Access locked = lock();
    m_whenStopped.erase(job);
}

bool Engine::isFinishingDone() const
{
    const auto futures = read([this](const Machine &) { return m_doneFutures.finishing(); });
    return !std::ranges::all_of(futures, &QFuture<void>::isFinished);
}

bool Engine::hasAnswersUnderWay() const
{
    return read([this](const Machine &) { return m_work.hasAnswersUnderWay(); });
}

void Engine::serveCurrentThread()
{
    for (const std::shared_ptr<Nesting> &child : m_nesting.children())
        of(child->host()).serveCurrentThread();
    m_launcher.serveCurrentThread();
}

void Engine::endAbandonedWaits()
{
    Transaction transaction(*this);
    for (const auto &[id, record] : m_services) {
        if (record.driver && record.driver->run().isAbandoned())
            record.driver->endWaiting(transaction.afterUnlock());
    }
}

void Engine::leaveBehind()
{
    m_isLeftBehind = true;
    log().silence();
}

void Engine::giveObjectsBack()
{
    Transaction transaction(*this);
    for (const auto &[id, record] : m_services) {
        if (record.leave)
            transaction.afterUnlock().later(*record.leave);
    }
}

void Engine::releaseUsersObjects()
{
    giveObjectsBack();
    Disposal::Objects released; // declared first, so that they are destroyed after the unlock
    Transaction transaction(*this);
    if (transaction->state() == GroupState::NeverStarted) {
        m_readyWaiters.cancelAll(transaction.afterUnlock());
        for (const auto &[id, record] : m_services) {
            if (record.work)
                record.work->close(transaction);
        }
    }
    m_services.release(released);
    m_checks.release(released);
    m_launcher.release(released);
    m_doneFutures.release(released);
}

// Transactions

void Engine::beginChange(Transaction &transaction)
{
    m_nesting.reportStuckChildren(transaction);
}

void Engine::applyEffects(Transaction &transaction)
{
    // An effect may fail at once, and so add to the effects.
    const Effects apply(*this, transaction);
    do {
        for (; !transaction->effects().empty(); m_effectsInHand.clear()) {
            m_effectsInHand.swap(transaction->effects());
            for (Effect &effect : m_effectsInHand)
                std::visit(apply, effect);
        }
    } while (m_work.makeOneReport(transaction));

    constexpr std::size_t MostKept = 1'024;
    if (m_effectsInHand.capacity() > MostKept)
        m_effectsInHand.shrink_to_fit();
}

void Engine::endChange(Transaction &transaction)
{
    m_launcher.deleteEndedThreads(transaction);
    transaction->setOuterTimeout(m_work.nextSweep());
    if (m_ticker.needsRearming(nextDeadline(*transaction), transaction->now().real)) {
        transaction.afterUnlock().post(m_ticker.mailbox(), [self = shared()] {
            const Access machine = self->lock();
            self->m_ticker.rearm(self->nextDeadline(*machine));
        });
    }
}

// For runs

void Engine::listEarliestTimer(Transaction &, RunId run, Instant due)
{
    m_services.listEarliestTimer(run, due);
}

std::shared_ptr<WorkQueue> Engine::workQueueOf(Transaction &transaction, RunId run)
{
    const RunDriver *driver = m_services.driverOf(run);
    if (!driver || transaction->state() == GroupState::Stopped)
        return nullptr;
    std::shared_ptr<WorkQueue> &queue = m_services[run.service].work;
    if (!queue) {
        queue = std::make_shared<WorkQueue>(*this, driver->run().name());
        queue->join(transaction, run.service);
        transaction->deliver(run, &ServiceMachine::useWork);
    }
    return queue;
}

LogShare &Engine::warningLogOf(Transaction &, RunId run)
{
    return m_services.warningLogOf(run);
}

void Engine::retire(Transaction &transaction, RunId run)
{
    m_nesting.unlink(transaction, run);
    if (transaction->state() == GroupState::Stopped)
        m_nesting.tellParentOfHealth(transaction);
    m_services.listEarliestTimer(run, Never);
    ServiceRecord &record = m_services[run.service];
    if (!m_launcher.hasThread(run.service))
        record.outstanding.reset();
    std::exchange(record.driver, nullptr)->retire();
}

void Engine::block(Waiter &waiter)
{
    Access machine = lock();
    const Waiters::Place place = m_waiters.add(waiter);
    machine.waitUntil(waiter.woken, Never, [&] { return waiter.isOver(*machine); });
    m_waiters.remove(place);

    // Tells a manual clock that something has happened, so that it does not take the engine for
    // idle.
    schedule().hold();
    if (m_services.driverOf(waiter.owner))
        m_services[waiter.owner.service].resumedAt = realNow();
}

void Engine::awaitDrainTokens()
{
    const auto tokens = read([this](const Machine &) { return m_drainTokens.notRaisedYet(); });
    awaitHelper([&] { return std::ranges::all_of(tokens, &std::stop_token::stop_requested); });
}

std::shared_ptr<RunHost> Engine::startingHost() const
{
    return m_hasStarted ? nullptr : m_nesting.startingHost();
}

// Time

Instant Engine::nextDeadline(const Machine &machine) const
{
    const Deadlines deadlines = machine.deadlines();
    const Instant onSchedule = machine.spec().hasManualClock
                                   ? Never
                                   : std::min(deadlines.schedule, m_services.nextTimer());
    return std::min({deadlines.real, onSchedule, m_alarms.next(), m_launcher.nextDeadline()});
}

// On the supervision thread, when its timer fires.
void Engine::tick()
{
    {
        Transaction transaction(*this);
        m_ticker.expectArming();
        reports().flush(transaction);
        m_work.sweep(transaction);
        transaction.applyEffects();
        transaction->tick();
        m_services.ringTimers(transaction);
        m_launcher.tick(transaction);
        m_alarms.ring(transaction->now().real, transaction.afterUnlock());
    }
    const Access machine = lock();
    m_ticker.arm(nextDeadline(*machine));
}

Instant Engine::nextDueOnSchedule() const
{
    const Access machine = lock();
    return std::min(
        {machine->deadlines().schedule, m_services.nextTimer(), m_waiters.nextSleeperDue()});
}

void Engine::catchUpWithSchedule()
{
    Transaction transaction(*this);
    transaction->tick();
    m_services.ringTimers(transaction);
    m_waiters.wakeSleepers(transaction->now().schedule);
}

void Engine::inspect(
    const std::function<void(const Machine &, ServiceTable &, const Waiters &)> &look)
{
    const Access machine = lock();
    look(*machine, m_services, m_waiters);
}

} // namespace Steward::Private
