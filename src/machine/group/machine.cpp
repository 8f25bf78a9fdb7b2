#include "machine/group/machine.h"

#include "machine/group/concurrentshutdown.h"
#include "machine/group/orderedshutdown.h"
#include "machine/group/readiness.h"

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
            std::min(m_services.deadlines().schedule, m_checks.deadlines().schedule)};
}

void Machine::setOuterTimeout(Instant awake)
{
    if (std::exchange(m_outerTimeout, awake) != awake)
        watchTimeouts();
}

void Machine::watchTimeouts()
{
    const Instant nearest =
        std::min({m_services.deadlines().real, m_checks.deadlines().real, m_outerTimeout,
                  m_group.abandonAt, m_plan ? m_plan->nextDeadline() : Never});
    const bool hasTimer = m_group.hasStarted() && !m_group.hasStopped();
    m_group.clock.watchUntil(hasTimer ? nearest : Never);
}

void Machine::tick()
{
    if (m_group.hasStopped())
        return;

    for (const ServiceId id : m_services.due()) {
        if (Member *service = m_services.find(id)) {
            service->tick();
            update(*service);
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
    if (Error refusal = placeRefusal(spec))
        return refusal;

    if (m_successors.hasToWait(spec))
        m_successors.add(std::move(spec));
    else
        commit(install(std::move(spec)));
    return {};
}

Machine::Member &Machine::install(ServiceSpec spec)
{
    m_group.add(Do::Install{m_services.latestId() + 1, spec.name});
    Member &service = m_services.add(std::move(spec));
    if (service.spec().runToCompletion)
        m_jobs.add(service);
    if (m_group.hasStarted())
        service.begin();
    return service;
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
    const ServiceMachine *namesake = find(name);
    if ((namesake && !namesake->isDetaching()) || m_successors.contains(name)
        || m_checks.contains(name)) {
        return {Kind::InvalidConfiguration,
                u"the name '%1' is already in use; choose another"_s.arg(name)};
    }
    return {};
}

// Why its dependencies or its number keep it out, if they do.
Error Machine::placeRefusal(const ServiceSpec &spec) const
{
    for (const QString &name : spec.dependsOn) {
        const ServiceMachine *dependency = find(name);
        if ((dependency && !dependency->isDetaching()) || m_successors.contains(name))
            continue;
        const QString why = name == spec.name ? u"which is itself; leave that out"_s
                            : dependency      ? u"which is being detached; attach it again first"_s
                                         : u"but no service has that name; add that one first"_s;
        return {Kind::InvalidConfiguration,
                u"service '%1': dependsOn names '%2', %3"_s.arg(spec.name, name, why)};
    }
    if (m_services.size() + m_successors.extraCount() >= m_group.spec.maxChildren
        && !find(spec.name)) {
        return {
            Kind::Unavailable,
            u"cannot attach '%1': maxChildren (%2) is reached; detach a child, or raise it"_s.arg(
                spec.name, QString::number(m_group.spec.maxChildren))};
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
    forAll(&ServiceMachine::begin);
    m_checks.forAll(&CheckMachine::begin);
    progress();
}

Error Machine::restart(const QString &name)
{
    return request(name, u"restart", &ServiceView::restartRefusal, &ServiceMachine::restart);
}

Error Machine::switchOn(const QString &name)
{
    return request(name, u"switch on", &ServiceView::switchRefusal, &ServiceMachine::switchOn);
}

Error Machine::switchOff(const QString &name)
{
    return request(name, u"switch off", &ServiceView::switchRefusal, &ServiceMachine::switchOff);
}

Error Machine::request(const QString &name, QStringView verb,
                       QString (ServiceView::*refusal)() const, void (ServiceMachine::*action)())
{
    Member *member = m_services.find(name);
    if (!member)
        return unknownService(name);

    // A failure that came first takes effect first.
    member->announce();
    commit(*member);
    if (const QString why = (member->view().*refusal)(); !why.isEmpty())
        return {Kind::InvalidState, u"cannot %1 '%2': %3"_s.arg(verb, name, why)};

    (member->*action)();
    commit(*member);
    return {};
}

Error Machine::detach(const QString &name)
{
    Member *member = m_services.find(name);
    if (!member && !m_successors.contains(name))
        return unknownService(name);
    if (m_group.isShuttingDown())
        return {Kind::InvalidState, u"cannot detach '%1': shutdown has begun"_s.arg(name)};

    const ServiceSpec *dependant = m_successors.dependantOf(name);
    for (const ServiceId id : m_group.graph.dependantsOf(member ? member->id() : 0)) {
        if (!dependant && !service(id).isDetaching())
            dependant = &service(id).spec();
    }
    if (dependant) {
        return {Kind::InvalidState,
                u"cannot detach '%1': '%2' depends on it; detach that one first"_s.arg(
                    name, dependant->name)};
    }

    if (m_successors.contains(name)) {
        m_successors.remove(name);
        m_group.add(Do::Discard{name});
    }
    if (member) {
        member->detach();
        commit(*member);
    }
    return {};
}

Ticket Machine::refresh()
{
    const Ticket ticket = ++m_group.latestTicket;
    if (m_group.hasStarted()) {
        forAll(&ServiceMachine::refresh);
        m_checks.forAll(&CheckMachine::refresh);
    }
    progress();
    return ticket;
}

void Machine::workChanged(ServiceId id, const WorkReport &report)
{
    if (Member *service = m_services.find(id)) {
        service->workChanged(report);
        commit(*service);
    }
}

void Machine::receiverIsBehind(ServiceId id)
{
    if (Member *service = m_services.find(id)) {
        service->receiverIsBehind();
        commit(*service);
    }
}

void Machine::childrenChanged(ServiceId id, const QString &unwell)
{
    if (Member *service = m_services.find(id)) {
        service->childrenChanged(unwell);
        commit(*service);
    }
}

void Machine::addUnfinished(const UnfinishedService &entry)
{
    (m_group.hasStopped() ? m_outcome.unfinished : m_group.unfinished).append(entry);
}

void Machine::threadEnded(ServiceId id)
{
    m_latestThreadEnd = m_group.now.awake;
    m_services[id].threadEnded();
    commit(m_services[id]);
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
    return readinessOf(*other);
}

std::optional<Outcome> Machine::outcome() const
{
    return m_group.hasStopped() ? std::optional(m_outcome) : std::nullopt;
}

QList<ServiceInfo> Machine::services() const
{
    QList<ServiceInfo> infos;
    infos.reserve(m_services.size());
    for (const auto &[id, service] : m_services)
        infos.append(service.info());
    return infos;
}

HealthReport Machine::report(ProbeKind kind) const
{
    HealthReport report = m_board.report(kind);
    if (kind == ProbeKind::Readiness && m_group.state != State::Running)
        report.healthy = false;
    return report;
}

void Machine::forAll(void (ServiceMachine::*event)())
{
    for (auto &[id, service] : m_services) {
        (service.*event)();
        reindex(service);
    }
}

void Machine::commit(Member &service)
{
    update(service);
    progress();
}

// Follows up an event of one service, which may be gone afterwards.
void Machine::update(Member &service)
{
    reindex(service);
    if (takeGivingUp(service)) {
        stop({Outcome::Cause::GaveUp, service.spec().name, service.info().error});
    } else if (service.spec().runToCompletion && !m_group.isShuttingDown()) {
        if (std::optional<Outcome> trigger = m_jobs.triggerAfter(service))
            stop(std::move(*trigger));
    }
    service.advance();
    if (service.isDetaching() && !service.isLive() && !m_group.hasStopped())
        m_services.remove(service);
}

void Machine::reindex(Member &service)
{
    m_services.reindex(service);
    if (m_plan)
        m_plan->note(service);
    if (m_group.state == State::UnableToStart && !m_services.isAnyUnableToStart())
        setState(State::Running);
}

// Follows up any event for the machine as a whole.
void Machine::progress()
{
    // A loop and no recursion, because a chain of dependants can be thousands long.
    for (;;) {
        if (const std::optional<ServiceId> id = m_group.graph.takeAffected()) {
            Member &service = m_services[*id];
            service.followNeighbours();
            update(service);
        } else if (std::optional<ServiceSpec> successor = m_successors.takeDue()) {
            update(install(std::move(*successor)));
        } else {
            break;
        }
    }
    if (m_plan && !m_group.hasStopped())
        progressShutdown();
    if (std::exchange(m_group.healthChanged, false))
        m_group.tell(Tell::HealthChanged{});
    watchTimeouts();
    answerRefreshes();
}

void Machine::answerRefreshes()
{
    const Ticket oldestOwed =
        std::min({m_services.owedTicket(), m_checks.owedTicket(), m_group.latestTicket + 1});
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

// Acts on a service's failure or completion. Returns whether it has failed for good and matters
// enough to stop the controller.
bool Machine::takeGivingUp(ServiceMachine &service)
{
    const ServiceMachine::Escalation escalation = service.takeEscalation();
    if (escalation.completed)
        m_jobs.noteCompleted(service);
    if (escalation.unableToStart && m_group.state == State::Running)
        setState(State::UnableToStart);
    return escalation.gaveUp;
}

void Machine::stop(Outcome trigger, Duration longest)
{
    if (!m_group.hasStarted())
        return;
    const Instant deadline =
        after(m_group.now.real, std::min(longest, m_group.spec.shutdownTimeout));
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
    progress();
}

void Machine::endAdmission(Outcome trigger)
{
    if (m_group.isShuttingDown())
        return;
    // Failures that have not been announced yet take effect first. The earliest becomes the cause
    // of the shutdown, even if a later one was announced sooner.
    for (auto &[id, service] : m_services) {
        service.announce();
        service.giveUpBy(Never);
        if (!takeGivingUp(service))
            continue;
        const ServiceMachine *other =
            trigger.cause == Outcome::Cause::GaveUp ? find(trigger.service) : nullptr;
        if (!other || other->spec().weight() == Importance::Optional
            || service.failures().number() < other->failures().number()) {
            trigger = {Outcome::Cause::GaveUp, service.spec().name, service.info().error};
        }
    }

    for (const ServiceSpec &successor : m_successors.takeAll())
        m_group.add(Do::Discard{successor.name});

    if (m_group.isController()) {
        m_group.add(Tell::HealthAtStop{report(ProbeKind::Status), report(ProbeKind::Liveness),
                                       report(ProbeKind::Readiness)});
    }
    m_outcome = std::move(trigger);
    m_group.stoppingSince = m_group.now.awake;
    setState(State::Stopping);
    forAll(&ServiceMachine::drain);
    m_checks.forAll(&CheckMachine::drain);
}

void Machine::stopServices(Instant stopBy, Instant abandonAt)
{
    if (m_plan)
        return;
    endAdmission({});
    m_turnsBegan = m_group.now.awake;
    m_group.abandonAt = m_group.clock.toAwake(abandonAt);

    std::vector<ServiceId> runs;
    for (const auto &[id, service] : m_services) {
        if (service.hasRun())
            runs.push_back(id);
    }
    const StopBudget budget{m_turnsBegan, m_group.clock.toAwake(stopBy)};
    if (m_group.isController())
        m_plan = std::make_unique<OrderedShutdown>(std::set(runs.begin(), runs.end()), budget);
    else
        m_plan = std::make_unique<ConcurrentShutdown>(runs, budget, m_group.graph);
    progress();
}

void Machine::progressShutdown()
{
    const Instant now = m_group.now.awake;
    if (const std::optional<ServiceId> late = m_plan->endLateTurn(now)) {
        m_services[*late].overtake();
        reindex(m_services[*late]);
    }
    // The turn of a run that is already stuck is over at once.
    for (auto turns = m_plan->beginTurns(now, m_services); !turns.empty();
         turns = m_plan->beginTurns(now, m_services)) {
        for (const ShutdownPlan::Turn &turn : turns) {
            Member &service = m_services[turn.service];
            service.takeTurn(turn.stopBy, turn.overtakeAt);
            reindex(service);
        }
    }

    // Threads end last, and oldest first. Ending one costs far more than a turn, and in reverse
    // order it takes quadratic time, because glib searches a list of all event loops.
    const bool isTimeUp = now >= m_group.abandonAt && !m_defersDeadline;
    if ((isTimeUp || !m_services.isAnyHoldingItsTurn())
        && !std::exchange(m_group.endsThreads, true)) {
        for (auto &[id, service] : m_services) {
            if (service.endThreadIfDone())
                reindex(service);
        }
    }
    if (isTimeUp || (!m_services.isAnyLive() && !m_checks.anyInFlight()))
        finish();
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
    m_services[run.service].childrenStopped(children);
}

// Thousands of threads can take longer to end than any budget. So a thread is taken for stuck only
// if none has ended for a second, or for half of a short budget.
bool Machine::isAbandonedAtDeadline(const ServiceMachine &service) const
{
    if (service.hasRun())
        return true;
    const Instant quietSince = std::max(service.threadEndingSince(), m_latestThreadEnd);
    const Instant::duration patience = std::min<Instant::duration>(
        std::chrono::seconds(1), (m_group.abandonAt - m_turnsBegan) / 2);
    return m_plan && quietSince < m_group.abandonAt - patience;
}

QList<UnfinishedService> Machine::unfinished() const
{
    if (m_group.hasStopped())
        return m_outcome.unfinished;
    QList<UnfinishedService> unfinished = m_group.unfinished;
    for (const auto &[id, service] : m_services) {
        if (isAbandonedAtDeadline(service))
            unfinished.append({service.spec().name, true, abandonment()});
    }
    return unfinished;
}

void Machine::finish()
{
    for (auto &[id, service] : m_services) {
        if (service.finish(isAbandonedAtDeadline(service)))
            reindex(service);
    }
    m_checks.forAll(&CheckMachine::finish);
    m_outcome.unfinished = m_group.unfinished;
    m_outcome.interrupted = m_jobs.areInterrupted();
    m_group.tell(Tell::HealthChanged{});
    setState(State::Stopped);
    m_group.add(Tell::Stopped{m_outcome});
}

} // namespace Steward::Private
