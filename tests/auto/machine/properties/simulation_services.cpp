// What the runtime does with effects, and each answer that it may give.

#include "narration.h"
#include "simulation.h"

#include <QVarLengthArray>

namespace Testing {

using Kind = Error::Kind;

namespace {

enum class Owed {
    Status,
    Liveness,
    Readiness,
    Start,
    Run,
    Stop,
    CleanUp,
    ThreadEnd,
    Begin,
    Finish
};
constexpr int MostRounds = 100;

QVarLengthArray<Owed, 10> owedBy(const ServiceRecord &service, bool sparesRun)
{
    QVarLengthArray<Owed, 10> owed;
    const RunRecord run = service.run.value_or(RunRecord{.inStart = false});
    for (const auto &[isOwed, what] : {std::pair(run.inStart, Owed::Start),
                                       {run.inProbe[0], Owed::Status},
                                       {run.inProbe[1], Owed::Liveness},
                                       {run.inProbe[2], Owed::Readiness},
                                       {run.inStop, Owed::Stop},
                                       {run.inRun && (run.cancelled || !sparesRun), Owed::Run},
                                       {run.inCleanUp, Owed::CleanUp},
                                       {service.threadIsEnding, Owed::ThreadEnd},
                                       {service.queue.canBegin(), Owed::Begin},
                                       {!service.queue.begun().empty(), Owed::Finish}}) {
        if (isOwed)
            owed.append(what);
    }
    return owed;
}

RunId forgetRun(ServiceRecord &service)
{
    service.previousRun = service.run->id;
    service.run.reset();
    return service.previousRun;
}

} // namespace

template <class Event, class... Arguments>
void Simulation::deliver(RunId run, Event event, const Arguments &...arguments)
{
    m_machine.deliver(run, event, arguments...);
    commit();
}

// What can happen to a service without being asked for.
void Simulation::misbehave(const Step &step, ServiceRecord &service)
{
    const QString name = service.spec.name;
    if (step.action == Action::ReportLate && service.previousRun.number > 0) {
        say([&] { return "an earlier run of " + name + " fails"; });
        return deliver(service.previousRun, &ServiceMachine::failed, newError(step.variant));
    }
    if (step.action == Action::ToggleThread && service.spec.borrowsThread) {
        const bool isGone = service.borrowedThreadIsGone = !service.borrowedThreadIsGone;
        say([&] { return "the thread of " + name + (isGone ? " ends" : " is back"); });
        if (isGone && service.run) {
            service.run->lostItsThread = true;
            service.run->breakDown();
            deliver(service.run->id, &ServiceMachine::threadLost);
        }
        return;
    }

    // The rest come through a Context, which a run has once its thread is there.
    if (!service.run)
        return;
    RunRecord &run = *service.run;
    if (step.action == Action::Fail) {
        const Report report = newError(step.variant);
        say([&] { return name + " calls fail() with " + describe(report.error); });
        service.hasOwnThread = !service.spec.borrowsThread;
        noteError(service, report);
        deliver(run.id, &ServiceMachine::failed, report);
    } else if (step.action == Action::ToggleWaitFor) {
        run.waiting = !run.waiting;
        say([&] { return name + (run.waiting ? " enters" : " leaves") + " waitFor()"; });
        service.hasOwnThread = !service.spec.borrowsThread;
        deliver(run.id, &ServiceMachine::setWaiting, run.waiting);
    } else if (step.action == Action::ReportProgress) {
        say([&] { return name + " reports progress"; });
        service.hasOwnThread = !service.spec.borrowsThread;
        m_referee.progressReported(run.id.service);
        m_workReferee.progressReported(run.id.service);
        deliver(run.id, &ServiceMachine::progressed, name, 0.5);
    } else if (step.action == Action::PollExtra && !run.inStart) {
        say([&] { return name + " calls refreshHealth()"; });
        deliver(run.id, &ServiceMachine::pollExtra);
    }
}

// Gives one of the answers that the service owes. Returns whether there was any.
bool Simulation::answer(ServiceId id, std::size_t variant, bool well, bool sparesRun)
{
    const auto entry = m_world.services.find(id);
    if (entry == m_world.services.end())
        return false;
    ServiceRecord &service = entry->second;
    const auto owed = owedBy(service, sparesRun);
    if (owed.isEmpty())
        return false;

    const Owed what = owed[qsizetype(variant) % owed.size()];
    variant /= std::size_t(owed.size());
    const Report report = well ? Report() : newError(variant);
    const auto sayReturned = [&](const char *callback) {
        say([&] {
            return QString("%1 of %2 gives %3%4")
                .arg(callback, service.spec.name, describe(report.error),
                     report.expected ? ", as expected" : "");
        });
    };

    switch (what) {
    case Owed::Start:
        if (!well && variant % 7 == 6 && !service.hasOwnThread && !service.spec.borrowsThread) {
            refuseThread(service);
            commit();
        } else {
            sayReturned("start");
            finishStart(service, report);
        }
        break;
    case Owed::Run:
        sayReturned("run");
        service.run->inRun = false;
        service.run->completed =
            well && !service.run->cancelled && !(service.run->leaving && service.run->isAskedToEnd);
        service.isDone = service.run->completed;
        service.hasEverCompleted |= service.isDone;
        if (well)
            m_referee.runSucceeded(service);
        else
            noteError(service, report);
        deliver(service.run->id, &ServiceMachine::runReturned, report);
        break;
    case Owed::Stop:
        sayReturned("stop");
        service.run->inStop = false;
        deliver(service.run->id, &ServiceMachine::stopReturned, report.error);
        break;
    case Owed::CleanUp:
        say([&] { return service.spec.name + " is cleaned up"; });
        if (!service.queue.begun().empty()) {
            service.queue.cutShort(m_machine.now().awake);
            commit();
        }
        deliver(forgetRun(service), &ServiceMachine::cleanedUp);
        break;
    case Owed::Begin:
        say([&] { return service.spec.name + " begins work"; });
        service.queue.begin();
        commit();
        break;
    case Owed::Finish:
        say([&] { return service.spec.name + (well ? " finishes work" : " cuts work short"); });
        service.queue.finish(variant % service.queue.begun().size(), m_machine.now().awake, !well);
        commit();
        break;
    case Owed::ThreadEnd:
        say([&] { return "the thread of " + service.spec.name + " has ended"; });
        service.hasOwnThread = service.threadIsEnding = false;
        m_machine.threadEnded(id);
        commit();
        break;
    case Owed::Status:
    case Owed::Liveness:
    case Owed::Readiness: {
        const auto kind = ProbeKind(what);
        const Health health = well ? Health(variant % 4 == 3) : Health::Unhealthy;
        const Error thrown = report.error.is(Kind::Exception) ? report.error : Error();
        say([&] {
            return describe(kind) + " of " + service.spec.name
                   + (thrown ? QString(" throws") : " gives " + nameOf(health));
        });
        service.run->inProbe[std::size_t(kind)] = false;
        service.run->mayBeBroken |= thrown.isError();
        deliver(service.run->id, &ServiceMachine::probeAnswered, kind, CheckResult(health), thrown);
        break;
    }
    }
    return true;
}

void Simulation::finishStart(ServiceRecord &service, const Report &report)
{
    RunRecord &run = *service.run;
    service.hasOwnThread = !service.spec.borrowsThread;
    run.inStart = false;
    run.startedCleanly = !report.error;
    run.inRun = run.startedCleanly && service.spec.hasRun;
    if (report.error)
        noteError(service, report);
    deliver(run.id, &ServiceMachine::started, report);
}

void Simulation::refuseThread(ServiceRecord &service)
{
    say([&] { return "there is no thread for " + service.spec.name; });
    m_machine.deliver(forgetRun(service), &ServiceMachine::launchFailed,
                      Error(Kind::Unavailable, "no thread"));
}

void Simulation::noteError(ServiceRecord &service, const Report &report)
{
    RunRecord &run = *service.run;
    const bool isOrdinary =
        (report.expected && (run.isEnding() || !service.spec.runToCompletion))
        || (report.error.is(Kind::Cancelled) && (run.isEnding() || m_machine.isShuttingDown()));
    if (!isOrdinary)
        run.breakDown();
    m_referee.errorReported(service, report);
}

void Simulation::noteCancellation(ServiceId id, RunRecord &run)
{
    const ServiceSpec &spec = m_world.services.at(id).spec;
    const bool hasProbes = spec.hasStatus || spec.hasLiveness || spec.hasReadiness
                           || spec.policy.healthFailureThreshold > 0;
    const bool mayHaveTimedOut = !run.admitted && spec.startTimeout;
    run.cancelled = true;
    run.hasFailed |= run.admitted && m_machine.service(id).failures().number() != run.failureBefore;
    run.mayHaveFailed |= run.hasFailed || mayHaveTimedOut || (run.leaving && hasProbes);
    run.mayBeBroken |= mayHaveTimedOut;
}

void Simulation::submit(ServiceId id, std::size_t variant)
{
    static const std::array<std::pair<Piece, const char *>, 7> pieces{
        {{{Piece::Post}, "a post"},
         {{Piece::Call}, "a call"},
         {{Piece::PostToRun}, "a post to its run"},
         {{Piece::Call, 60ms}, "a call of 60 ms"},
         {{Piece::Call, 700ms}, "a call of 700 ms"},
         {{Piece::Call, 2min}, "a call of 2 min"},
         {{Piece::PostToRun}, "a post to its run"}}};
    ServiceRecord &service = m_world.services.at(id);
    auto offer = pieces[variant % pieces.size()];

    // Without a Handle, work comes only from the run itself.
    if (!service.spec.takesCalls) {
        if (!service.run || service.run->inStart || m_machine.outcome())
            return;
        offer = pieces.back();
        if (!std::exchange(service.hasQueue, true)) {
            service.queue.follow({});
            deliver(service.run->id, &ServiceMachine::useWork);
        }
    }

    const bool isAccepted = service.queue.submit(offer.first, m_machine.now().awake);
    say([&] {
        return service.spec.name + (isAccepted ? " accepts " : " refuses ") + offer.second;
    });
    commit();
    if (variant / pieces.size() % 2 == 0 && service.queue.canBegin()) {
        say([&] { return service.spec.name + " begins work"; });
        service.queue.begin();
        commit();
    }
}

void Simulation::sweep()
{
    for (auto &[id, service] : m_world.services) {
        if (service.queue.nextTimeout() > m_machine.now().awake)
            continue;
        say([&name = service.spec.name] { return "work of " + name + " times out"; });
        const int before = service.queue.fates().expired;
        service.queue.sweep(m_machine.now().awake);
        m_workReferee.expired(id, service.queue.fates().expired - before);
    }
}

// Makes one of the reports that are owed. Returns whether there was any.
bool Simulation::reportWork()
{
    for (auto &[id, service] : m_world.services) {
        if (const std::optional<WorkReport> report = service.queue.takeReport()) {
            m_machine.workChanged(id, *report);
            return true;
        }
    }
    return false;
}

void Simulation::answerCheck(CheckId id, Health health)
{
    if (!m_world.inCheck[id])
        return;
    say([&] { return QString("check %1 gives %2").arg(id).arg(nameOf(health)); });
    m_world.inCheck[id] = false;
    m_machine.checkAnswered(id, health);
    commit();
}

// Returns whether the service owed anything.
bool Simulation::settle(ServiceId id)
{
    int round = 0;
    while (answer(id, 0, true, true))
        require(++round < MostRounds, "a service that answers well comes to rest");
    return round > 0;
}

// One service's answer may begin another's start or stop.
void Simulation::settleAll()
{
    for (CheckId id = 0; id < m_world.inCheck.size(); ++id)
        answerCheck(id, Health::Ok);
    for (int round = 0, busy = 1; busy > 0; ++round) {
        require(round < MostRounds, "services that answer well come to rest");
        busy = 0;
        for (ServiceId id = m_machine.latestId(); id > 0; --id)
            busy += int(settle(id));
    }
}

// No two are alike, so that the referee can tell which one the machine passes on.
Report Simulation::newError(std::size_t variant)
{
    constexpr std::array kinds{Kind::Failure,   Kind::Failure,   Kind::Failure,   Kind::Failure,
                               Kind::Permanent, Kind::Exception, Kind::Cancelled, Kind::Failure};
    const std::size_t index = variant % kinds.size();
    return {Error(kinds[index], '#' + QString::number(++m_errorCount)), index == kinds.size() - 1};
}

void Simulation::commit()
{
    const auto serviceName = [this](ServiceId id) { return m_world.services.at(id).spec.name; };
    m_world.spreadFailures();
    for (int round = 0; !m_machine.effects().empty() || reportWork(); ++round) {
        require(round < MostRounds, "the machine never spins");
        for (const Effect &effect : std::exchange(m_machine.effects(), {})) {
            if (const QString words = m_transcript ? describe(effect, serviceName) : QString();
                !words.isEmpty()) {
                say([&] { return "    -> " + words; });
            }
            m_referee.see(effect);
            m_graphReferee.see(effect);
            m_workReferee.see(effect);
            carryOut(effect);
        }
    }

    Instant nextTimeout = Never;
    for (auto &[id, service] : m_world.services) {
        nextTimeout = std::min(nextTimeout, service.queue.nextTimeout());
        if (service.run && service.run->isInProbe())
            service.run->mayHaveHung = m_machine.isShuttingDown();
    }
    m_machine.setOuterTimeout(nextTimeout);
    m_referee.inspect();
    m_graphReferee.inspect();
    m_workReferee.inspect();
}

void Simulation::install(const Do::Install &effect)
{
    ServiceRecord &service = m_world.services[effect.service];
    service.spec = m_world.accepted.extract(effect.name).mapped();
    service.switchedOff = !service.spec.autoStart;
    for (const QString &name : service.spec.dependsOn)
        service.dependencies.push_back(m_world.idOf(name));
    service.hasQueue = service.spec.takesCalls;
    if (service.hasQueue)
        service.queue.follow({});
}

void Simulation::carryOut(const Effect &effect)
{
    // A run that was refused its thread is gone before the orders that were already given for it.
    RunRecord gone;
    const auto record = [&](RunId id) -> RunRecord & {
        std::optional<RunRecord> &run = m_world.services.at(id.service).run;
        return run && run->id == id ? *run : gone;
    };

    if (const auto *installed = std::get_if<Do::Install>(&effect)) {
        install(*installed);
    } else if (const auto *discard = std::get_if<Do::Discard>(&effect)) {
        m_world.accepted.erase(discard->name);
    } else if (const auto *launch = std::get_if<Do::Launch>(&effect)) {
        ServiceRecord &service = m_world.services.at(launch->run.service);
        service.run = RunRecord{launch->run};
        if (service.borrowedThreadIsGone)
            refuseThread(service);
    } else if (const auto *admit = std::get_if<Do::Admit>(&effect)) {
        record(admit->run).admitted = true;
        record(admit->run).failureBefore =
            m_machine.service(admit->run.service).failures().number();
    } else if (const auto *leave = std::get_if<Do::Leave>(&effect)) {
        record(leave->run).leaving = true;
    } else if (const auto *drain = std::get_if<Do::Drain>(&effect)) {
        record(drain->run).leaving = false;
    } else if (const auto *cancel = std::get_if<Do::Cancel>(&effect)) {
        noteCancellation(cancel->run.service, record(cancel->run));
        m_world.spreadFailures();
    } else if (const auto *stop = std::get_if<Do::Stop>(&effect)) {
        record(stop->run).inStop = record(stop->run).toldToStop = true;
    } else if (const auto *cleanUp = std::get_if<Do::CleanUp>(&effect)) {
        record(cleanUp->run).inCleanUp = true;
    } else if (const auto *poll = std::get_if<Do::Poll>(&effect)) {
        record(poll->run).inProbe.at(std::size_t(poll->probe)) = true;
    } else if (const auto *drop = std::get_if<Do::DropWork>(&effect)) {
        m_world.services.at(drop->service).queue.dropWaiting();
    } else if (const auto *steer = std::get_if<Do::SteerWork>(&effect)) {
        m_world.services.at(steer->service).queue.follow(steer->order);
    } else if (const auto *trouble = std::get_if<Tell::Trouble>(&effect)) {
        if (trouble->error.message().startsWith("did not stop within"))
            m_world.services.at(trouble->service).run->isStuck = true;
    } else if (std::holds_alternative<Tell::Stopped>(effect)) {
        for (auto &[id, service] : m_world.services)
            service.queue.close();
    } else if (const auto *end = std::get_if<Do::EndThread>(&effect)) {
        m_world.services.at(end->service).threadIsEnding = true;
    } else if (const auto *abandon = std::get_if<Do::Abandon>(&effect)) {
        if (std::optional<RunRecord> &run = m_world.services.at(abandon->service).run)
            run->abandoned = true;
    } else if (const auto *check = std::get_if<Do::RunCheck>(&effect)) {
        m_world.inCheck.at(check->check) = true;
    } else if (const auto *removed = std::get_if<Tell::Removed>(&effect)) {
        m_world.services.erase(removed->service);
        for (auto &[id, service] : m_world.services)
            std::erase(service.dependencies, removed->service);
    }
}

} // namespace Testing
