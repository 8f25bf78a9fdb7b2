// What triggers a shutdown, and the order and deadlines of its turns.

#include "machine/machine.h"

#include <algorithm>

namespace Steward::Private {

using State = GroupState;

namespace {
// Ending a thread costs far more than a turn. In reverse order it also takes quadratic time,
// because glib searches a list of all event loops from the oldest.
constexpr qsizetype MostThreadsThatEndInTurn = 256;
} // namespace

// Acts on a service's failure or completion. Returns whether it has failed for good and matters
// enough to stop the controller.
bool Machine::takeGivingUp(ServiceMachine &service)
{
    const ServiceMachine::Escalation escalation = service.takeEscalation();
    if (escalation.completed) {
        m_work[service.id()] = true;
        m_latestCompleted = service.info().name;
    }
    if (escalation.unableToStart && m_group.state == State::Running)
        setState(State::UnableToStart);
    return escalation.gaveUp;
}

// Gives the trigger, if the service's latest event is to stop the controller.
std::optional<Outcome> Machine::escalate(ServiceMachine &service)
{
    const ServiceInfo &info = service.info();
    if (takeGivingUp(service))
        return Outcome{Outcome::Cause::GaveUp, info.name, info.error};
    if (!service.spec().runToCompletion || m_group.isShuttingDown())
        return std::nullopt;
    if (isWorkDone())
        return Outcome{Outcome::Cause::Completed, m_latestCompleted};
    if (hasAllWorkFailed())
        return Outcome{Outcome::Cause::GaveUp, info.name, info.error};
    return std::nullopt;
}

bool Machine::isWorkDone() const
{
    const auto isDone = [](const auto &work) { return work.second; };
    // Optional work that has failed for good must not keep the controller running for ever.
    const auto isSettled = [this](const auto &work) {
        const ServiceMachine &worker = service(work.first);
        return work.second
               || (worker.spec().importance == Importance::Optional
                   && worker.info().state == ServiceState::Failed);
    };
    return std::ranges::any_of(m_work, isDone)
           && (m_group.spec.completion == GroupSpec::Completion::First
               || std::ranges::all_of(m_work, isSettled));
}

bool Machine::hasAllWorkFailed() const
{
    return std::ranges::all_of(m_work, [this](const auto &work) {
        return service(work.first).info().state == ServiceState::Failed;
    });
}

void Machine::stop(Outcome trigger)
{
    if (!m_group.hasStarted())
        return;
    const Instant deadline = after(m_group.now.real, m_group.spec.shutdownTimeout);
    endAdmission(std::move(trigger));
    stopServices(deadline, deadline);
}

void Machine::startStopped(Outcome trigger)
{
    setState(State::Running);
    stop(std::move(trigger));
}

void Machine::drain()
{
    endAdmission({});
    for (auto &[id, entry] : m_services)
        reindex(entry);
    progress();
}

void Machine::endAdmission(Outcome trigger)
{
    if (m_group.isShuttingDown())
        return;

    // Failures that have not been announced yet take effect first. The earliest becomes the cause
    // of the shutdown, even if a later one was announced sooner.
    for (auto &[id, entry] : m_services) {
        entry.service.announce();
        if (!takeGivingUp(entry.service))
            continue;
        const ServiceMachine *other =
            trigger.cause == Outcome::Cause::GaveUp ? find(trigger.service) : nullptr;
        if (!other || other->spec().weight() == Importance::Optional
            || entry.service.failureNumber() < other->failureNumber()) {
            trigger = {Outcome::Cause::GaveUp, entry.service.info().name,
                       entry.service.info().error};
        }
    }

    m_outcome = std::move(trigger);
    m_group.stoppingSince = m_group.now.awake;
    const auto hasThread = [](const auto &entry) { return entry.second.service.hasThread(); };
    m_group.endsThreadsLast = m_stopsACrowd =
        std::ranges::count_if(m_services, hasThread) > MostThreadsThatEndInTurn;
    setState(State::Stopping);
    for (auto &[id, entry] : m_services)
        entry.service.drain();
    m_checks.forAll(&CheckMachine::drain);
}

void Machine::stopServices(Instant stopBy, Instant abandonAt)
{
    if (std::exchange(m_stoppingServices, true))
        return;

    endAdmission({});
    m_group.abandonAt = m_group.clock.toAwake(abandonAt);
    m_childBudget = {m_group.now.awake, m_group.clock.toAwake(stopBy)};
    std::set<ServiceId> needingTurns;
    for (auto &[id, entry] : m_services) {
        if (m_group.isController() && entry.service.hasRun())
            needingTurns.insert(needingTurns.end(), id);
        else if (isSupervisor() && m_group.graph.hasDependantRuns(id))
            m_lastCallAt = m_childBudget.lastCall();
        else if (isSupervisor())
            giveChildItsTurn(entry);
        reindex(entry);
    }
    m_turns.emplace(std::move(needingTurns), StopBudget{m_group.now.awake, m_group.abandonAt});
    progress();
}

// Children stop concurrently. Only one that a dependency waits for has less than the whole time.
void Machine::giveChildItsTurn(Entry &entry)
{
    if (entry.service.hasHadTurn() || m_group.hasStopped())
        return;
    const Instant now = m_group.now.awake;
    const auto waits = [this](ServiceId id) { return service(id).hasRun(); };
    if (now < m_childBudget.lastCall()
        && std::ranges::any_of(m_group.graph.dependenciesOf(entry.service.id()), waits)) {
        const Instant turnEnd = m_childBudget.turnEnd(now, 2);
        entry.service.takeTurn(turnEnd, turnEnd);
    } else {
        entry.service.takeTurn(m_childBudget.deadline);
    }
}

void Machine::passTurns()
{
    if (m_group.now.awake >= m_lastCallAt) {
        m_lastCallAt = Never;
        for (auto &[id, entry] : m_services) {
            giveChildItsTurn(entry);
            reindex(entry);
        }
    }
    if (const std::optional<ServiceId> late = m_turns->endLateTurn(m_group.now.awake)) {
        Entry &entry = m_services.at(*late);
        entry.service.overtake();
        reindex(entry);
    }
    if (const std::optional<StopSequence::Turn> turn = m_turns->beginTurn(m_group.now.awake)) {
        for (const ServiceId id : turn->services) {
            Entry &entry = m_services.at(id);
            entry.service.takeTurn(turn->stopBy);
            reindex(entry);
        }
    }
}

void Machine::beforeTheDeadline(const std::function<void()> &deliverAll)
{
    m_defersDeadline = true;
    deliverAll();
    m_defersDeadline = false;
    progress();
}

void Machine::nameChildren(RunId run, const QList<UnfinishedService> &children)
{
    m_services.at(run.service).service.childrenStopped(children);
}

QList<UnfinishedService> Machine::unfinished() const
{
    if (m_group.hasStopped())
        return m_outcome.unfinished;
    QList<UnfinishedService> unfinished = m_group.unfinished;
    for (const auto &[id, entry] : m_services) {
        if (entry.service.isBusy())
            unfinished.append({entry.service.spec().name, true, abandonment()});
    }
    return unfinished;
}

void Machine::endKeptThreads()
{
    if (!std::exchange(m_group.endsThreadsLast, false))
        return;
    for (auto &[id, entry] : m_services)
        entry.service.endThreadIfDone();
}

void Machine::finish()
{
    for (auto &[id, entry] : m_services) {
        entry.service.finish();
        reindex(entry);
    }
    m_checks.forAll(&CheckMachine::finish);

    m_outcome.unfinished = m_group.unfinished;
    m_outcome.interrupted = !m_work.empty() && !isWorkDone();
    m_group.tell(Tell::HealthChanged{});
    setState(State::Stopped);
    m_group.add(Tell::Stopped{m_outcome});
}

} // namespace Steward::Private
