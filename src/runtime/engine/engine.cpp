// An engine's requests and its timer.

#include "runtime/engine/engine.h"

#include "platform/thisprocess.h"
#include "runtime/engine/futures.h"
#include "runtime/engine/inbox.h"
#include "runtime/engine/transaction.h"
#include "runtime/run/run.h"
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
            .canComplete = service.kind && service.kind->canComplete};
}

GroupSpec withClock(GroupSpec spec, const std::shared_ptr<Clock> &clock)
{
    spec.hasManualClock = bool(SteppedTime::of(clock));
    return spec;
}

std::unique_ptr<Stepping> steppingFor(Engine &engine, const std::shared_ptr<Clock> &clock)
{
    std::shared_ptr<SteppedTime> time = SteppedTime::of(clock);
    return time ? std::make_unique<Stepping>(engine, std::move(time)) : nullptr;
}

} // namespace

Engine::Engine(const GroupSpec &spec, const std::shared_ptr<Clock> &clock)
    : m_notices(std::make_shared<Notices>(spec.maxChildren)),
      m_stepping(steppingFor(*this, clock)),
      m_machine(withClock(spec, clock), quint32(realNow().time_since_epoch().count()),
                Platform::processorTime)
{
}

Error Engine::add(Service service)
{
    if (service.defect)
        return service.defect;
    ServiceSpec spec = specOf(service);
    const auto definition = shareUserValue(std::move(service));
    const std::shared_ptr<BorrowedThread> borrowed =
        definition->thread ? borrow(definition->thread) : nullptr;
    Log::prepare();

    Transaction transaction(*this);
    if (Error refusal = transaction->add(std::move(spec)))
        return refusal;
    Slot &slot = m_slots[transaction->latestId()];
    slot.service = definition;
    slot.borrowed = borrowed;
    if (definition->kind && definition->kind->inbox)
        definition->kind->inbox->link(weak_from_this(), transaction->latestId());
    if (const auto children = definition->kind ? definition->kind->children.lock() : nullptr) {
        transaction.later([children, host = std::pair(weak_from_this(), transaction->latestId())] {
            const std::lock_guard lock(children->m_mutex);
            children->m_host = host;
        });
    }
    return {};
}

Error Engine::add(HealthCheck check)
{
    const CheckSpec spec{check.name, bool(check.check), check.type, check.interval, check.timeout};
    const auto definition = shareUserValue(std::move(check));

    Transaction transaction(*this);
    if (Error refusal = transaction->add(spec))
        return refusal;
    m_checks.push_back({definition});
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
    const std::shared_ptr<Run> parent = options.parent.lock();
    // Outside the lock, as Qt tells the message handler of a thread that it cannot start.
    auto supervision = std::make_shared<SupervisionThread>();
    if (Error refusal = supervision->start(options.handleSignals))
        return refusal;
    {
        Transaction transaction(*this);
        if (Error refusal = transaction->startRefusal())
            return refusal;
        if (!m_helpers->open())
            return LoopThread::refusedBySystem();

        // These hold the engine until Stopped, whatever becomes of its owner.
        supervision->assign([self] { self->tick(); },
                            [self](int number) {
                                self->stop(
                                    {.cause = Outcome::Cause::Signal, .signalNumber = number});
                            });
        m_supervision = std::move(supervision);
        if (m_stepping)
            m_stepping->time().follow(std::shared_ptr<Stepping>(self, m_stepping.get()));
        m_parent = options.parent;
        if (parent) {
            m_parentEngine = parent->engine();
            m_path = parent->engine()->m_path + parent->name() + u'/';
        }
        if (options.parentToken.stop_requested())
            transaction->startStopped({.cause = Outcome::Cause::Parent});
        else
            transaction->start();
    }

    if (options.parentToken.stop_possible()) {
        auto callback = std::make_shared<std::stop_callback<Job>>(
            options.parentToken, [weak = std::weak_ptr(self)] {
                if (const auto engine = weak.lock())
                    engine->stop({.cause = Outcome::Cause::Parent});
            });
        const std::lock_guard lock(m_mutex);
        if (m_supervision)
            m_onParentToken = std::move(callback);
    }
    return {};
}

Error Engine::restart(const QString &name)
{
    return Transaction(*this)->restart(name);
}

QFuture<Error> Engine::detach(const QString &name)
{
    const auto promise = startedPromise<Error>();
    QFuture<Error> future = promise->future();
    Error refusal;
    {
        Transaction transaction(*this);
        const ServiceMachine *service = transaction->find(name);
        const ServiceId id = service ? service->id() : 0;
        refusal = transaction->detach(name);
        if (!refusal)
            m_detaches.emplace(id, promise);
    }
    return refusal ? finishedFuture(logRefusal(refusal)) : future;
}

QFuture<void> Engine::refresh()
{
    auto promise = startedPromise<void>();
    QFuture<void> future = promise->future();
    Transaction transaction(*this);
    m_refreshes.emplace_back(transaction->refresh(), std::move(promise));
    return future;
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

QFuture<Outcome> Engine::done()
{
    const std::lock_guard lock(m_mutex);
    if (const std::optional<Outcome> outcome = m_machine.outcome())
        return finishedFuture(*outcome);
    return m_donePromises.emplace_back(startedPromise<Outcome>())->future();
}

void Engine::cancelAlarm(const AlarmKey &key)
{
    decltype(m_alarms)::node_type cancelled; // users' captures, so it must outlast the lock
    const Transaction transaction(*this);
    cancelled = m_alarms.extract(key);
}

std::optional<ServiceInfo> Engine::serviceInfo(const QString &name) const
{
    const std::lock_guard lock(m_mutex);
    const ServiceMachine *service = m_machine.find(name);
    return service ? std::optional(service->info()) : std::nullopt;
}

QList<UnfinishedService> Engine::unfinished() const
{
    const std::lock_guard lock(m_mutex);
    QList<UnfinishedService> unfinished = m_machine.unfinished();
    if (m_machine.state() == GroupState::Stopped)
        return unfinished;
    for (const std::shared_ptr<Run> &adopter : m_adopters)
        adopter->addUnreportedChildren(unfinished);
    return unfinished;
}

bool Engine::isPartOf(const Engine &other) const
{
    if (this == &other)
        return true;
    std::unique_lock lock(m_mutex);
    const auto parent = m_parentEngine.lock();
    lock.unlock();
    return parent && parent->isPartOf(other);
}

Now Engine::now() const
{
    const Instant real = realNow();
    return {real, m_stepping ? m_stepping->time().now() : real, QDateTime::currentDateTimeUtc()};
}

Instant Engine::nextDeadline() const
{
    const Deadlines deadlines = m_machine.deadlines();
    const Instant alarm = m_alarms.empty() ? Never : m_alarms.begin()->first.first;
    return std::min({deadlines.real, m_stepping ? Never : deadlines.schedule, alarm});
}

// When a manual clock has moved.
void Engine::advance()
{
    Transaction(*this)->tick();
}

// On the supervision thread, at the timeout.
void Engine::tick()
{
    {
        Transaction transaction(*this);
        m_wakesAt = Instant::min(); // no need to ask for rearm(), which follows
        transaction.expireCalls(transaction->now().awake);
        transaction->tick();
        transaction.ringAlarms(transaction->now().real);
    }
    const std::lock_guard lock(m_mutex);
    m_wakesAt = nextDeadline();
    if (m_supervision)
        m_supervision->wakeAt(m_wakesAt);
}

// On the supervision thread, when another has moved the next deadline.
void Engine::rearm()
{
    const std::lock_guard lock(m_mutex);
    const Instant now = realNow();
    const bool busy = now - std::exchange(m_lastRearmed, now) < 2 * Transaction::BusyTick;
    // While deadlines come and go quickly, one short timeout spares a wake-up for each of them.
    m_wakesAt = std::min(nextDeadline(), busy ? now + Transaction::BusyTick : Never);
    if (m_supervision)
        m_supervision->wakeAt(m_wakesAt);
}

} // namespace Steward::Private
