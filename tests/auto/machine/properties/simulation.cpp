// What the owner asks for, and how time passes.

#include "simulation.h"

#include "narration.h"

namespace Testing {

using Cause = Outcome::Cause;

namespace {

constexpr std::array<Duration, 8> Waits{50ms, 1ms, 30ms, 100ms, 250ms, 400ms, 1s, 5s};
constexpr std::array Causes{Cause::Stop, Cause::Signal, Cause::Parent, Cause::Quit};
constexpr int MostTicksInPlace = 2;

const auto &pick(const auto &values, std::size_t index)
{
    return values[index % values.size()];
}

} // namespace

Simulation::Simulation(const Scenario &scenario, QStringList *transcript)
    : m_scenario(scenario),
      m_transcript(transcript),
      m_machine(scenario.group, 1),
      m_referee(scenario, m_world, m_machine),
      m_graphReferee(scenario, m_world, m_machine),
      m_workReferee(scenario, m_world, m_machine)
{
    moveTo(World::Zero);
}

std::tuple<Referee::Milestones, GraphReferee::Milestones, WorkReferee::Milestones>
Simulation::play()
{
    for (const ServiceSpec &service : m_scenario.services)
        add(service);
    for (const CheckSpec &check : m_scenario.checks) {
        m_world.inCheck.push_back(false);
        require(!m_machine.add(check), "a valid check is accepted");
        commit();
    }
    require(m_world.services.size() == m_scenario.services.size(), "a valid service is accepted");
    if (!m_scenario.startsLate)
        start(false);

    for (const Step &step : m_scenario.steps)
        take(step);

    start(false);
    if (m_scenario.recovers)
        recover();
    stop(Cause::Stop);
    if (m_scenario.hangsAtTheEnd)
        waitUntil(m_world.now + m_scenario.group.shutdownTimeout);
    else
        settleAll();
    require(m_machine.outcome().has_value(), "shutdown ends");

    settleAll();
    for (const auto &[id, service] : m_world.services)
        require(!service.isLive(), "what was abandoned is cleaned up when it returns");
    require(!m_machine.hasLiveServices() && nextDeadline() == Never, "nothing is left at the end");
    return {m_referee.milestones(), m_graphReferee.milestones(), m_workReferee.milestones()};
}

void Simulation::take(const Step &step)
{
    const bool isController = m_scenario.group.kind == GroupSpec::Kind::Controller;
    switch (step.action) {
    case Action::SettleAll:
        return settleAll();
    case Action::AnswerCheck:
        if (!m_world.inCheck.empty())
            answerCheck(step.target % m_world.inCheck.size(), Health(step.variant % 3));
        return;
    case Action::Wait:
        if (step.variant % 3 == 1 && isAnyGivingUpPutOff())
            return waitUntil(m_world.now + 1s);
        return waitUntil(m_world.now + pick(Waits, step.variant));
    case Action::RaceTimer:
        if (nextDeadline() < m_world.now + Waits.back())
            moveTo(std::max(m_world.now, nextDeadline()));
        return;
    case Action::Detach:
        if (!m_world.accepted.empty() && step.variant % 2 == 1)
            return detachUninstalled(m_world.accepted.rbegin()->first);
        break;
    case Action::Pause:
        return pause(pick(Waits, step.variant));
    case Action::Start:
        return start(isController && step.variant % 4 == 3);
    case Action::Attach:
        if (!m_scenario.services.empty())
            add(pick(m_scenario.services, step.target));
        return;
    case Action::Refresh:
        say([] { return "refreshHealth()"; });
        m_referee.refreshAccepted(m_machine.refresh());
        return commit();
    case Action::Drain:
        if (isController || m_machine.state() == GroupState::NeverStarted)
            return;
        say([] { return "the parent's shutdown begins"; });
        m_referee.stopRequested(Cause::Stop, false);
        m_machine.drain();
        return commit();
    case Action::Stop:
        return stop(pick(Causes, step.variant));
    default:
        break;
    }

    if (m_world.services.empty())
        return;
    auto &[id, service] =
        *std::next(m_world.services.begin(), std::ptrdiff_t(step.target % m_world.services.size()));
    if (step.action == Action::Restart || step.action == Action::SwitchOff
        || step.action == Action::SwitchOn || (step.action == Action::Detach && !isController))
        request(step.action, id);
    else if (step.action == Action::Succeed || step.action == Action::Err)
        answer(id, step.variant, step.action == Action::Succeed, false);
    else if (step.action == Action::Replace && !isController)
        replaceFrom(id);
    else if (step.action == Action::Interrupt)
        interrupt(id, step.variant);
    else if (step.action == Action::Submit)
        submit(id, step.variant);
    else if (step.action == Action::Settle)
        settle(id);
    else
        misbehave(step, service);
}

void Simulation::add(const ServiceSpec &spec)
{
    const Error refusal = m_machine.add(spec);
    say([&] { return "adding " + spec.name + " gives " + describe(refusal); });
    m_graphReferee.additionAnswered(spec, refusal);
    if (!refusal)
        m_world.accepted.emplace(spec.name, spec);
    commit();
}

void Simulation::start(bool parentTokenIsSet)
{
    if (m_machine.startRefusal())
        return;
    say([&] { return parentTokenIsSet ? "start(), with parentToken set" : "start()"; });
    if (parentTokenIsSet) {
        m_referee.stopRequested(Cause::Parent, true);
        m_machine.startStopped({Cause::Parent});
    } else {
        m_machine.start();
    }
    commit();
}

void Simulation::stop(Cause cause)
{
    say([&] { return "a stop is requested, with cause " + nameOf(cause); });
    if (m_scenario.group.kind == GroupSpec::Kind::Supervisor && cause != Cause::Quit) {
        const Instant deadline = m_world.now + m_scenario.group.shutdownTimeout;
        m_referee.stopRequested(Cause::Stop, true);
        m_machine.stopServices(deadline, deadline);
    } else {
        m_referee.stopRequested(cause, m_machine.state() != GroupState::NeverStarted);
        m_machine.stop({cause});
    }
    commit();
}

void Simulation::request(Action action, ServiceId id)
{
    struct Request
    {
        const char *words;
        Error (Machine::*function)(const QString &);
    };
    static const std::map<Action, Request> requests{
        {Action::Restart, {"restarting ", &Machine::restart}},
        {Action::SwitchOff, {"switching off ", &Machine::switchOff}},
        {Action::SwitchOn, {"switching on ", &Machine::switchOn}},
        {Action::Detach, {"detaching ", &Machine::detach}}};

    ServiceRecord &service = m_world.services.at(id);
    const Error refusal = (m_machine.*requests.at(action).function)(service.spec.name);
    say([&] {
        return requests.at(action).words + service.spec.name + " gives " + describe(refusal);
    });
    if (refusal)
        return commit();

    const bool isLive = service.run && !service.run->isEnding();
    service.switchedOff =
        action == Action::SwitchOff || (action == Action::Detach && service.switchedOff);
    if (action == Action::SwitchOn && (isLive || m_machine.state() == GroupState::NeverStarted))
        return commit();

    if (action == Action::Detach) {
        service.isDetaching = true;
        m_referee.detachAccepted(id);
    } else if (action == Action::SwitchOff) {
        m_referee.switchOffAccepted(id);
        m_graphReferee.switchOffAccepted(id);
    } else {
        m_referee.restartAccepted(id);
    }
    m_graphReferee.endAccepted(id);
    service.isDone = false;
    if (service.run)
        service.run->isAskedToEnd = true;
    commit();
}

void Simulation::replaceFrom(ServiceId first)
{
    std::vector<ServiceSpec> specs;
    for (ServiceId id = m_machine.latestId(); id >= first; --id) {
        if (m_world.services.contains(id)) {
            specs.insert(specs.begin(), m_world.services.at(id).spec);
            request(Action::Detach, id);
        }
    }
    for (const ServiceSpec &spec : specs)
        add(spec);
}

void Simulation::detachUninstalled(QString name)
{
    if (const ServiceId namesake = m_world.idOf(name))
        return request(Action::Detach, namesake);
    const Error refusal = m_machine.detach(name);
    say([&] { return "detaching " + name + " gives " + describe(refusal); });
    commit();
    require(refusal || !m_world.accepted.contains(name), "a child that waits can be detached");
}

void Simulation::interrupt(ServiceId id, std::size_t variant)
{
    ServiceRecord &service = m_world.services.at(id);
    if (!service.run || !service.run->isUp() || service.isDetaching)
        return;
    submit(id, 0);
    request(Action::Restart, id);
    if (variant % 2 == 1) {
        waitUntil(m_world.now + 20ms);
        misbehave({Action::ReportProgress}, service);
    }
    // Seldom, because so many ticks are slow.
    if (variant % 5 == 2 && service.run && service.run->owesStop(service.spec))
        waitUntil(m_world.now + 96s);
}

bool Simulation::isAnyGivingUpPutOff() const
{
    return std::ranges::any_of(m_world.services, [this](const auto &entry) {
        return m_machine.service(entry.first).failures().isGivingUpPutOff();
    });
}

void Simulation::pause(Duration length)
{
    m_world.paused += length;
    moveTo(m_world.now + length);
    m_referee.paused(length);
    say([] { return "the process comes out of a pause"; });
}

void Simulation::recover()
{
    say([] { return "faults cease"; });
    for (auto &[id, service] : m_world.services)
        service.borrowedThreadIsGone = false;
    // A backoff begins only after a cleanup, and a refresh clears what a probe said before.
    for (int round = 0; round < 2; ++round) {
        settleAll();
        Duration longest{};
        for (const auto &[id, service] : m_world.services)
            longest = std::max(
                longest, Duration(m_machine.service(id).info().nextRestart.toMSecsSinceEpoch()));
        waitUntil(m_world.now);
        pause(longest + 1s);
        waitUntil(m_world.now);
        take({Action::Refresh});
    }
    settleAll();
    m_graphReferee.inspectRecovery();
}

void Simulation::moveTo(Instant now)
{
    // The wall clock stands still, so `nextRestart` gives the length of a backoff.
    static const QDateTime wall = QDateTime::fromMSecsSinceEpoch(0).toUTC();
    m_world.now = now;
    m_machine.setTime({now, now, wall});
}

void Simulation::waitUntil(Instant end)
{
    for (int ticksInPlace = 0; nextDeadline() <= end;) {
        if (nextDeadline() > m_world.now) {
            m_referee.inspectDeadlines();
            m_workReferee.inspectDeadlines();
            moveTo(nextDeadline());
            ticksInPlace = 0;
        }
        require(++ticksInPlace <= MostTicksInPlace, "the machine never spins");
        sweep();
        m_machine.tick();
        commit();
    }
    moveTo(end);
    m_referee.inspectDeadlines();
    m_workReferee.inspectDeadlines();
}

Instant Simulation::nextDeadline() const
{
    const Deadlines deadlines = m_machine.deadlines();
    return std::min(deadlines.real, deadlines.schedule);
}

} // namespace Testing
