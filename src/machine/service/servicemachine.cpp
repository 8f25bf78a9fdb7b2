#include "machine/service/servicemachine.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

using Kind = Error::Kind;
using CancelReason = Context::CancelReason;

ServiceMachine::ServiceMachine(Group &group, ServiceId id, ServiceSpec spec)
    : m_group(group),
      m_spec(std::move(spec)),
      m_publisher(id, m_spec)
{
    if (m_spec.takesCalls)
        useWork();
    m_publisher.publishAddition(group, view());
}

// Requests

void ServiceMachine::begin()
{
    if (!info().switchedOff)
        launch();
}

void ServiceMachine::restart()
{
    if (m_relapses)
        m_relapses->forgetFailures();
    restartAfresh();
}

void ServiceMachine::restartAfresh()
{
    if (!view().wantsAnotherRun())
        m_restarts.countRestart();
    m_restarts.resetCount();
    replaceRun();
}

void ServiceMachine::switchOn()
{
    if (info().switchedOff) {
        m_publisher.edit().switchedOff = false;
        m_publisher.hurry();
        if (m_relapses)
            m_relapses->forgetFailures();
        if (!m_group.hasStarted())
            setState(ServiceState::Pending);
    }
    if (m_group.hasStarted() && (!m_run || isEnding())) {
        if (!view().wantsAnotherRun())
            m_restarts.resetCount();
        replaceRun();
    }
}

void ServiceMachine::replaceRun()
{
    m_publisher.edit();
    m_restarts.endBackoff();
    m_failures.takeGivingUp(Never);
    if (!m_run)
        return launch();
    leave(Sequel::Restart, CancelReason::Restart);
    if (m_run->stop.isWrittenOff())
        setState(ServiceState::Stopping);
}

void ServiceMachine::switchOff()
{
    m_publisher.edit().switchedOff = true;
    m_publisher.hurry();
    m_failures.forgive();
    m_failures.setHasMadeUnableToStart(false);
    m_failures.takeGivingUp(Never);
    m_restarts.endBackoff();
    m_requests.switchOff(endRequestDeadline());
    leave(Sequel::Stop, CancelReason::SwitchedOff);
    // A stuck run may lie behind Backoff or Failed.
    const ServiceState shown = m_run ? ServiceState::Stopping : ServiceState::Off;
    if (isCancelled() && state() != shown)
        setState(shown);
    if (!m_run && !hasDependantRuns())
        answerSwitchOff();
}

void ServiceMachine::detach()
{
    if (!m_requests.detach(endRequestDeadline()))
        return;
    if (isCancelled())
        giveUpWaiting();
    else
        leave(Sequel::Stop, CancelReason::Detached);
    endThreadIfDone();
}

// No run is to follow.
void ServiceMachine::giveUpWaiting()
{
    m_restarts.endBackoff();
    if (state() == ServiceState::Pending || state() == ServiceState::Backoff
        || state() == ServiceState::Waiting) {
        setState(m_run ? ServiceState::Stopping : ServiceState::Stopped);
    }
    if (!m_run)
        answerSwitchOff();
}

void ServiceMachine::answerSwitchOff()
{
    followWork(); // the answer tells of what is lost
    m_requests.answerSwitchOff(m_group, id());
}

Instant ServiceMachine::endRequestDeadline() const
{
    const bool waitsForDependants =
        m_run && isCancelled() ? isIn(RunPhase::Held) : hasDependantRuns();
    return waitsForDependants ? Never : after(m_group.now.awake, m_spec.timeToStop());
}

void ServiceMachine::followNeighbours()
{
    if (!m_group.hasStarted() || m_group.isShuttingDown())
        return;
    if (!hasDependantRuns()) {
        cancelIfLeaving();
        release();
        if (!m_run)
            answerSwitchOff();
    }
    if (state() == ServiceState::Waiting)
        launch();
    else if (m_run && !isEnding() && m_group.graph.hasLostADependency(id()))
        leave(Sequel::Restart, CancelReason::DependencyLost);
}

// Its failure was most likely that dependency's, so it waits for that one to come back.
void ServiceMachine::retryWithLostDependency()
{
    const bool isDown =
        m_failures.isGivingUpPutOff()
        || (!m_run && (state() == ServiceState::Backoff || state() == ServiceState::Failed));
    if (!isDown || m_group.isShuttingDown() || isDetaching()
        || !m_group.graph.hasLostADependency(id()) || info().error.is(Kind::Permanent)) {
        return;
    }
    restartAfresh();
}

bool ServiceMachine::raiseImportance(Importance ofADependant)
{
    const bool rises = ofADependant > m_spec.weight();
    m_spec.importanceOfDependants = std::max(m_spec.importanceOfDependants, ofADependant);
    return rises;
}

// Starting

void ServiceMachine::launch()
{
    m_restarts.endBackoff();
    if (m_run) {
        fail({Kind::PredecessorLive, u"the previous run is still stuck"_s}, true);
        return conclude();
    }
    if (!m_group.graph.areDependenciesReady(id()) || hasDependantRuns()) {
        if (state() == ServiceState::Backoff && m_group.graph.hasLostADependency(id()))
            m_restarts.resetCount();
        if (state() != ServiceState::Waiting)
            setState(ServiceState::Waiting);
        return;
    }

    ++m_runCount;
    m_run.emplace(m_group.now);
    if (!m_spec.borrowsThread)
        m_thread = Thread::Kept;
    m_publisher.edit().lastStarted = m_group.now.wall;
    m_group.add(Do::Launch{runId()});
    setState(ServiceState::Starting);
}

void ServiceMachine::launchFailed(const Error &error)
{
    m_thread = Thread::None;
    m_run->phase.failToStart();
    if (!isCancelled())
        fail(error, true);
    cleanedUp();
}

void ServiceMachine::started(const Report &report)
{
    m_publisher.clearProgress();
    if (report.error) {
        m_run->phase.failToStart();
        return failed(report);
    }
    m_run->phase.start();
    m_run->isInRunCallback = m_spec.hasRun;
    if (isCancelled())
        return;

    m_failures.noteCleanStart();
    m_group.add(Do::Admit{runId()});
    m_run->probes.begin(m_group, runId(), m_spec);
    probed({});
    setState(ServiceState::Running);
    if (m_run->completedInStart)
        completed();
}

void ServiceMachine::setWaiting(bool waiting)
{
    if (waiting)
        m_run->start.beginWait(m_group.now);
    else
        m_run->start.endWait(m_group.now);
}

void ServiceMachine::tickStart()
{
    if (startTimesOutAt().isDue(m_group.now)) {
        m_run->failure = RunFailure::Broken;
        noteHang();
        fail({Kind::Timeout, u"did not start within its startTimeout of %1 ms"_s.arg(
                                 m_spec.timeToStart()->count())});
    }
    if (startIsSlowAt().isDue(m_group.now) && m_run->start.markSlow())
        warn(u"is slow"_s, Error(StartWatch::slowMessage()));
    if (graceEndsAt().isDue(m_group.now))
        m_run->probes.endGrace();
}

Deadlines ServiceMachine::startTimesOutAt() const
{
    if (!isIn(RunPhase::Starting) || !m_spec.timeToStart())
        return {};
    return {.real = m_run->start.reaches(*m_spec.timeToStart(), m_group).real};
}

Deadlines ServiceMachine::startIsSlowAt() const
{
    if (!isIn(RunPhase::Starting) || m_run->start.isSlow())
        return {};
    return m_run->start.reaches(StartWatch::Slow, m_group);
}

Deadlines ServiceMachine::graceEndsAt() const
{
    if (isCancelled() || !m_run->probes.isInGrace())
        return {};
    return m_run->start.reaches(*m_spec.startTimeout, m_group);
}

// Serving

void ServiceMachine::refresh()
{
    if (m_run)
        m_run->probes.refresh(m_group);
}

void ServiceMachine::pollExtra()
{
    m_run->probes.pollExtra(m_group);
}

void ServiceMachine::probeAnswered(ProbeKind kind, const CheckResult &result, const Error &thrown)
{
    const Error breach = m_run->probes.answered(m_group, kind, result, thrown);
    if (thrown && !breach)
        warn(u"has a probe that threw"_s, thrown);
    probed(breach);
}

void ServiceMachine::probed(const Error &breach)
{
    if (m_run->probes.anyOverdue())
        noteHang();
    // Nobody waits for the work of a hung process, which the end of its time to stop will kill.
    if (breach && m_spec.isKillable && m_run->probes.anyOverdue())
        m_run->failure = RunFailure::Broken;
    if (!isIn(RunPhase::Serving) && !isIn(RunPhase::Leaving))
        return;
    if (!m_run->probes.anyOverdue())
        m_run->isToldAsHung = false;
    if (breach && m_run->failure == RunFailure::None)
        m_run->failure = breach.is(Kind::Exception) ? RunFailure::Broken : RunFailure::Unhealthy;

    if (breach && isIn(RunPhase::Leaving))
        cancelIfLeaving();
    else if (breach)
        fail(breach);
    else if (m_run->probes.isStatusUnhealthy() || (m_relapses && m_relapses->awaitsRepeat()))
        m_restarts.noteUnwell();
    else
        m_restarts.noteWell(m_group.now, m_spec.policy);
}

void ServiceMachine::noteHang()
{
    if (std::exchange(m_run->isToldAsHung, true))
        return;
    m_publisher.hurry();
    m_group.tell(Tell::Hung{runId()});
}

void ServiceMachine::repeatIsSet(RepeatKey key)
{
    m_relapses->repeatIsSet(key);
    probed({});
}

void ServiceMachine::repeatFailed(RepeatKey key)
{
    if (m_relapses && m_failures.isFailing())
        m_relapses->repeatFailed(key, info().error);
}

void ServiceMachine::repeatSucceeded(RepeatKey key)
{
    m_relapses->repeatSucceeded(key);
    probed({});
}

void ServiceMachine::progressed(const QString &text, double fraction)
{
    if (m_group.hasStopped())
        return;
    m_publisher.reportProgress(text, fraction);
    m_run->start.noteProgress(m_group.now);
    m_run->probes.extend(m_group);
    if (m_run->stop.hasTimeout())
        beginStopTimeout();
}

void ServiceMachine::receiverIsBehind()
{
    if (state() == ServiceState::Running && m_work && m_work->noteSlowReceiver(m_group.now)) {
        warn(u"is heard late"_s,
             Error(u"a receiver of its signals or results is more than a second behind"_s));
    }
}

// Failing and completing

void ServiceMachine::runReturned(const Report &report)
{
    m_run->isInRunCallback = false;
    m_run->failedSinceCancel = false; // what `run` returns is always heard
    if (report.error)
        failed(report);
    else
        completed();
}

void ServiceMachine::completed()
{
    if (m_run->phase.isStarting()) {
        m_run->completedInStart = true;
    } else if (isIn(RunPhase::Leaving)
               && m_run->phase.reasonForLeaving() != CancelReason::DependencyLost) {
        cancelIfLeaving(); // the request came first
    } else if (!isCancelled()) {
        m_escalation.completed = m_spec.runToCompletion;
        end(Sequel::Complete);
    }
}

void ServiceMachine::failed(const Report &report)
{
    // A run that was about to end anyway has not failed. Most likely it has met a lost dependency.
    cancelIfLeaving();
    const Error &error = report.error;
    const bool wasToldToEnd = isCancelled() || m_group.isShuttingDown();
    const bool isExpected = report.expected && (isCancelled() || !m_spec.runToCompletion);
    const bool isOrdinary =
        !error.is(Kind::Exception) && (isExpected || (wasToldToEnd && error.is(Kind::Cancelled)));

    if (!isOrdinary)
        m_run->failure = RunFailure::Broken;

    if (isCancelled()) {
        // A broken device may report the same thing in a busy loop.
        if (!isOrdinary && !m_failures.isUntold(error)
            && !std::exchange(m_run->failedSinceCancel, true)) {
            recordStopError(error);
        } else if (error.is(Kind::Exception)) {
            warn(u"threw while it was ending"_s, error);
        }
    } else if (isOrdinary) {
        m_failures.forgive();
        end(Sequel::Stop);
    } else {
        fail(error);
    }
}

void ServiceMachine::threadLost()
{
    m_run->failure = RunFailure::Broken;
    cancelIfLeaving();
    if (!isCancelled())
        fail({Kind::Unavailable, u"its borrowed thread has ended"_s});
    stopAtOnce();
}

void ServiceMachine::fail(const Error &error, bool ranNothing)
{
    using Verdict = RestartTracker::Verdict;
    const Verdict verdict = m_restarts.judge(m_group, m_spec.policy, error, ranNothing);
    ServiceEvent event{.service = m_spec.name, .error = error, .restarts = m_restarts.count()};
    if (verdict == Verdict::Retry) {
        event.retryIn = m_restarts.wait();
    } else {
        event.kind = m_failures.hasEverStarted() ? ServiceEvent::Kind::Failed
                                                 : ServiceEvent::Kind::UnableToStart;
        if (verdict == Verdict::Exhausted)
            event.error = Error(Kind::RestartsExhausted, u"restarts exhausted"_s, error);
        if (m_group.isShuttingDown())
            m_group.unfinished.append({m_spec.name, false, error});
    }
    if (!ranNothing && m_run->phase.hasStartedCleanly()) {
        if (!m_relapses)
            m_relapses = std::make_unique<RelapseTracker>();
        m_relapses->noteFailure(m_group.now, error, m_spec.policy.flappingThreshold);
    }
    m_publisher.edit().error = event.error;
    m_failures.noteFailure(m_group, std::move(event));
    end(verdict == Verdict::Retry ? Sequel::Retry : Sequel::Fail);
}

void ServiceMachine::announce()
{
    const std::unique_ptr<ServiceEvent> event = m_failures.takeUntold();
    if (!event)
        return;
    const bool matters = m_group.isController() && m_spec.weight() != Importance::Optional;
    if (matters && event->kind != ServiceEvent::Kind::Retrying && !m_group.isShuttingDown()) {
        m_escalation.unableToStart = event->kind == ServiceEvent::Kind::UnableToStart;
        if (m_spec.runToCompletion || stopsItsController(m_spec, m_group.spec)) {
            if (m_spec.dependsOn.isEmpty() || event->error.is(Kind::Permanent))
                m_escalation.gaveUp = true;
            else
                m_failures.putOffGivingUp(m_group.now);
        }
        m_failures.setHasMadeUnableToStart(m_escalation.unableToStart);
    }
    m_publisher.hurry();
    publish();
    m_group.tell(Tell::Failed{id(), std::move(*event)});
}

void ServiceMachine::giveUpBy(Instant upTo)
{
    if (!m_group.graph.hasLostADependency(id()))
        m_escalation.gaveUp |= m_failures.takeGivingUp(upTo);
}

// Ending

// For a run that is well. It goes on serving its dependants until they have ended.
void ServiceMachine::leave(Sequel sequel, CancelReason reason)
{
    m_sequel = sequel;
    if (isCancelled())
        return;
    if (!hasDependantRuns())
        return cancel(reason);
    if (!isEnding())
        m_group.add(Do::Leave{runId()});
    m_run->phase.leave(reason);
}

void ServiceMachine::end(Sequel sequel)
{
    m_sequel = sequel;
    cancel(m_group.isShuttingDown() || m_escalation.completed ? CancelReason::Shutdown
                                                              : CancelReason::Restart);
}

void ServiceMachine::cancelIfLeaving()
{
    if (isIn(RunPhase::Leaving))
        cancel(m_run->phase.reasonForLeaving());
}

void ServiceMachine::cancel(CancelReason reason)
{
    if (isCancelled())
        return;
    m_run->phase.cancel(hasDependantRuns() && m_sequel != Sequel::Complete);
    m_run->probes.halt();
    m_restarts.noteUnwell();
    if (!isIn(RunPhase::Held))
        beginStopTimeout();
    m_group.add(Do::Cancel{runId(), reason});
    // A start that has returned an error leaves nothing to stop.
    if (!m_run->phase.isPastStop())
        setState(ServiceState::Stopping);
}

void ServiceMachine::release()
{
    if (!isIn(RunPhase::Held))
        return;
    m_run->phase.release();
    beginStopTimeout();
}

// For a run that cannot wait for dependants, or for a turn.
void ServiceMachine::stopAtOnce()
{
    release();
    if (m_group.isShuttingDown())
        m_run->stop.jumpQueue(m_group, m_spec);
}

// A shutdown has deadlines of its own.
void ServiceMachine::beginStopTimeout()
{
    if (!m_group.isShuttingDown())
        m_requests.moveDeadlines(m_run->stop.beginTimeout(m_group, m_spec));
}

bool ServiceMachine::isStopDue() const
{
    if (!m_run || !m_run->phase.owesStop())
        return false;
    return m_run->stop.hasTurn()
           || (isIn(RunPhase::AwaitingStop) && (!m_group.isShuttingDown() || isDetaching()));
}

void ServiceMachine::advance()
{
    if (isStopDue() && !(m_work && m_work->isAwaited()))
        beginStop();
    if (isIn(RunPhase::Stopped) && !m_run->isInRunCallback && !m_run->probes.anyInFlight()) {
        m_run->phase.beginCleanUp();
        m_group.add(Do::CleanUp{runId()});
    }
}

void ServiceMachine::beginStop()
{
    if (m_spec.isKillable)
        m_run->probes.halt();
    if (!m_spec.hasStop || m_group.hasStopped()) {
        m_run->phase.finishStop();
        return followWork();
    }
    m_run->phase.beginStop();
    const Instant stopBy = m_run->stop.forStop(m_group, m_spec);
    const Instant abandonAt = m_group.isShuttingDown() ? m_group.abandonAt : stopBy;
    m_group.add(Do::Stop{runId(), m_group.clock.toReal(stopBy), m_group.clock.toReal(abandonAt)});
}

void ServiceMachine::stopReturned(const Error &error)
{
    m_run->phase.finishStop();
    if (error)
        recordStopError(error);
}

void ServiceMachine::writeOff()
{
    m_run->stop.writeOff();
    noteHang();
    recordStopError(
        {Kind::Timeout, u"did not stop within %1 ms"_s.arg(m_spec.timeToStop().count())});
    conclude();
}

void ServiceMachine::cleanedUp()
{
    if (const Error cutShort = m_work ? m_work->takeCutShort() : Error())
        recordStopError(cutShort, true);

    const bool hasConcluded = m_run->stop.isWrittenOff();
    const bool stoppedCleanly = m_run->phase.hasStartedCleanly() && !m_run->endedBadly;
    m_run.reset();
    if (m_work)
        m_work->forgetTrouble();
    if (m_relapses)
        m_relapses->runEnded();
    if (!m_group.hasStopped()) {
        m_publisher.edit().lastStopped = m_group.now.wall;
        m_publisher.clearProgress();
        if (stoppedCleanly)
            m_publisher.edit().stopError = {};
        if (!hasConcluded || state() == ServiceState::Stopping || state() == ServiceState::Starting)
            conclude();
        answerSwitchOff();
    }
    endThreadIfDone();
}

// Does what was decided to follow the run.
void ServiceMachine::conclude()
{
    const bool mayRunAgain = !m_group.isShuttingDown() && !isDetaching() && !info().switchedOff;
    const bool retries = mayRunAgain && m_sequel == Sequel::Retry;
    const bool restarts = mayRunAgain && m_sequel == Sequel::Restart;
    if (retries) {
        m_restarts.beginBackoff(m_group.now);
        setState(ServiceState::Backoff);
    } else if (info().switchedOff) {
        if (!m_run)
            setState(ServiceState::Off);
    } else if (m_sequel == Sequel::Fail) {
        setState(ServiceState::Failed);
    } else if (m_sequel == Sequel::Complete) {
        setState(ServiceState::Completed);
    } else if (!restarts && !m_run) {
        setState(ServiceState::Stopped);
    }
    announce();
    // A restart that was asked for waits for a stuck run, however long that takes.
    if ((restarts && !m_run) || (retries && m_restarts.wait() == Duration::zero()))
        launch();
}

bool ServiceMachine::endThreadIfDone()
{
    if (m_run || m_thread != Thread::Kept || !(isDetaching() || m_group.endsThreads))
        return false;
    m_thread = Thread::Ending;
    m_threadToldAt = m_group.now.awake;
    m_group.add(Do::EndThread{id()});
    return true;
}

// Shutdown

void ServiceMachine::drain()
{
    m_failures.takeGivingUp(Never);
    giveUpWaiting();
    if (!m_run)
        return;
    m_run->stop.dropTimeout();
    m_group.add(Do::Drain{runId()});
    if (isIn(RunPhase::Leaving))
        m_run->phase.stay();
    else if (isIn(RunPhase::Starting))
        end(Sequel::Stop);
}

void ServiceMachine::takeTurn(Instant stopBy, Instant overtakeAt)
{
    m_run->stop.takeTurn(m_group, m_spec, stopBy, overtakeAt);
    if (!isCancelled())
        end(Sequel::Stop);
    if (m_run->stop.isWrittenOff())
        overtake();
    followWork();
    advance();
}

void ServiceMachine::overtake()
{
    if (m_run && m_run->stop.overtake())
        recordTimeout({Kind::Timeout, u"overtaken: did not stop within its turn"_s}, false);
}

bool ServiceMachine::finish(bool isAbandoned)
{
    const bool hadNews = m_failures.tellBy() != Never || m_requests.isAnyUnderWay();
    announce();
    m_requests.timeOut(m_group, info(), Never, u"'%1' was abandoned");
    if (!isAbandoned)
        return hadNews;
    m_group.add(Do::Abandon{id()});
    if (m_work)
        m_work->tick(m_group.now);
    if (m_run)
        takeTurn(m_group.now.awake, Never);
    if (!m_run || !m_run->hasStuckChildren)
        recordTimeout(abandonment(), true);
    setState(ServiceState::Abandoned);
    return true;
}

// Work

void ServiceMachine::useWork()
{
    if (!m_work)
        m_work = std::make_unique<WorkLedger>(m_group, id(), m_spec);
}

void ServiceMachine::workChanged(const WorkReport &report)
{
    // Otherwise the service carries on, and it is enough that each caller is told.
    const bool countsExpired = m_group.isShuttingDown() || m_requests.isAnyUnderWay();
    m_work->note(report, countsExpired);
}

void ServiceMachine::followWork()
{
    if (!m_work || m_group.hasStopped())
        return;
    // A run that has been given up on takes no work, and none is awaited.
    const bool isHeeded =
        m_run && !m_run->stop.isWrittenOff() && state() != ServiceState::Abandoned;
    ServiceRun *run = isHeeded ? &*m_run : nullptr;
    if (m_work->follow(view().callAvailability(), run, isStopDue(), m_requests)) {
        m_publisher.hurry();
        // The wait for work can be long, and must not hide that the thread has hung.
        if (run && !m_work->whatIsAwaited().isEmpty() && !m_group.isShuttingDown())
            run->probes.pollForSignOfLife(m_group);
    }

    // Until the run has stopped, more may be lost.
    if (const Error lost = !run || run->phase.isPastStop() ? m_work->takeNeverRan() : Error()) {
        if (!m_run || !std::exchange(m_run->endedBadly, true))
            m_publisher.edit().stopError = lost;
        tellOfTrouble(lost, m_group.isShuttingDown());
    }
}

// What is left undone

void ServiceMachine::childrenStopped(const QList<UnfinishedService> &children)
{
    if (m_group.hasStopped())
        return;
    for (const UnfinishedService &reported : children) {
        if (!m_group.isShuttingDown()) {
            recordStopError(Error(reported.service, reported.error));
            continue;
        }
        UnfinishedService child = reported;
        child.service = m_spec.name + u'/' + child.service;
        m_run->hasStuckChildren |= child.abandoned;
        // A stuck child says more than "its parent was overtaken", and takes that entry's place.
        if (child.abandoned && m_timeoutEntry)
            m_group.unfinished[*std::exchange(m_timeoutEntry, std::nullopt)] = child;
        else
            m_group.unfinished.append(child);
    }
}

void ServiceMachine::recordStopError(const Error &error, bool isLostWork)
{
    if (m_group.hasStopped())
        return warn(u"ended badly after it was abandoned"_s, error);
    m_publisher.edit().stopError = error;
    m_run->endedBadly = true;
    // A run that never started leaves nothing undone but its work. A job whose last flush failed
    // does, even before the shutdown.
    const bool isJobThatCompleted = m_spec.runToCompletion && m_sequel == Sequel::Complete;
    tellOfTrouble(error, (m_run->phase.hasStartedCleanly() || isLostWork)
                             && (m_group.isShuttingDown() || isJobThatCompleted));
}

void ServiceMachine::tellOfTrouble(const Error &error, bool isForOutcome)
{
    m_requests.record(error);
    if (isForOutcome)
        m_group.unfinished.append({m_spec.name, false, error});
    m_group.tell(Tell::Trouble{id(), m_spec.name, error});
}

void ServiceMachine::recordTimeout(const Error &error, bool isAbandoned)
{
    if (!m_timeoutEntry) {
        m_timeoutEntry = m_group.unfinished.size();
        m_group.unfinished.emplaceBack();
    }
    m_group.unfinished[*m_timeoutEntry] = {m_spec.name, isAbandoned, error};
    m_publisher.edit().stopError = error;
    m_publisher.hurry();
    if (m_run) {
        m_run->endedBadly = true;
        noteHang();
    }
    m_group.tell(Tell::Trouble{id(), m_spec.name, error});
}

void ServiceMachine::warn(const QString &what, const Error &error)
{
    m_group.add(Tell::Warning{id(), m_spec.name, what, error});
}

// Time

void ServiceMachine::tick()
{
    const Now &now = m_group.now;
    if (m_run) {
        tickStart();
        probed(m_run->probes.tick(m_group));
        m_restarts.resetIfDue(now);
        if (m_work)
            m_work->tick(now);
        if (m_run->stop.hasTimedOut(m_group))
            writeOff();
        if (m_run->stop.hasOverrunTurn(m_group))
            overtake();
    }
    if (m_relapses)
        m_relapses->tick(now);
    if (now.awake >= m_failures.tellBy())
        announce();
    giveUpBy(now.awake);
    m_requests.timeOut(m_group, info(), now.awake, u"'%1' did not stop in time");
    if (m_restarts.isRetryDue(now))
        launch();
}

Deadlines ServiceMachine::deadlines() const
{
    Deadlines deadlines{std::min(m_failures.next(), m_requests.deadline()), m_restarts.next()};
    if (m_relapses)
        deadlines.include({.schedule = m_relapses->next()});
    if (m_work && !m_group.hasStopped())
        deadlines.include(m_work->deadlines());
    if (m_run) {
        for (const Deadlines &due : {Deadlines{m_run->stop.next()}, startTimesOutAt(),
                                     startIsSlowAt(), graceEndsAt(), m_run->probes.deadlines()}) {
            deadlines.include(due);
        }
    }
    return deadlines;
}

Instant ServiceMachine::endBy() const
{
    if (!m_run)
        return m_group.now.awake;
    return isCancelled() ? m_run->stop.endBy(m_group) : Never;
}

Instant ServiceMachine::finalDeadline() const
{
    return m_run && isCancelled() ? m_run->stop.finalDeadline(m_group) : endBy();
}

// Telling

ServiceView ServiceMachine::view() const
{
    return ServiceView({.group = m_group,
                        .spec = m_spec,
                        .info = info(),
                        .readiness = health().readiness,
                        .run = m_run ? &*m_run : nullptr,
                        .work = m_work.get(),
                        .relapses = m_relapses.get(),
                        .unwellChildren = m_unwellChildren,
                        .sequel = m_sequel,
                        .isFailing = m_failures.isFailing(),
                        .isDetaching = isDetaching(),
                        .isThreadEnding = isThreadEnding()});
}

void ServiceMachine::settle()
{
    retryWithLostDependency();
    if (m_run) {
        m_run->hasFailedDependency |= m_group.graph.hasFailedDependency(id());
        if (m_spec.stopsAtOnceOnFailure && m_run->failure != RunFailure::None
            && m_run->phase.owesStop()) {
            stopAtOnce();
        }
    }
    followWork();
    publish();
}

void ServiceMachine::setState(ServiceState state)
{
    m_publisher.setState(state, m_group.now, m_restarts.wait());
    publish();
}

void ServiceMachine::publish()
{
    const bool isWindingDown = m_run && isCancelled() && !m_run->stop.isWrittenOff();
    if (!m_group.hasStopped())
        m_publisher.publish(m_group, view(), m_restarts, isWindingDown);
}

} // namespace Steward::Private
