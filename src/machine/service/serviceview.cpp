#include "machine/service/serviceview.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

HealthViews notServing(const QString &why)
{
    return {{Health::Degraded, why}, {Health::Degraded, why}, {Health::Unhealthy, why}};
}

// It is being restarted, so the process need not be.
HealthViews recoveringFrom(const Error &failure)
{
    const CheckResult down(failure);
    return {down, {Health::Degraded, down.message}, down};
}

} // namespace

HealthViews ServiceView::health() const
{
    HealthViews views = ownHealth();
    // Its process is about to be killed, so the host's need not be.
    if (m_facts.spec.isKillable && m_facts.run && m_facts.run->probes.anyOverdue() && !isStuck())
        views.liveness.health = std::min(views.liveness.health, Health::Degraded);
    if (const std::optional<Obstacle> cause = obstacle())
        views.blockedBy = cause->service;
    return views;
}

HealthViews ServiceView::ownHealth() const
{
    const ServiceInfo &info = m_facts.info;
    switch (state()) {
    case ServiceState::Running:
        return runningHealth();
    case ServiceState::Waiting:
        return waitingHealth();
    case ServiceState::Off:
        return offHealth(u"switched off"_s);
    case ServiceState::Abandoned:
        return HealthViews::all({Health::Unhealthy, u"abandoned"_s});
    case ServiceState::Failed:
        return HealthViews::all(info.error);
    default:
        break;
    }

    if (isStuck())
        return stuckHealth();
    if (const QString awaited = m_facts.work ? m_facts.work->whatIsAwaited() : QString();
        !awaited.isEmpty()) {
        if (m_facts.run && m_facts.run->probes.anyOverdue())
            return HealthViews::all({Health::Unhealthy, awaited + u"; it does not answer"_s});
        return m_facts.isFailing ? recoveringFrom(Error(awaited + u"; it has failed"_s, info.error))
                                 : notServing(awaited);
    }
    if (m_facts.isFailing)
        return recoveringFrom(info.error);
    if (state() == ServiceState::Pending)
        return HealthViews::notYet(u"not started"_s);
    if (state() == ServiceState::Stopped)
        return notServing(u"stopped"_s);
    if (state() == ServiceState::Starting && !isCancelled()) {
        HealthViews views = HealthViews::notYet(u"starting"_s);
        if (m_facts.run->start.isSlow())
            views.status = {Health::Degraded, StartWatch::slowMessage()};
        return views;
    }
    if (m_facts.sequel == Sequel::Complete)
        return {};
    HealthViews views = notServing(u"stopping"_s);
    if (m_facts.run && m_facts.run->probes.anyOverdue())
        views.status = {Health::Unhealthy, u"stopping; it does not answer"_s};
    return views;
}

// No restart can follow while it is stuck, so only a restart of the process would help.
HealthViews ServiceView::stuckHealth() const
{
    const ServiceInfo &info = m_facts.info;
    if (m_facts.sequel == Sequel::Restart)
        return HealthViews::all(Error(u"the restart waits for the previous run"_s, info.stopError));
    return HealthViews::all(m_facts.isFailing ? info.error : info.stopError);
}

HealthViews ServiceView::runningHealth() const
{
    HealthViews views = m_facts.run->probes.health();
    if (const CheckResult work = m_facts.work ? m_facts.work->health() : CheckResult();
        work.health == Health::Unhealthy) {
        views = HealthViews::all(work);
    } else if (work.health > views.status.health) {
        views.status = work;
    }
    if (const QString &children = m_facts.unwellChildren; !children.isEmpty()) {
        for (CheckResult *view : {&views.status, &views.liveness, &views.readiness}) {
            if (view->health == Health::Ok)
                *view = {Health::Degraded, children};
        }
    }
    if (m_facts.relapses && views.status.health == Health::Ok) {
        if (CheckResult relapse = m_facts.relapses->health(); relapse.health != Health::Ok)
            views.status = std::move(relapse);
    }
    if (m_facts.run->phase == RunPhase::Leaving) {
        const std::optional<Obstacle> fault = graph().faultBefore(id());
        if (fault && views.status.health == Health::Ok)
            views.status = {Health::Degraded, fault->description()};
        views.readiness = {Health::Unhealthy, u"it stops once its dependants have"_s};
    }
    return views;
}

HealthViews ServiceView::waitingHealth() const
{
    QString why = graph().describeWait(id());
    if (why.isEmpty())
        why = u"waiting for its dependants to stop"_s;
    const std::optional<Obstacle> cause = obstacle();
    if (cause)
        why += u"; "_s + cause->description();

    if (m_facts.isFailing)
        return recoveringFrom(Error(why + u"; its last run failed"_s, m_facts.info.error));
    if (!cause)
        return {{Health::Ok, why}, {}, {Health::Unhealthy, why}};
    return cause->why == Obstacle::Why::Off ? offHealth(why) : notServing(why);
}

HealthViews ServiceView::offHealth(const QString &why) const
{
    if (!m_facts.group.isController() || m_facts.spec.importance == Importance::Optional)
        return {{Health::Ok, why}, {}, {}};
    return {{Health::Degraded, why}, {}, {Health::Unhealthy, why}};
}

// A fault says more than a service that is merely switched off.
std::optional<Obstacle> ServiceView::obstacle() const
{
    if (!graph().contains(id()) || !wantsAnotherRun())
        return std::nullopt;
    const std::optional<Obstacle> fault = graph().faultBefore(id());
    return fault ? fault : graph().haltBefore(id());
}

bool ServiceView::wantsAnotherRun() const
{
    const bool isToRunAgain = m_facts.sequel == Sequel::Retry || m_facts.sequel == Sequel::Restart;
    return !isLeavingForGood()
           && (state() == ServiceState::Waiting || state() == ServiceState::Backoff
               || (isEnding() && isToRunAgain));
}

DependencyStatus ServiceView::dependencyStatus() const
{
    using Why = Obstacle::Why;
    const ServiceRun *run = m_facts.run;
    const QString &name = m_facts.spec.name;
    const bool hasEnded = isEnding() || (!run && state() != ServiceState::Pending);

    DependencyStatus status{.isReady = isReady(),
                            .serves = isDone() || (state() == ServiceState::Running && !isEnding()),
                            .hasRun = run && !isStuck() && !run->stop.isOvertaken(),
                            .hasFailed = run && !isDone() && !run->isSound()};
    if (m_facts.info.switchedOff) {
        status.halt = {name, Why::Off};
    } else if (wantsAnotherRun()) {
        status.fault = graph().faultBefore(id());
        status.halt = graph().haltBefore(id());
    } else if (hasEnded && !isDone()) {
        status.fault =
            status.halt = {name, m_facts.sequel == Sequel::Fail ? Why::Failed : Why::Stopped};
    }
    if (m_facts.isFailing && !status.fault && !status.halt)
        status.fault = {name, Why::Failing};
    return status;
}

bool ServiceView::isDone() const
{
    return state() == ServiceState::Completed || (isEnding() && m_facts.sequel == Sequel::Complete);
}

bool ServiceView::isReady() const
{
    return availability() == Availability::Ready && (isDone() || !isEnding());
}

Availability ServiceView::availability() const
{
    switch (state()) {
    case ServiceState::Failed:
    case ServiceState::Stopped:
    case ServiceState::Off:
        return Availability::Ended;
    case ServiceState::Waiting:
        return graph().haltBefore(id()) ? Availability::Ended : Availability::NotYet;
    case ServiceState::Running:
        return m_facts.readiness.health == Health::Unhealthy ? Availability::NotYet
                                                             : Availability::Ready;
    case ServiceState::Completed:
        return Availability::Ready;
    default:
        return Availability::NotYet;
    }
}

CallAvailability ServiceView::callAvailability() const
{
    if (state() == ServiceState::Running)
        return CallAvailability::Running;
    if (isLeavingForGood())
        return CallAvailability::None;
    if (state() == ServiceState::Pending)
        return CallAvailability::NotStarted;
    const bool isComing = (wantsAnotherRun() || !isCancelled()) && !graph().haltBefore(id());
    return isComing ? CallAvailability::Coming : CallAvailability::None;
}

Activity ServiceView::activity() const
{
    const ServiceRun *run = m_facts.run;
    if (!run)
        return m_facts.isThreadEnding ? Activity::Ending : Activity::Idle;
    if (isStuck())
        return Activity::Stuck;
    const bool awaitsTurn = run->phase.owesStop() && !run->isInRunCallback;
    if (isCancelled() && !awaitsTurn)
        return Activity::Ending;
    if (run->phase.isStarting())
        return Activity::Starting;
    if (run->probes.anyAwaited())
        return Activity::Probing;
    if (run->isInRunCallback)
        return Activity::InRun;
    return run->probes.anyInFlight() ? Activity::Stuck : Activity::Idle;
}

QString ServiceView::restartRefusal() const
{
    if (!m_facts.group.hasStarted())
        return u"nothing runs yet; call start() first"_s;
    const QString refusal = switchRefusal();
    return refusal.isEmpty() && m_facts.info.switchedOff
               ? u"it is switched off; call startService()"_s
               : refusal;
}

QString ServiceView::switchRefusal() const
{
    if (m_facts.group.isShuttingDown())
        return u"shutdown has begun"_s;
    if (m_facts.isDetaching)
        return u"it is being detached"_s;
    return m_facts.spec.noRestartReason;
}

} // namespace Steward::Private
