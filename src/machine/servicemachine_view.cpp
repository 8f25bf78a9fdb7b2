// What a service's state looks like from outside.

#include "machine/servicemachine.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

void ServiceMachine::publish()
{
    if (m_group.hasStopped())
        return;

    m_health = foldHealth();
    const bool canRestart = restartRefusal().isEmpty();
    if (m_info.health != m_health.status.health
        || m_info.healthMessage != m_health.status.message) {
        m_info.health = m_health.status.health;
        m_info.healthMessage = m_health.status.message;
        m_changed = true;
    }
    // A controller's own move to Stopping speaks for all of its services.
    if (std::exchange(m_info.canRestart, canRestart) != canRestart)
        m_changed = m_changed || !m_group.isController() || !m_group.isShuttingDown();

    // While a run winds down, details wait for the transition that is about to come.
    const bool windingDown = m_run && m_run->cancelled && !m_run->writtenOff;
    if (m_changed && (m_urgent || !windingDown)) {
        extendHistory();
        m_info.revision = ++m_group.revision;
        m_group.tell(Tell::Changed{m_info});
        m_changed = false;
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

HealthViews ServiceMachine::foldHealth() const
{
    const ServiceState state = m_info.state;
    if (state == ServiceState::Running)
        return m_run->probes.health();
    if (state == ServiceState::Abandoned)
        return HealthViews::all({Health::Unhealthy, u"abandoned"_s});
    if (state == ServiceState::Failed)
        return HealthViews::all(m_info.error);
    if (m_failing) {
        const CheckResult down(m_info.error);
        return {down, {Health::Degraded, down.message}, down};
    }

    if (state == ServiceState::Pending)
        return HealthViews::notYet(u"not started"_s);
    if (state == ServiceState::Stopped)
        return HealthViews::all({Health::Degraded, u"stopped"_s});
    if (state == ServiceState::Starting && !isCancelled())
        return HealthViews::notYet(u"starting"_s);
    if (m_next == Next::Complete)
        return {};

    const CheckResult stopping(Health::Degraded, u"stopping"_s);
    const CheckResult unready(Health::Unhealthy, stopping.message);
    if (m_run && m_run->writtenOff)
        return {m_info.stopError, stopping, m_info.stopError};
    const bool passes = m_next == Next::Stop && state != ServiceState::Starting;
    return {stopping, stopping, passes ? stopping : unready};
}

QString ServiceMachine::restartRefusal() const
{
    if (!m_group.hasStarted())
        return u"nothing runs yet; call start() first"_s;
    if (m_group.isShuttingDown())
        return u"shutdown has begun"_s;
    if (m_detaching)
        return u"it is being detached"_s;
    if (m_madeUnableToStart) {
        return u"it made the controller UnableToStart, which is final; make it "
               u"Importance::Optional, or set maxRestarts to RestartPolicy::Unlimited"_s;
    }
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
        return m_group.now.real;
    if (!m_run->cancelled)
        return Never;
    return std::min({m_run->stopBy, m_turnEndsAt.value_or(Never), m_group.abandonAt});
}

Deadlines ServiceMachine::deadlines() const
{
    Deadlines deadlines{std::min(m_announceBy, m_detachBy.value_or(Never)), m_retryAt};
    if (m_run) {
        deadlines.include({std::min(m_run->startBy, m_run->stopBy), m_run->resetAt});
        deadlines.include(m_run->probes.deadlines());
    }
    return deadlines;
}

} // namespace Steward::Private
