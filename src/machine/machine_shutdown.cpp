// What triggers a shutdown, and the order and deadlines of its turns.

#include "machine/machine.h"

#include <algorithm>

namespace Steward::Private {

using State = Controller::State;

// Acts on a service's failure or completion. Gives the trigger, if that is to stop the controller.
std::optional<Outcome> Machine::escalate(ServiceMachine &service)
{
    const ServiceMachine::Escalation escalation = service.takeEscalation();
    const ServiceInfo &info = service.info();
    if (escalation.completed) {
        m_work[service.id()] = true;
        m_latestCompleted = info.name;
    }
    if (escalation.unableToStart && m_group.state == State::Running)
        setState(State::UnableToStart);

    if (escalation.gaveUp)
        return Outcome{Outcome::Cause::GaveUp, info.name, info.error};
    if (service.spec().runToCompletion && !m_group.isShuttingDown() && isWorkDone())
        return Outcome{Outcome::Cause::Completed, m_latestCompleted};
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
           && (m_group.spec.completion == ControllerOptions::Completion::First
               || std::ranges::all_of(m_work, isSettled));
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

    // Failures that came before this trigger take effect before it. The first to have happened is
    // the cause, though one that followed from it may have been cleaned up and told sooner.
    for (auto &[id, entry] : m_services) {
        entry.service.announce();
        const std::optional<Outcome> earlier = escalate(entry.service);
        if (!earlier || earlier->cause != Outcome::Cause::GaveUp)
            continue;
        if (trigger.cause != Outcome::Cause::GaveUp
            || entry.service.failureNumber() < find(trigger.service)->failureNumber()) {
            trigger = *earlier;
        }
    }

    m_outcome = std::move(trigger);
    setState(State::Stopping);
    for (auto &[id, entry] : m_services)
        entry.service.drain();
    for (CheckMachine &check : m_checks)
        check.drain();
}

void Machine::stopServices(Instant stopBy, Instant abandonAt)
{
    if (std::exchange(m_stoppingServices, true))
        return;

    endAdmission({});
    m_group.abandonAt = abandonAt;
    m_hurryFrom = abandonAt - (abandonAt - m_group.now.real) / 5;
    for (auto &[id, entry] : m_services) {
        if (!m_group.isController())
            entry.service.takeTurn(stopBy);
        else if (entry.service.hasRun())
            m_awaitingTurn.insert(m_awaitingTurn.end(), id);
        reindex(entry);
    }
    progress();
}

void Machine::passTurns()
{
    if (m_turn) {
        Entry &entry = m_services.at(m_turn);
        if (entry.live && m_group.now.real < m_overtakeAt)
            return;
        if (entry.live) {
            entry.service.overtake();
            reindex(entry);
        }
        m_turn = 0;
        m_overtakeAt = Never;
    }
    if (m_awaitingTurn.empty())
        return;

    m_turn = m_awaitingTurn.extract(std::prev(m_awaitingTurn.end())).value();
    Entry &entry = m_services.at(m_turn);
    if (!m_awaitingTurn.empty())
        m_overtakeAt = turnDeadline(entry.service.spec());
    entry.service.takeTurn(std::min(m_overtakeAt, m_group.abandonAt));
    reindex(entry);
}

// When a turn that begins now, with others behind it, is overtaken.
Instant Machine::turnDeadline(const ServiceSpec &spec) const
{
    const Instant now = m_group.now.real;
    const auto turnsLeft = Instant::rep(m_awaitingTurn.size()) + 1;
    const Instant limit =
        now < m_hurryFrom ? m_hurryFrom : now + (m_group.abandonAt - now) / turnsLeft;
    return spec.stopTimeout ? std::min(limit, after(now, *spec.stopTimeout)) : limit;
}

QList<UnfinishedService> Machine::unfinished() const
{
    if (m_group.hasStopped())
        return m_outcome.unfinished;
    QList<UnfinishedService> unfinished = m_group.unfinished;
    for (const auto &[id, entry] : m_services) {
        if (entry.live)
            unfinished.append({entry.service.spec().name, true, abandonment()});
    }
    return unfinished;
}

void Machine::finish()
{
    for (auto &[id, entry] : m_services) {
        entry.service.finish();
        reindex(entry);
    }
    for (CheckId id = 0; id < m_checks.size(); ++id) {
        m_checks[id].finish();
        reindex(id);
    }

    m_outcome.unfinished = m_group.unfinished;
    m_outcome.interrupted = !m_work.empty() && !isWorkDone();
    m_group.tell(Tell::HealthChanged{});
    setState(State::Stopped);
    m_group.add(Tell::Stopped{m_outcome});
}

} // namespace Steward::Private
