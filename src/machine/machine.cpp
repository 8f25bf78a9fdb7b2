// A machine's membership, requests and bookkeeping.

#include "machine/machine.h"

#include <algorithm>

using namespace Qt::StringLiterals;

namespace Steward::Private {

using Kind = Error::Kind;
using State = GroupState;

namespace {

Error unknownService(const QString &name)
{
    return {Kind::InvalidConfiguration, u"no service has the name '%1'"_s.arg(name)};
}

} // namespace

Machine::Machine(const GroupSpec &spec, quint32 seed, AwakeClock::ProcessorTime processorTime)
    : m_group{spec, std::minstd_rand(seed), AwakeClock(std::move(processorTime))}
{
}

void Machine::setTime(Now now)
{
    now.awake = m_group.clock.read(now.real);
    m_group.now = std::move(now);
}

Deadlines Machine::deadlines() const
{
    if (m_group.hasStopped())
        return {};
    return {m_group.clock.nextReading(),
            std::min(m_scheduleDeadlines.first(), m_checks.deadlines().schedule)};
}

void Machine::setOuterTimeout(Instant awake)
{
    if (std::exchange(m_outerTimeout, awake) != awake)
        watchTimeouts();
}

void Machine::watchTimeouts()
{
    const Instant nearest =
        std::min({m_realDeadlines.first(), m_checks.deadlines().real, m_outerTimeout,
                  m_group.abandonAt, m_lastCallAt, m_turns ? m_turns->turnEndsAt() : Never});
    const bool hasTimer = m_group.hasStarted() && !m_group.hasStopped();
    m_group.clock.watchUntil(hasTimer ? nearest : Never);
}

void Machine::tick()
{
    if (m_group.hasStopped())
        return;

    std::vector<ServiceId> due;
    m_realDeadlines.appendUpTo(m_group.now.awake, due);
    m_scheduleDeadlines.appendUpTo(m_group.now.schedule, due);
    for (const ServiceId id : due) {
        if (const auto entry = m_services.find(id); entry != m_services.end()) {
            entry->second.service.tick();
            update(entry->second);
        }
    }
    m_checks.tick();
    progress();
}

Error Machine::add(ServiceSpec spec)
{
    if (Error refusal = admissionRefusal(spec.name))
        return refusal;
    if (Error invalid = validate(spec, m_group.spec.kind))
        return invalid;
    if (Error refusal = dependencyRefusal(spec))
        return refusal;
    if (qsizetype(m_services.size()) >= m_group.spec.maxChildren) {
        return {
            Kind::Unavailable,
            u"cannot attach '%1': maxChildren (%2) is reached; detach a child, or raise it"_s.arg(
                spec.name, QString::number(m_group.spec.maxChildren))};
    }

    const ServiceId id = ++m_latestId;
    m_ids.insert(spec.name, id);
    if (m_group.isController())
        m_board.addService(spec.name);
    if (spec.runToCompletion)
        m_work.emplace(id, false);
    Entry &entry =
        m_services.try_emplace(m_services.end(), id, m_group, id, std::move(spec))->second;
    linkDependencies(entry);
    if (m_group.hasStarted())
        entry.service.begin();
    commit(entry);
    return {};
}

Error Machine::dependencyRefusal(const ServiceSpec &spec) const
{
    for (const QString &name : spec.dependsOn) {
        const ServiceMachine *dependency = find(name);
        if (dependency && !dependency->isDetaching())
            continue;
        const QString why = dependency ? u"which is being detached; attach it again first"_s
                            : name == spec.name
                                ? u"which is itself; leave that out"_s
                                : u"but no service has that name; add that one first"_s;
        return {Kind::InvalidConfiguration,
                u"service '%1': dependsOn names '%2', %3"_s.arg(spec.name, name, why)};
    }
    return {};
}

void Machine::linkDependencies(Entry &entry)
{
    const ServiceSpec &spec = entry.service.spec();
    for (const QString &name : spec.dependsOn) {
        Entry &dependency = *entryNamed(name);
        m_group.graph.link(entry.service.id(), dependency.service.id(), name);
        reindex(dependency);
    }
    if (spec.dependsOn.isEmpty())
        return;

    const Importance importance = spec.runToCompletion ? Importance::Critical : spec.importance;
    for (std::vector<ServiceId> raised{entry.service.id()}; !raised.empty();) {
        const ServiceId dependant = raised.back();
        raised.pop_back();
        for (const ServiceId id : m_group.graph.dependenciesOf(dependant)) {
            if (m_services.at(id).service.raiseImportance(importance))
                raised.push_back(id);
        }
    }
}

Error Machine::add(const CheckSpec &spec)
{
    if (Error refusal = admissionRefusal(spec.name))
        return refusal;
    if (Error invalid = validate(spec))
        return invalid;

    m_checks.add(spec);
    progress();
    return {};
}

Error Machine::admissionRefusal(const QString &name) const
{
    if (m_group.isController() && m_group.hasStarted()) {
        return {
            Kind::InvalidState,
            u"cannot add '%1' after start(); add it earlier, or attach it to a Supervisor"_s.arg(
                name)};
    }
    if (m_group.isShuttingDown()) {
        return {Kind::InvalidState,
                u"cannot attach '%1' once shutdown has begun; make a new Supervisor"_s.arg(name)};
    }
    if (m_ids.contains(name) || m_checks.contains(name)) {
        return {Kind::InvalidConfiguration,
                u"the name '%1' is already in use; choose another"_s.arg(name)};
    }
    return {};
}

Error Machine::startRefusal() const
{
    if (!m_group.hasStarted())
        return validate(m_group.spec);
    return {Kind::InvalidState, u"start() was refused: a %1 is used once; make a new one"_s.arg(
                                    m_group.isController() ? u"Controller"_s : u"Supervisor"_s)};
}

void Machine::start()
{
    setState(State::Running);
    for (auto &[id, entry] : m_services) {
        entry.service.begin();
        reindex(entry);
    }
    m_checks.forAll(&CheckMachine::begin);
    progress();
}

Error Machine::restart(const QString &name)
{
    return request(name, u"restart", &ServiceMachine::restartRefusal, &ServiceMachine::restart);
}

Error Machine::switchOn(const QString &name)
{
    return request(name, u"switch on", &ServiceMachine::switchRefusal, &ServiceMachine::switchOn);
}

Error Machine::switchOff(const QString &name)
{
    return request(name, u"switch off", &ServiceMachine::switchRefusal, &ServiceMachine::switchOff);
}

Error Machine::request(const QString &name, QStringView verb,
                       QString (ServiceMachine::*refusal)() const, void (ServiceMachine::*action)())
{
    Entry *entry = entryNamed(name);
    if (!entry)
        return unknownService(name);

    // A failure that came first takes effect first.
    entry->service.announce();
    commit(*entry);
    if (const QString why = (entry->service.*refusal)(); !why.isEmpty())
        return {Kind::InvalidState, u"cannot %1 '%2': %3"_s.arg(verb, name, why)};

    (entry->service.*action)();
    commit(*entry);
    return {};
}

Error Machine::detach(const QString &name)
{
    Entry *entry = entryNamed(name);
    if (!entry)
        return unknownService(name);
    if (m_group.isShuttingDown())
        return {Kind::InvalidState, u"cannot detach '%1': shutdown has begun"_s.arg(name)};
    for (const ServiceId id : m_group.graph.dependantsOf(entry->service.id())) {
        if (!service(id).isDetaching()) {
            return {Kind::InvalidState,
                    u"cannot detach '%1': '%2' depends on it; detach that one first"_s.arg(
                        name, service(id).spec().name)};
        }
    }

    entry->service.detach();
    commit(*entry);
    return {};
}

Ticket Machine::refresh()
{
    const Ticket ticket = ++m_group.latestTicket;
    if (m_group.hasStarted()) {
        for (auto &[id, entry] : m_services) {
            entry.service.refresh();
            reindex(entry);
        }
        m_checks.forAll(&CheckMachine::refresh);
    }
    progress();
    return ticket;
}

void Machine::setWaitingCalls(ServiceId id, qsizetype count)
{
    m_services.at(id).service.setWaitingCalls(count);
}

void Machine::callExpired(ServiceId id)
{
    Entry &entry = m_services.at(id);
    entry.service.callExpired();
    reindex(entry); // without progress(), which could end the shutdown before the next is counted
}

void Machine::callsOverflowed(ServiceId id)
{
    Entry &entry = m_services.at(id);
    entry.service.callsOverflowed();
    commit(entry);
}

void Machine::threadEnded(ServiceId id)
{
    Entry &entry = m_services.at(id);
    entry.service.threadEnded();
    commit(entry);
}

void Machine::checkAnswered(CheckId id, const CheckResult &result)
{
    m_checks.answered(id, result);
    progress();
}

std::optional<Error> Machine::dependency(RunId waiter, const QString &name) const
{
    const auto refusal = [&](QStringView why) {
        return Error(Kind::InvalidState, u"cannot wait for '%1'"_s.arg(name),
                     Error(Kind::Permanent, why.toString()));
    };
    if (!m_group.isController())
        return refusal(u"waitFor is not for a Supervisor's child; use dependsOn");
    const ServiceMachine &self = service(waiter.service);
    if (self.spec().borrowsThread)
        return refusal(u"waitFor would block a borrowed thread; use dependsOn");
    const ServiceMachine *other = find(name);
    if (!other || other->id() >= self.id())
        return refusal(u"waitFor needs the name of a service that was added earlier");

    if (m_group.isShuttingDown() || !self.isCurrent(waiter) || self.isCancelled())
        return Error(Kind::Cancelled, u"cancelled while waiting for '%1'"_s.arg(name));
    if (other->availability() == ServiceMachine::Availability::NotYet)
        return std::nullopt;
    if (other->availability() == ServiceMachine::Availability::Ready)
        return Error();
    if (other->info().state == ServiceState::Failed)
        return Error(Kind::DependencyFailed, u"'%1' has failed"_s.arg(name), other->info().error);
    return Error(
        Kind::DependencyFailed,
        other->standing().halt.value_or(Obstacle{name, Obstacle::Why::Stopped}).description());
}

std::optional<Outcome> Machine::outcome() const
{
    return m_group.hasStopped() ? std::optional(m_outcome) : std::nullopt;
}

const ServiceMachine *Machine::find(const QString &name) const
{
    const ServiceId id = m_ids.value(name);
    return id ? &service(id) : nullptr;
}

QList<ServiceInfo> Machine::services() const
{
    QList<ServiceInfo> infos;
    infos.reserve(qsizetype(m_services.size()));
    for (const auto &[id, entry] : m_services)
        infos.append(entry.service.info());
    return infos;
}

HealthReport Machine::report(ProbeKind kind) const
{
    HealthReport report = m_board.report(kind);
    if (kind == ProbeKind::Readiness && m_group.state != State::Running)
        report.healthy = false;
    return report;
}

Machine::Entry *Machine::entryNamed(const QString &name)
{
    const ServiceId id = m_ids.value(name);
    return id ? &m_services.at(id) : nullptr;
}

void Machine::commit(Entry &entry)
{
    update(entry);
    progress();
}

// Follows up an event of one service. The entry may be gone afterwards.
void Machine::update(Entry &entry)
{
    ServiceMachine &service = entry.service;
    reindex(entry);
    if (std::optional<Outcome> trigger = escalate(service))
        stop(std::move(*trigger));
    service.advance();
    if (service.isDetaching() && !service.isLive())
        remove(entry);
}

void Machine::reindex(Entry &entry)
{
    ServiceMachine &service = entry.service;
    service.publish();

    const ServiceId id = service.id();
    const Deadlines deadlines = service.deadlines();
    m_realDeadlines.move(id, entry.deadlines.real, deadlines.real);
    m_scheduleDeadlines.move(id, entry.deadlines.schedule, deadlines.schedule);
    m_owedTickets.move(id, entry.owedTicket, service.owedTicket());
    m_liveCount += int(service.isLive()) - int(std::exchange(entry.live, service.isLive()));
    m_runCount += int(service.hasRun()) - int(std::exchange(entry.hasRun, service.hasRun()));
    if (m_group.graph.contains(id))
        m_group.graph.post(id, service.standing());
    if (m_turns && !service.hasRun())
        m_turns->skip(id);
    if (m_turns && !service.holdsItsTurn())
        m_turns->release(id);

    if (m_group.isController()) {
        if (std::exchange(entry.availability, service.availability()) != service.availability())
            m_group.tell(Tell::AvailabilityChanged{id});
        const bool isUnable = service.hasMadeUnableToStart();
        m_unableToStartCount +=
            int(isUnable) - int(std::exchange(entry.madeUnableToStart, isUnable));
        if (m_unableToStartCount == 0 && m_group.state == State::UnableToStart)
            setState(State::Running);
        m_group.healthChanged |= m_board.setService(id, service.health(), service.spec());
        return;
    }
    const ServiceInfo &info = service.info();
    const bool unwell = info.health == Health::Unhealthy
                        || (info.health == Health::Degraded && info.state == ServiceState::Running);
    if (std::exchange(entry.unwell, unwell) != unwell) {
        m_unwellCount += unwell ? 1 : -1;
        m_group.healthChanged = true;
    }
}

void Machine::remove(Entry &entry)
{
    if (m_group.hasStopped())
        return;
    const ServiceId id = entry.service.id();
    const QString name = entry.service.spec().name;
    m_realDeadlines.move(id, entry.deadlines.real, Never);
    m_unwellCount -= int(entry.unwell);
    m_group.healthChanged |= entry.unwell;
    m_group.add(Tell::Removed{id, name});
    m_group.add(Tell::Detached{id, entry.service.takeDetachResult()});
    m_group.graph.remove(id);
    m_ids.remove(name);
    m_services.erase(id);
}

// A loop and no recursion, because a chain of dependants can be thousands long.
void Machine::followGraph()
{
    while (const std::optional<ServiceId> id = m_group.graph.takeAffected()) {
        Entry &entry = m_services.at(*id);
        entry.service.followNeighbours();
        if (isSupervisor() && m_stoppingServices && !m_group.graph.hasDependantRuns(*id))
            giveChildItsTurn(entry);
        update(entry);
    }
}

// Follows up any event for the machine as a whole.
void Machine::progress()
{
    followGraph();
    if (m_stoppingServices && !m_group.hasStopped()) {
        passTurns();
        const bool isTimeUp = m_group.now.awake >= m_group.abandonAt && !m_defersDeadline;
        if (m_runCount == 0 || isTimeUp)
            endKeptThreads();
        if (isTimeUp || (m_liveCount == 0 && !m_checks.anyInFlight()))
            finish();
    }
    if (std::exchange(m_group.healthChanged, false))
        m_group.tell(Tell::HealthChanged{});
    watchTimeouts();

    if (m_refreshedUpTo == m_group.latestTicket)
        return;
    const Ticket oldestOwed =
        std::min({m_owedTickets.first(), m_checks.owedTicket(), m_group.latestTicket + 1});
    if (oldestOwed - 1 > m_refreshedUpTo) {
        m_refreshedUpTo = oldestOwed - 1;
        m_group.add(Tell::Refreshed{m_refreshedUpTo});
    }
}

void Machine::setState(State state)
{
    m_group.state = state;
    m_group.add(Tell::StateChanged{state});
    m_group.healthChanged = true;
}

} // namespace Steward::Private
