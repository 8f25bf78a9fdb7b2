#include "graphreferee.h"

namespace Testing {

GraphReferee::GraphReferee(const Scenario &scenario, const World &world, const Machine &machine)
    : m_scenario(scenario),
      m_world(world),
      m_machine(machine)
{
}

void GraphReferee::endAccepted(ServiceId id)
{
    const std::optional<RunRecord> &run = m_world.services.at(id).run;
    const auto takesTime = [this](ServiceId dependant) {
        return m_world.services.at(dependant).run && !m_stuck.contains(dependant);
    };
    if (run && run->isUp() && std::ranges::any_of(m_world.dependantsOf(id), takesTime))
        m_mustServe.insert(id);
}

void GraphReferee::switchOffAccepted(ServiceId id)
{
    m_owedAnswers.insert(id);
}

void GraphReferee::additionAnswered(const ServiceSpec &spec, const Error &refusal)
{
    const bool isOpen = m_machine.isSupervisor() ? !m_machine.isShuttingDown()
                                                 : m_machine.state() == GroupState::NeverStarted;
    const bool replaces = m_world.idOf(spec.name) != 0;
    const bool fits =
        isOpen && !isAttached(spec.name) && (replaces || nameCount() < m_scenario.group.maxChildren)
        && std::ranges::all_of(spec.dependsOn, [this](auto &name) { return isAttached(name); });
    require(fits == !refusal, "a name is free as soon as its child is being detached");
    reach(AttachedInPlaceOfAnother, fits && replaces);
}

void GraphReferee::judge(const Do::Install &install)
{
    require(m_world.accepted.contains(install.name), "what was accepted is installed once");
    require(m_world.idOf(install.name) == 0, "a new child joins when the old one has ended");
    for (const QString &name : m_world.accepted.at(install.name).dependsOn) {
        require(isAttached(name) && !m_world.accepted.contains(name),
                "a child joins after its dependencies");
    }
    reach(SuccessorInstalled, m_successors.erase(install.name) > 0);
}

void GraphReferee::judge(const Do::Discard &discard)
{
    require(m_successors.erase(discard.name) == 1, "only a child that waits is discarded");
    reach(SuccessorDiscarded);
}

void GraphReferee::see(const Effect &effect)
{
    std::visit([this](const auto &each) { judge(each); }, effect);
}

void GraphReferee::judge(const Do::Launch &launch)
{
    const ServiceId id = launch.run.service;
    const ServiceRecord &service = m_world.services.at(id);
    require(!service.switchedOff, "nothing that is switched off launches");
    require(!isHeld(id), "a run begins only when its dependants have ended");
    for (const ServiceId dependency : service.dependencies)
        require(serves(dependency), "a run begins inside a run of each dependency");
    reach(LaunchedAfterWaiting, m_toldStates[id] == ServiceState::Waiting);
    m_stuck.erase(id);
    m_held.erase(id);
}

void GraphReferee::judge(const Do::Cancel &cancel)
{
    const ServiceId id = cancel.run.service;
    require(!m_mustServe.contains(id), "a run that is asked to end serves its dependants first");
    if (isHeld(id))
        m_held.insert(id);
    reach(LostADependency, cancel.reason == Context::CancelReason::DependencyLost);
}

void GraphReferee::judgeEnd(RunId run)
{
    const ServiceId id = run.service;
    const ServiceRecord &service = m_world.services.at(id);
    // Shutdown cannot call back a stop that was ordered before it.
    reach(FailedRunStoppedAtOnce, service.spec.stopsAtOnceOnFailure && service.run->hasFailed
                                      && !service.run->lostItsThread && isHeld(id));
    if (service.run->completed || service.mayStopOutOfTurn() || service.run->toldToStop
        || isTooLateForOrder()) {
        return;
    }
    require(!isHeld(id), "no run outlives a run of its dependency, unless it is stuck");

    const std::vector<ServiceId> dependants = m_world.dependantsOf(id);
    const auto isStillThere = [this](ServiceId each) {
        return m_world.services.at(each).run.has_value();
    };
    reach(StopWaitedForDependants, m_held.contains(id));
    reach(StuckDependantLetGo, std::ranges::any_of(dependants, isStillThere));
    reach(ChildrenStoppedInOrder,
          m_machine.isSupervisor() && m_machine.isShuttingDown() && !dependants.empty());
}

void GraphReferee::judge(const Tell::Changed &changed)
{
    m_toldStates[changed.info->serial] = changed.info->state;
}

void GraphReferee::judge(const Tell::Trouble &trouble)
{
    if (trouble.error.is(Error::Kind::Timeout))
        m_stuck.insert(trouble.service);
}

void GraphReferee::judge(const Tell::SwitchedOff &answer)
{
    require(m_owedAnswers.erase(answer.service) == 1, "stopService is answered once");
    const bool timedOut = answer.result.is(Error::Kind::Timeout);
    const ServiceRecord &service = m_world.services.at(answer.service);
    // If it was switched on meanwhile, the next run may already have been launched.
    require(timedOut || !service.run || !service.switchedOff,
            "stopService succeeds only once the run has ended");
    reach(timedOut ? SwitchOffTimedOut : SwitchedOff);
}

void GraphReferee::inspect()
{
    reach(ServedItsDependants, !m_mustServe.empty());
    m_mustServe.clear();
    require(!m_machine.outcome() || m_owedAnswers.empty(), "every stopService is answered");
    for (const auto &[id, service] : m_world.services)
        inspectService(id, service);

    for (const auto &[name, spec] : m_world.accepted) {
        const bool awaitsAnother = std::ranges::any_of(spec.dependsOn, [this](const QString &each) {
            return m_world.accepted.contains(each);
        });
        require(!m_machine.isShuttingDown() && (awaitsAnother || m_world.idOf(name) != 0),
                "a new child joins as soon as it can");
        require(
            std::ranges::all_of(spec.dependsOn, [this](auto &each) { return isAttached(each); }),
            "a child that waits keeps its dependencies");
        m_successors.insert(name);
        reach(AttachedBehindASuccessor, awaitsAnother);
    }
}

void GraphReferee::inspectService(ServiceId id, const ServiceRecord &service)
{
    const ServiceMachine &machine = m_machine.service(id);
    const ServiceState state = machine.info().state;
    const HealthViews &views = machine.health();
    const bool isStaying = service.run && !service.run->isEnding();

    require(machine.info().switchedOff == service.switchedOff, "the latest request wins");
    require(!m_owedAnswers.contains(id) || service.run || isHeld(id),
            "stopService is answered as soon as all has ended");
    require(state != ServiceState::Off || (!service.run && service.switchedOff),
            "nothing Off runs");
    require(state != ServiceState::Off || views.liveness.health == Health::Ok, "Off is no fault");
    require(state != ServiceState::Waiting || !service.run, "nothing Waiting runs");
    if (service.spec.stopsAtOnceOnFailure && service.run && service.run->hasFailed
        && !m_machine.outcome()) {
        require(!service.run->owesStop(service.spec) || service.queue.isBusy(),
                "a helper that has failed waits for no dependant and no turn");
    }
    if (m_machine.isShuttingDown()) {
        require(state != ServiceState::Waiting, "nothing waits once shutdown has begun");
        return;
    }
    require(!service.switchedOff || !isStaying, "what is switched off is ending");
    require(!service.switchedOff || service.run || state == ServiceState::Off, "and then is Off");
    require(!service.run || !service.run->leaving || service.run->cancelled || isHeld(id),
            "a run is cancelled as soon as its dependants have ended");

    const bool isDown = state == ServiceState::Backoff || state == ServiceState::Failed;
    require(!isDown || service.run || service.isDetaching || !m_world.hasLostADependency(id)
                || machine.info().error.is(Error::Kind::Permanent),
            "a dependant that is down waits for a lost dependency to come back");

    bool awaitsAny = false;
    for (const ServiceId dependency : service.dependencies) {
        require(!isStaying || serves(dependency), "a dependant ends when its dependency has to");
        const ServiceMachine &other = m_machine.service(dependency);
        awaitsAny |= !serves(dependency) || other.view().availability() != Availability::Ready;
        if (state == ServiceState::Waiting && other.info().state == ServiceState::Failed) {
            require(views.status.health != Health::Ok && !views.blockedBy.isEmpty(),
                    "a wait behind a failure shows");
            require(machine.view().callAvailability() == CallAvailability::None,
                    "and takes no calls");
        }
    }
    require(state != ServiceState::Waiting || awaitsAny || isHeld(id), "a wait has a reason");
}

void GraphReferee::inspectRecovery()
{
    using enum ServiceState;
    if (m_machine.isShuttingDown())
        return;
    for (const auto &[id, service] : m_world.services) {
        const ServiceState state = m_machine.service(id).info().state;
        if (service.switchedOff || state == Failed || state == Stopped || state == Completed)
            continue;
        const bool canRun = std::ranges::all_of(service.dependencies,
                                                [this](ServiceId each) { return serves(each); });
        require(state == (canRun ? Running : Waiting),
                "once faults cease, all that may run comes to run");
        reach(RecoveredBehindADependency,
              canRun && !service.dependencies.empty() && service.previousRun.number > 0);
    }
}

bool GraphReferee::isAttached(const QString &name) const
{
    const ServiceId id = m_world.idOf(name);
    return m_world.accepted.contains(name) || (id != 0 && !m_world.services.at(id).isDetaching);
}

qsizetype GraphReferee::nameCount() const
{
    const auto isNew = [this](const auto &entry) { return m_world.idOf(entry.first) == 0; };
    return std::ssize(m_world.services) + std::ranges::count_if(m_world.accepted, isNew);
}

bool GraphReferee::isHeld(ServiceId id) const
{
    return std::ranges::any_of(m_world.dependantsOf(id), [this](ServiceId dependant) {
        return m_world.services.at(dependant).run && !m_stuck.contains(dependant);
    });
}

// The other referee has the order of a Controller's shutdown.
bool GraphReferee::isTooLateForOrder() const
{
    const Instant::duration budget = m_scenario.group.shutdownTimeout;
    return m_machine.isShuttingDown()
           && (!m_machine.isSupervisor() || m_machine.abandonAt() - m_world.now <= budget / 20);
}

void GraphReferee::reach(Milestone milestone, bool reached)
{
    if (reached)
        m_milestones.set(milestone);
}

} // namespace Testing
