#include "runtime/engine/engine.h"

#include "platform/thisprocess.h"
#include "runtime/engine/callroute.h"
#include "runtime/engine/calls.h"
#include "runtime/engine/launching.h"
#include "runtime/engine/newsdesk.h"
#include "runtime/engine/timing.h"
#include "runtime/engine/transaction.h"
#include "runtime/threads/futures.h"
#include "runtime/threads/realtime.h"

#include <Steward/servicekind.h>

#include <QCoreApplication>

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

ServiceSpec specOf(const Service &service)
{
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
            .dependsOn = service.dependsOn,
            .autoStart = service.autoStart};
}

GroupSpec following(const Schedule &schedule, GroupSpec spec)
{
    spec.hasManualClock = schedule.isManual();
    return spec;
}

} // namespace

Engine::Engine(const GroupSpec &spec, const std::shared_ptr<Clock> &clock)
    : m_signalQueue(std::make_shared<SignalQueue>(spec.maxChildren)),
      m_schedule(Schedule::create(*this, clock)),
      m_state(following(*m_schedule, spec), quint32(realNow().time_since_epoch().count()),
              Platform::processorTime)
{
}

Error Engine::add(Service service)
{
    if (service.defect)
        return service.defect;
    ServiceSpec spec = specOf(service);
    const std::shared_ptr<const Service> definition = shareUserValue(std::move(service));
    const std::shared_ptr<BorrowedThread> borrowed =
        definition->thread ? borrowThread(*this, definition->thread) : nullptr;
    Log::prepare();

    Transaction transaction(*this);
    if (Error refusal = transaction->add(std::move(spec)))
        return refusal;
    const ServiceId id = transaction->latestId();
    transaction.state().services.add(id, {definition, borrowed});
    if (!definition->kind)
        return {};
    if (definition->kind->route)
        definition->kind->route->link(weak_from_this(), id);
    if (const std::shared_ptr<Engine> children = definition->kind->children.lock()) {
        transaction.afterUnlock().later([children, host = Nesting::Host{weak_from_this(), id}] {
            children->lock()->nesting.setHost(host);
        });
    }
    return {};
}

Error Engine::add(HealthCheck check)
{
    const CheckSpec spec{check.name, bool(check.check), check.type, check.interval, check.timeout};
    const std::shared_ptr<const HealthCheck> definition = shareUserValue(std::move(check));

    Transaction transaction(*this);
    if (Error refusal = transaction->add(spec))
        return refusal;
    transaction.state().checks.add(definition);
    return {};
}

Error Engine::start(StartOptions options)
{
    const std::shared_ptr<Engine> self = shared_from_this();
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
    const std::vector<std::weak_ptr<const Closure>> beforeStart = lock()->beforeStart;
    for (const std::weak_ptr<const Closure> &weak : beforeStart) {
        if (const std::shared_ptr<const Closure> job = weak.lock())
            (*job)();
    }
    {
        Transaction transaction(*this);
        if (Error refusal = transaction->startRefusal())
            return refusal;
        if (!m_helpers->open())
            return LoopThread::refusedBySystem();

        // These hold the engine until Stopped, whatever becomes of its owner.
        const auto onSignal = [self](int number) {
            self->stop({.cause = Outcome::Cause::Signal, .signalNumber = number});
        };
        supervision->assign([self] { self->tick(); }, onSignal);
        transaction.state().ticker.start(std::move(supervision));
        transaction.state().nesting.setParent(std::move(options.parent));
        joinParentsFeeds(transaction);
        m_schedule->engineStarted();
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
        lock()->ticker.keep(callback);
    }
    return {};
}

void Engine::callBeforeStart(std::weak_ptr<const Closure> job)
{
    const Access state = lock();
    std::erase_if(state->beforeStart, std::mem_fn(&std::weak_ptr<const Closure>::expired));
    state->beforeStart.push_back(std::move(job));
}

Error Engine::restart(const QString &name)
{
    return Transaction(*this)->restart(name);
}

Error Engine::switchOn(const QString &name)
{
    return Transaction(*this)->switchOn(name);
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
        if (!refusal)
            transaction.state().promises.awaitEnd({id, how}, promise);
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
    const std::vector<std::shared_ptr<Engine>> children = lock()->nesting.children();
    const Closure countDown =
        [self = shared_from_this(), then,
         left = std::make_shared<std::atomic<std::size_t>>(children.size() + 1)] {
            if (--*left > 0)
                return;
            Transaction transaction(*self);
            transaction.state().promises.awaitRefresh(transaction->refresh(), then);
        };
    for (const std::shared_ptr<Engine> &child : children)
        child->refreshThen(countDown);
    countDown();
}

void Engine::stop(const Outcome &trigger)
{
    Transaction(*this)->stop(trigger);
}

void Engine::drain()
{
    Transaction(*this)->drain();
}

void Engine::stopServices(Instant stopBy, Instant abandonAt)
{
    Log::prepare();
    Transaction(*this)->stopServices(stopBy, abandonAt);
}

void Engine::leaveBehind()
{
    m_isLeftBehind = true;
    m_log.silence();
}

void Engine::releaseUsersObjects()
{
    Disposal::Objects released; // declared first, so that they are destroyed after the unlock
    const Access state = lock();
    state->services.release(released);
    state->checks.release(released);
    state->threads.release(released);
    state->doneFutures.release(released);
}

std::optional<ServiceInfo> Engine::serviceInfo(const QString &name) const
{
    const Access state = lock();
    const ServiceMachine *service = state->machine.find(name);
    return service ? std::optional(service->info()) : std::nullopt;
}

QList<UnfinishedService> Engine::unfinished() const
{
    const Access state = lock();
    QList<UnfinishedService> unfinished = state->machine.unfinished();
    if (state->machine.state() != GroupState::Stopped) {
        for (const auto &[id, link] : state->nesting.links())
            link.addUnreported(unfinished);
    }
    return unfinished;
}

bool Engine::isPartOf(const Engine &other) const
{
    if (this == &other)
        return true;
    const std::shared_ptr<Engine> parent = lock()->nesting.parent().engine.lock();
    return parent && parent->isPartOf(other);
}

QFuture<Outcome> Engine::done()
{
    const Access state = lock();
    const std::optional<Outcome> outcome = state->machine.outcome();
    return outcome ? finishedFuture(*outcome) : state->doneFutures.add();
}

// On the supervision thread, when its timer fires.
void Engine::tick()
{
    {
        Transaction transaction(*this);
        transaction.state().ticker.expectArming();
        m_reports.flush(transaction);
        expireCalls(transaction, transaction->now().awake);
        transaction->tick();
        ringTimers(transaction);
        transaction.state().launchBurst.flush(transaction.afterUnlock());
        transaction.state().alarms.ring(transaction->now().real, transaction.afterUnlock());
    }
    const Access state = lock();
    state->ticker.arm(state->nextDeadline());
}

void Engine::rearm() const
{
    const Access state = lock();
    state->ticker.rearm(state->nextDeadline());
}

} // namespace Steward::Private
