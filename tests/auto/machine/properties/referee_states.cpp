// The rules on what a machine shows between events, and on what it may leave undone.

#include "referee.h"

namespace Testing {

using State = GroupState;

void Referee::inspect()
{
    m_request.reset();
    require(m_machine.state() == m_state, "each change of the controller's state is told");
    require(m_machine.outcome() == m_outcome, "the outcome never changes");
    if (!isShuttingDown()) {
        spareDependants(true);
        for (const auto &[order, givingUp] : m_givingUp)
            require(givingUp.putOffUntil.has_value(), "giving up stops the controller");
        require(!hasEveryJobFailed() || !m_givingUp.empty(),
                "with no job left, the controller stops");
    }
    require(m_machine.clock().paused() == m_leftOut, "only a pause is left out of the time");
    require(m_deadline == Never || m_outcome || isAnythingLive(), "shutdown ends when it can");
    require(!m_outcome || m_refreshes.empty(), "every refresh is answered");
    for (const auto &[id, service] : m_world.services)
        m_notes[id].madeUnableToStart &= !service.switchedOff;
    const auto isUnable = [](const auto &entry) { return entry.second.madeUnableToStart; };
    require(
        isShuttingDown()
            || (m_state == State::UnableToStart) == std::ranges::any_of(m_notes, isUnable),
        "the controller is UnableToStart until each service that caused it has started or is off");
    for (const auto &[id, service] : m_world.services)
        inspectService(id, service);
    inspectTurns();
    inspectReports();
}

void Referee::inspectTurns()
{
    if (!isController() || m_state != State::Stopping)
        return;
    bool isBehindAStuckRun = false;
    for (auto entry = m_world.services.rbegin(); entry != m_world.services.rend(); ++entry) {
        const std::optional<RunRecord> &run = entry->second.run;
        if (run && !run->isStuck) {
            require(run->cancelled, "a shutdown does not wait at the turn of a stuck run");
            return reach(StuckRunHadNoTurn, isBehindAStuckRun);
        }
        isBehindAStuckRun |= run.has_value();
    }
}

void Referee::inspectService(ServiceId id, const ServiceRecord &service)
{
    using enum ServiceState;
    Notes &notes = m_notes[id];
    const ServiceInfo &info = m_machine.service(id).info();
    const std::optional<RunRecord> &run = service.run;

    notes.wasRequested = false;
    notes.seemedHung = m_machine.service(id).seemsHung();
    if (run && run->cancelled && service.queue.isBusy() && !service.spec.stopTimeout)
        notes.detachMayWait = true;

    require(info.state == notes.toldState, "each change of a service's state is told");
    require((info.state == Running) == (run && run->isUp()), "Running means started and not ended");
    require(run || (info.state != Starting && info.state != Stopping), "no state is a dead end");
    require(info.state != Backoff || (!isShuttingDown() && !notes.detaching),
            "no restart is promised that will not come");
    require(!run || !run->cancelled || run->isInCallback() || run->inCleanUp
                || m_state == State::Stopping || m_machine.hasDependantRuns(id)
                || service.queue.isBusy(),
            "a cancelled run moves on");
    require(!notes.detaching || service.isLive() || m_outcome, "a detached child is removed");
    require(!m_outcome || !notes.detachBy, "every detach is answered");
    require(!m_outcome || !notes.untoldFailure, "every failure is told");

    notes.failing = notes.failing && !service.switchedOff;
    const bool isDown = notes.failing || info.state == Backoff || info.state == Stopped
                        || (info.state == Stopping && !notes.completed);
    const HealthViews &views = m_machine.service(id).health();
    for (const Health health :
         {info.health, views.status.health, views.liveness.health, views.readiness.health}) {
        require(!isDown || health != Health::Ok, "a service that is down is never Ok");
        require((info.state != Failed && info.state != Abandoned) || health == Health::Unhealthy,
                "Failed and Abandoned are Unhealthy");
    }
    require(!(notes.failing || info.state == Starting)
                || views.readiness.health == Health::Unhealthy,
            "a service is not ready before a clean start");
    require(info.state != Stopped || views.readiness.health == Health::Unhealthy,
            "a service that has stopped is not ready");
    notes.hasBeenReady |= info.state == Running && views.readiness.health != Health::Unhealthy;

    const bool mayRunAgain = !isShuttingDown() && !notes.detaching;
    if (notes.restartAsked && mayRunAgain) {
        require(run || info.state == Waiting,
                "a restart that was asked for goes ahead once the old run ends");
        require(!run || !notes.isStuck || views.liveness.health == Health::Unhealthy,
                "until then, a stuck service is Unhealthy");
    }
    const bool takesCalls =
        m_machine.service(id).view().callAvailability() != CallAvailability::None;
    const bool isHalted = m_machine.service(id).view().dependencyStatus().halt.has_value();
    const bool isOnItsWay = !isHalted
                            && (info.state == Backoff || info.state == Waiting || notes.restartAsked
                                || (run && !run->cancelled));
    require(takesCalls || !(info.state == Running || (mayRunAgain && isOnItsWay)),
            "a call waits for a run that is on its way");
    const bool mayTakeWork = run && run->inStart && !run->hasFailed && !run->dependencyHasFailed;
    require(service.queue.waiting().empty() || service.queue.order().executes || mayTakeWork
                || info.state == Running || info.state == Pending
                || (mayRunAgain && (isOnItsWay || (run && takesCalls))),
            "no work waits for a run that is not coming");
}

void Referee::inspectReports()
{
    if (!isController()) {
        const auto isUnwell = [this](const auto &entry) {
            const ServiceInfo &info = m_machine.service(entry.first).info();
            return info.health == Health::Unhealthy
                   || (info.health == Health::Degraded && info.state == ServiceState::Running);
        };
        require(m_machine.unwellCount() == std::ranges::count_if(m_world.services, isUnwell),
                "unwell children are counted");
        return;
    }

    for (const auto &[kind, view] : {std::pair(ProbeKind::Status, &HealthViews::status),
                                     std::pair(ProbeKind::Liveness, &HealthViews::liveness),
                                     std::pair(ProbeKind::Readiness, &HealthViews::readiness)}) {
        const HealthReport report = m_machine.report(kind);
        for (const auto &[id, service] : m_world.services) {
            const Health own = (m_machine.service(id).health().*view).health;
            const bool isOptional =
                Importance::Optional
                == (kind == ProbeKind::Liveness ? m_world.weightOf(id) : service.spec.importance);
            require(report.entries.at(qsizetype(id) - 1).health
                        == (isOptional ? std::min(own, Health::Degraded) : own),
                    "reports show each service as it is now");
        }
        const bool passes =
            std::ranges::count(report.entries, Health::Unhealthy, &HealthEntry::health) == 0;
        const bool isOpen = kind != ProbeKind::Readiness || m_state == State::Running;
        require(report.healthy == (passes && isOpen), "a report's verdict follows its entries");
    }
}

void Referee::inspectDeadlines() const
{
    const Instant now = awake();
    const Instant nextTick = m_machine.clock().toAwake(m_machine.deadlines().real);
    require(m_outcome || now < m_deadline, "shutdown ends within its budget");
    require(m_outcome || nextTick <= m_deadline, "the budget has a timer");
    for (const auto &[order, givingUp] : m_givingUp)
        require(isShuttingDown() || now < givingUp.putOffUntil,
                "giving up is put off for a second");
    for (const auto &[id, notes] : m_notes)
        require(notes.detachMayWait || now < notes.detachBy.value_or(Never),
                "detach is answered within stopTimeout");
    for (const auto &[id, service] : m_world.services) {
        const auto notes = m_notes.find(id);
        require(notes == m_notes.end() || !service.run || now < notes->second.overrunsAt
                    || notes->second.overtaken,
                "a service that overruns its stopTimeout is named");
    }
    if (m_world.paused > 0ms)
        return;

    // A poll that is under way may have to end before the one that counts can begin.
    Duration longestPoll{};
    for (const ServiceSpec &service : m_scenario.services)
        longestPoll = std::max(longestPoll, service.probeTimeout);
    for (const CheckSpec &check : m_scenario.checks)
        longestPoll = std::max(longestPoll, check.timeout);
    require(m_refreshes.empty() || now < m_refreshes.begin()->second + 2 * longestPoll,
            "a refresh is answered once its polls have timed out");

    // With a twentieth of the budget left, every turn must have come.
    if (m_outcome || m_deadline == Never
        || m_deadline - now > Instant::duration(m_scenario.group.shutdownTimeout) / 20)
        return;
    for (const auto &[id, service] : m_world.services) {
        const std::optional<RunRecord> &run = service.run;
        // Work that it accepted late may use all but a fifth of its turn.
        const Instant::duration keptForStop = std::min<Instant::duration>(
            Instant::duration(m_scenario.group.shutdownTimeout) / 100,
            std::min(service.spec.timeToStop(), DefaultStopTimeout) / 5);
        const bool awaitsWork =
            run && run->cancelled && service.queue.isBusy() && m_deadline - now > keptForStop;
        require(!run || !run->startedCleanly || !service.spec.hasStop || run->toldToStop
                    || awaitsWork,
                "a stuck service does not cost another its stop");
    }
}

} // namespace Testing
