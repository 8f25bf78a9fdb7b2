// What a service's state looks like from outside.

#include "machine/servicemachine.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

void ServiceMachine::publish()
{
    if (m_group.hasStopped())
        return;

    dropUnreachableCalls();
    m_health = foldHealth();
    if (const std::optional<Obstacle> cause = obstacle())
        m_health.blockedBy = cause->service;
    const std::pair allows(restartRefusal().isEmpty(), switchRefusal().isEmpty());
    if (m_info.health != m_health.status.health || m_info.healthMessage != m_health.status.message
        || m_info.blockedBy != m_health.blockedBy) {
        m_info.blockedBy = m_health.blockedBy;
        m_info.health = m_health.status.health;
        m_info.healthMessage = m_health.status.message;
        m_changed = true;
    }
    // A controller's own move to Stopping speaks for all of its services.
    if (allows != std::pair(m_info.canRestart, m_info.canSwitch)) {
        std::tie(m_info.canRestart, m_info.canSwitch) = allows;
        m_changed = m_changed || !m_group.isController() || !m_group.isShuttingDown();
    }

    // While a run winds down, details wait for the transition that is about to come.
    const bool windingDown = m_run && m_run->cancelled && !m_run->writtenOff;
    if (m_progressed || (m_changed && (m_urgent || !windingDown))) {
        extendHistory();
        m_info.revision = ++m_group.revision;
        m_group.tell(Tell::Changed{m_info, !m_changed});
        m_changed = m_progressed = false;
    }
    m_urgent = false;
}

void ServiceMachine::extendHistory()
{
    const bool moved = std::exchange(m_moved, false);
    const ServiceState state = m_info.state;
    QList<HistoryEntry> &history = m_info.history;
    if (state == ServiceState::Pending || state == ServiceState::Starting
        || state == ServiceState::Stopping
        || (!moved && !history.isEmpty() && history.constLast().health == m_info.health)) {
        return;
    }
    // Built anew at its exact size, as the copies that were told still share the old one.
    const qsizetype kept = std::min<qsizetype>(history.size(), ServiceInfo::HistoryLength - 1);
    QList<HistoryEntry> longer;
    longer.reserve(kept + 1);
    std::copy(history.cend() - kept, history.cend(), std::back_inserter(longer));
    longer.append({state, m_info.health, m_group.now.wall});
    history = std::move(longer);
}

HealthViews ServiceMachine::runningHealth() const
{
    HealthViews views = m_run->probes.health();
    if (views.status.health == Health::Ok && m_run->losesCallsUntil != Never)
        views.status = {Health::Degraded,
                        u"it does not keep up with its calls; some timed out or never ran"_s};
    if (m_run->leavesFor) {
        const std::optional<Obstacle> fault = m_group.graph.faultBefore(id());
        if (fault && views.status.health == Health::Ok)
            views.status = {Health::Degraded, fault->description()};
        views.readiness = {Health::Unhealthy, u"it stops once its dependants have"_s};
    }
    return views;
}

HealthViews ServiceMachine::waitingHealth() const
{
    QString why = m_group.graph.describeWait(id());
    if (why.isEmpty())
        why = u"waiting for its dependants to stop"_s;
    const std::optional<Obstacle> cause = obstacle();
    if (cause)
        why += u"; "_s + cause->description();

    const CheckResult notReady(Health::Unhealthy, why);
    if (m_failing) {
        const CheckResult down(Error(why + u"; its last run failed"_s, m_info.error));
        return {down, {Health::Degraded, down.message}, down};
    }
    if (!cause)
        return {{Health::Ok, why}, {}, notReady};
    if (cause->why == Obstacle::Why::Off)
        return offHealth(why);
    return {{Health::Degraded, why}, {Health::Degraded, why}, notReady};
}

HealthViews ServiceMachine::offHealth(const QString &why) const
{
    if (!m_group.isController() || m_spec.importance == Importance::Optional)
        return {{Health::Ok, why}, {}, {}};
    return {{Health::Degraded, why}, {}, {Health::Unhealthy, why}};
}

// A fault says more than a service that is merely switched off.
std::optional<Obstacle> ServiceMachine::obstacle() const
{
    if (!m_group.graph.contains(id()) || !wantsAnotherRun())
        return std::nullopt;
    const std::optional<Obstacle> fault = m_group.graph.faultBefore(id());
    return fault ? fault : m_group.graph.haltBefore(id());
}

// Whether it is between two runs, or before the first, with nothing but a wait in the way.
bool ServiceMachine::wantsAnotherRun() const
{
    if (m_group.isShuttingDown() || m_detaching)
        return false;
    return m_info.state == ServiceState::Waiting || m_info.state == ServiceState::Backoff
           || (isEnding() && (m_next == Next::Retry || m_next == Next::Restart));
}

Standing ServiceMachine::standing() const
{
    using Why = Obstacle::Why;
    const ServiceState state = m_info.state;
    const bool hasEnded = isEnding() || (!m_run && state != ServiceState::Pending);
    const bool isDone =
        state == ServiceState::Completed || (isEnding() && m_next == Next::Complete);

    Standing standing{.isReady = availability() == Availability::Ready && (isDone || !isEnding()),
                      .serves = isDone || (state == ServiceState::Running && !isEnding()),
                      .hasRun = m_run && !m_run->writtenOff && !m_overtaken};
    if (m_info.switchedOff) {
        standing.halt = {m_spec.name, Why::Off};
    } else if (wantsAnotherRun()) {
        standing.fault = m_group.graph.faultBefore(id());
        standing.halt = m_group.graph.haltBefore(id());
    } else if (hasEnded && !isDone) {
        standing.fault =
            standing.halt = {m_spec.name, m_next == Next::Fail ? Why::Failed : Why::Stopped};
    }
    if (m_failing && !standing.fault && !standing.halt)
        standing.fault = {m_spec.name, Why::Failing};
    return standing;
}

HealthViews ServiceMachine::foldHealth() const
{
    const ServiceState state = m_info.state;
    if (state == ServiceState::Running)
        return runningHealth();
    if (state == ServiceState::Waiting)
        return waitingHealth();
    if (state == ServiceState::Off)
        return offHealth(u"switched off"_s);
    if (state == ServiceState::Abandoned)
        return HealthViews::all({Health::Unhealthy, u"abandoned"_s});
    if (state == ServiceState::Failed)
        return HealthViews::all(m_info.error);
    if (m_run && m_run->writtenOff && m_next == Next::Restart)
        return HealthViews::all(
            Error(u"the restart waits for the previous run"_s, m_info.stopError));
    if (m_failing) {
        const CheckResult down(m_info.error);
        return {down, {Health::Degraded, down.message}, down};
    }

    const auto notServing = [](const QString &why) {
        return HealthViews{
            {Health::Degraded, why}, {Health::Degraded, why}, {Health::Unhealthy, why}};
    };
    if (state == ServiceState::Pending)
        return HealthViews::notYet(u"not started"_s);
    if (state == ServiceState::Stopped)
        return notServing(u"stopped"_s);
    if (state == ServiceState::Starting && !isCancelled()) {
        HealthViews views = HealthViews::notYet(u"starting"_s);
        if (m_run->isSlowToStart)
            views.status = {Health::Degraded, slowStartMessage()};
        return views;
    }
    if (m_next == Next::Complete)
        return {};

    HealthViews views = notServing(u"stopping"_s);
    if (m_run && m_run->writtenOff)
        views.status = views.readiness = m_info.stopError;
    return views;
}

QString ServiceMachine::restartRefusal() const
{
    if (!m_group.hasStarted())
        return u"nothing runs yet; call start() first"_s;
    const QString refusal = switchRefusal();
    return refusal.isEmpty() && m_info.switchedOff ? u"it is switched off; call startService()"_s
                                                   : refusal;
}

QString ServiceMachine::switchRefusal() const
{
    if (m_group.isShuttingDown())
        return u"shutdown has begun"_s;
    if (m_detaching)
        return u"it is being detached"_s;
    return m_spec.noRestartReason;
}

ServiceMachine::Activity ServiceMachine::activity() const
{
    if (!m_run)
        return m_thread == Thread::Ending ? Activity::Ending : Activity::Idle;
    if (m_run->writtenOff)
        return Activity::Stuck;
    const bool awaitsTurn = m_run->stage == Run::Stage::Started && !m_run->inRun;
    if (m_run->cancelled && !awaitsTurn)
        return Activity::Ending;
    if (m_run->stage == Run::Stage::Starting)
        return Activity::Starting;
    if (m_run->probes.anyAwaited())
        return Activity::Probing;
    if (m_run->inRun)
        return Activity::InRun;
    return m_run->probes.anyInFlight() ? Activity::Stuck : Activity::Idle;
}

Instant ServiceMachine::endBy() const
{
    if (!m_run || m_run->writtenOff)
        return m_group.now.awake;
    if (!m_run->cancelled)
        return Never;
    return std::min({m_run->stopBy, m_turnEndsAt.value_or(Never), m_group.abandonAt});
}

Instant ServiceMachine::finalDeadline() const
{
    if (!m_run || m_run->writtenOff || !m_run->cancelled)
        return endBy();
    return std::min({m_run->stopBy, m_overrunsAt, m_group.abandonAt});
}

ServiceMachine::Availability ServiceMachine::availability() const
{
    const ServiceState state = m_info.state;
    if (state == ServiceState::Failed || state == ServiceState::Stopped
        || state == ServiceState::Off
        || (state == ServiceState::Waiting && m_group.graph.haltBefore(id())))
        return Availability::Ended;
    const bool isReady =
        state == ServiceState::Running && m_health.readiness.health != Health::Unhealthy;
    return isReady || state == ServiceState::Completed ? Availability::Ready : Availability::NotYet;
}

ServiceMachine::Prospect ServiceMachine::prospect() const
{
    const ServiceState state = m_info.state;
    if (state == ServiceState::Running)
        return Prospect::Running;
    if (m_group.isShuttingDown() || m_detaching)
        return Prospect::None;
    if (state == ServiceState::Pending)
        return Prospect::NotStarted;
    const bool isComing = (wantsAnotherRun() || !isCancelled()) && !m_group.graph.haltBefore(id());
    return isComing ? Prospect::Coming : Prospect::None;
}

bool ServiceMachine::hasTimeForCall(Instant waitingSince) const
{
    // A Worker that has failed would most likely fail each of them too.
    if (m_run->cancelled && m_next == Next::Retry && prospect() == Prospect::Coming)
        return false;
    return m_group.now.awake < timeForCallEndsAt(waitingSince);
}

// The call may use four fifths of the time in which it could have run. In a shutdown that time
// began at the trigger, not at the service's turn, so a late turn is not spent on an old backlog.
Instant ServiceMachine::timeForCallEndsAt(Instant waitingSince) const
{
    const Instant end = endBy();
    if (end == Never)
        return Never;
    const Instant stopBegan =
        m_group.isShuttingDown() ? m_group.stoppingSince : m_run->stopTimedFrom;
    const Instant since = std::min(std::max(waitingSince, stopBegan), end);
    const Instant limit = std::min(end, after(since, m_spec.stopTimeout.value_or(Duration::max())));
    return end - (limit - since) / 5;
}

Deadlines ServiceMachine::deadlines() const
{
    Deadlines deadlines{std::min({m_announceBy, m_detach.deadline(), m_switchOff.deadline()}),
                        m_retryAt};
    if (holdsItsTurn())
        deadlines.include({std::min(m_overrunsAt, m_overtakeAt)});
    if (m_run) {
        for (const Deadlines &due :
             {Deadlines{m_run->stopBy, std::min(m_run->resetAt, m_run->losesCallsUntil)},
              startTimesOutAt(), startIsSlowAt(), graceEndsAt(), m_run->probes.deadlines()}) {
            deadlines.include(due);
        }
    }
    return deadlines;
}

Deadlines ServiceMachine::startTimesOutAt() const
{
    if (m_run->cancelled || m_run->stage != Run::Stage::Starting || !m_spec.startTimeout)
        return {};
    return {.real = m_run->startTimer.reaches(*m_spec.startTimeout).real};
}

Deadlines ServiceMachine::startIsSlowAt() const
{
    if (m_run->cancelled || m_run->stage != Run::Stage::Starting || m_run->isSlowToStart)
        return {};
    return onEitherClock(m_run->startTimer.reaches(SlowStart));
}

Deadlines ServiceMachine::graceEndsAt() const
{
    if (m_run->cancelled || !m_run->probes.isInGrace())
        return {};
    return onEitherClock(m_run->startTimer.reaches(*m_spec.startTimeout));
}

// The schedule counts only if it is a manual clock. The system's keeps running while the process is
// paused.
Deadlines ServiceMachine::onEitherClock(Deadlines deadlines) const
{
    return m_group.spec.hasManualClock ? deadlines : Deadlines{.real = deadlines.real};
}

} // namespace Steward::Private
