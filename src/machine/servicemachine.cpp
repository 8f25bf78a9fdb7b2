// How a service's runs begin, fail, end and follow one another.

#include "machine/servicemachine.h"

#include "machine/backoff.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

using Kind = Error::Kind;

namespace {

// A failure is told once its run is cleaned up, so that receivers find the state that follows from
// it. A slow cleanup holds the news back no longer than this.
constexpr Duration LongestSilence{250};
// An attempt that runs nothing takes no time, so without a wait it would spin.
constexpr Duration WaitAfterEmptyAttempt{100};
constexpr Duration LostCallsShowFor{10'000};
constexpr Duration LongestShownWait = std::chrono::years(1'000);

Error lateStop(const QString &name)
{
    return {Kind::Timeout, u"'%1' did not stop in time"_s.arg(name)};
}

} // namespace

ServiceMachine::ServiceMachine(Group &group, ServiceId id, ServiceSpec spec)
    : m_group(group),
      m_spec(std::move(spec)),
      m_info{.name = m_spec.name,
             .state = m_spec.autoStart ? ServiceState::Pending : ServiceState::Off,
             .serial = id,
             .dependsOn = m_spec.dependsOn,
             .switchedOff = !m_spec.autoStart}
{
    m_health = foldHealth();
    m_info.health = m_health.status.health;
    m_info.healthMessage = m_health.status.message;
    m_info.canSwitch = switchRefusal().isEmpty();
    m_info.revision = ++group.revision;
    group.tell(Tell::Added{m_info});
}

void ServiceMachine::begin()
{
    if (!m_info.switchedOff)
        launch();
}

void ServiceMachine::launch()
{
    m_retryAt = Never;
    if (m_run) {
        fail({Kind::PredecessorLive, u"the previous run is still stuck"_s}, true);
        conclude();
        return;
    }

    if (!m_group.graph.areDependenciesReady(id()) || isHeld()) {
        if (m_info.state != ServiceState::Waiting)
            setState(ServiceState::Waiting);
        return;
    }

    ++m_runCount;
    m_expiredCalls = 0;
    m_run.emplace(m_group.now);
    if (!m_spec.borrowsThread)
        m_thread = Thread::Kept;
    m_info.lastStarted = m_group.now.wall;
    m_group.add(Do::Launch{runId()});
    setState(ServiceState::Starting);
}

void ServiceMachine::restart()
{
    m_info.totalRestarts += int(!wantsAnotherRun());
    m_info.restartCount = 0;
    replaceRun();
}

void ServiceMachine::switchOn()
{
    const bool wasOff = std::exchange(m_info.switchedOff, false);
    m_urgent = wasOff;
    if (!m_group.hasStarted()) {
        if (wasOff)
            setState(ServiceState::Pending);
    } else if (!m_run || isEnding()) {
        if (!wantsAnotherRun())
            m_info.restartCount = 0;
        replaceRun();
    }
}

void ServiceMachine::replaceRun()
{
    m_changed = true;
    m_retryAt = Never;
    if (!m_run) {
        launch();
        return;
    }
    leave(Next::Restart, Context::CancelReason::Restart);
    if (m_run->writtenOff)
        setState(ServiceState::Stopping);
}

void ServiceMachine::followNeighbours()
{
    if (!m_group.hasStarted() || m_group.isShuttingDown())
        return;
    if (!isHeld()) {
        cancelIfLeaving();
        if (m_run && std::exchange(m_run->isHeld, false))
            beginStopTimeout();
        if (!m_run)
            answerSwitchOff();
    }
    if (m_info.state == ServiceState::Waiting)
        launch();
    else if (m_run && !isEnding() && m_group.graph.hasLostADependency(id()))
        leave(Next::Restart, Context::CancelReason::DependencyLost);
}

bool ServiceMachine::raiseImportance(Importance ofADependant)
{
    const bool rises = ofADependant > m_spec.weight();
    m_spec.importanceOfDependants = std::max(m_spec.importanceOfDependants, ofADependant);
    return rises;
}

void ServiceMachine::launchFailed(const Error &error)
{
    m_thread = Thread::None;
    m_run->stage = Run::Stage::Stopped;
    if (!m_run->cancelled)
        fail(error, true);
    cleanedUp();
}

void ServiceMachine::started(const Report &report)
{
    clearProgress();
    if (report.error) {
        m_run->stage = Run::Stage::Stopped;
        failed(report);
    } else {
        m_run->stage = Run::Stage::Started;
        m_run->startedCleanly = true;
        m_run->inRun = m_spec.hasRun;
    }

    if (!m_run->cancelled) {
        m_everStarted = true;
        m_failing = m_madeUnableToStart = false;
        m_group.add(Do::Admit{runId()});
        m_run->probes.begin(m_group, runId(), m_spec);
        probed({});
        setState(ServiceState::Running);
        if (m_run->completesOnceStarted)
            completed();
    }
}

void ServiceMachine::runReturned(const Report &report)
{
    m_run->inRun = false;
    m_run->failedLate = false; // what `run` returns is always heard
    if (report.error)
        failed(report);
    else
        completed();
}

void ServiceMachine::completed()
{
    if (m_run->stage == Run::Stage::Starting) {
        m_run->completesOnceStarted = true;
    } else if (m_run->leavesFor.value_or(Context::CancelReason::DependencyLost)
               != Context::CancelReason::DependencyLost) {
        cancelIfLeaving(); // the request came first
    } else if (!m_run->cancelled) {
        m_escalation.completed = m_spec.runToCompletion;
        end(Next::Complete);
    }
}

void ServiceMachine::stopReturned(const Error &error)
{
    m_run->stage = Run::Stage::Stopped;
    if (error)
        recordStopError(error);
}

void ServiceMachine::cleanedUp()
{
    const bool concluded = m_run->writtenOff;
    const bool stoppedCleanly = m_run->startedCleanly && !m_run->endedBadly;
    m_run.reset();
    if (!m_group.hasStopped()) {
        if (stoppedCleanly)
            m_info.stopError = {};
        m_info.lastStopped = m_group.now.wall;
        clearProgress();
        m_changed = true;
        if (!concluded || m_info.state == ServiceState::Stopping
            || m_info.state == ServiceState::Starting)
            conclude();
        answerSwitchOff();
    }
    endThreadIfDone();
}

void ServiceMachine::probeAnswered(ProbeKind kind, const CheckResult &result, const Error &thrown)
{
    const Error breach = m_run->probes.answered(m_group, kind, result, thrown);
    if (thrown && !breach)
        warn(u"has a probe that threw"_s, thrown);
    probed(breach);
}

void ServiceMachine::pollExtra()
{
    m_run->probes.pollExtra(m_group);
}

void ServiceMachine::refresh()
{
    if (m_run)
        m_run->probes.refresh(m_group);
}

void ServiceMachine::progressed(const QString &text, double fraction)
{
    if (m_group.hasStopped())
        return;
    m_info.progressText = text;
    m_info.progress = fraction >= 0 ? std::min(fraction, 1.0) : -1;
    ++m_info.progressReports;
    m_progressed = true;

    m_run->startTimer.restart(m_group.now);
    m_run->isSlowToStart = false;
    m_run->probes.extend(m_group);
    if (m_run->stopBy != Never)
        beginStopTimeout();
}

void ServiceMachine::clearProgress()
{
    m_changed = m_changed || !m_info.progressText.isEmpty() || m_info.progress >= 0;
    m_info.progressText.clear();
    m_info.progress = -1;
}

void ServiceMachine::setWaiting(bool waiting)
{
    if (waiting)
        m_run->startTimer.beginWait(m_group.now);
    else
        m_run->startTimer.endWait(m_group.now);
}

void ServiceMachine::callExpired()
{
    m_expiredCalls += int(m_group.isShuttingDown() || m_switchOff.isOpen() || m_detaching);
    callsOverflowed();
}

void ServiceMachine::callsOverflowed()
{
    if (m_info.state == ServiceState::Running)
        m_run->losesCallsUntil = after(m_group.now.schedule, LostCallsShowFor);
}

void ServiceMachine::tick()
{
    const Now &now = m_group.now;
    if (m_run) {
        tickStart();
        probed(m_run->probes.tick(m_group));
        if (now.schedule >= m_run->resetAt) {
            m_run->resetAt = Never;
            m_info.restartCount = 0;
            m_changed = true;
        }
        if (now.schedule >= m_run->losesCallsUntil)
            m_run->losesCallsUntil = Never;
        if (now.awake >= m_run->stopBy)
            writeOff();
    }
    if (now.awake >= std::min(m_overrunsAt, m_overtakeAt))
        overtake();
    if (now.awake >= m_announceBy)
        announce();
    if (now.awake >= m_detach.deadline() && m_detach.close())
        m_group.add(Tell::Detached{id(), lateStop(m_spec.name)});
    if (now.awake >= m_switchOff.deadline() && m_switchOff.close())
        m_group.add(Tell::SwitchedOff{id(), lateStop(m_spec.name)});
    if (now.schedule >= m_retryAt)
        launch();
}

void ServiceMachine::tickStart()
{
    if (startTimesOutAt().isDue(m_group.now)) {
        fail({Kind::Timeout, u"did not start within its startTimeout of %1 ms"_s.arg(
                                 m_spec.startTimeout->count())});
    }
    if (startIsSlowAt().isDue(m_group.now)) {
        m_run->isSlowToStart = true;
        if (!std::exchange(m_run->wasSlowToStart, true))
            warn(u"is slow"_s, Error(slowStartMessage()));
    }
    if (graceEndsAt().isDue(m_group.now))
        m_run->probes.endGrace();
}

void ServiceMachine::announce()
{
    if (!m_unannounced)
        return;
    ServiceEvent event = std::move(*std::exchange(m_unannounced, nullptr));
    m_announceBy = Never;

    const bool matters = m_group.isController() && m_spec.weight() != Importance::Optional;
    if (matters && event.kind != ServiceEvent::Kind::Retrying && !m_group.isShuttingDown()) {
        m_madeUnableToStart = event.kind == ServiceEvent::Kind::UnableToStart;
        m_escalation.unableToStart = m_madeUnableToStart;
        m_escalation.gaveUp = m_spec.runToCompletion || stopsItsController(m_spec, m_group.spec);
    }
    m_urgent = true;
    publish();
    m_group.tell(Tell::Failed{id(), std::move(event)});
}

void ServiceMachine::failed(const Report &report)
{
    // A run that was about to end anyway has not failed. Most likely it has met a lost dependency.
    cancelIfLeaving();
    const Error &error = report.error;
    const bool toldToEnd = m_run->cancelled || m_group.isShuttingDown();
    const bool expected = report.expected && (m_run->cancelled || !m_spec.runToCompletion);
    const bool ordinary =
        !error.is(Kind::Exception) && (expected || (toldToEnd && error.is(Kind::Cancelled)));

    if (m_run->cancelled) {
        // A broken device may report the same thing in a busy loop.
        const bool isItsFailure = m_unannounced && m_unannounced->error == error;
        if (!ordinary && !isItsFailure && !std::exchange(m_run->failedLate, true))
            recordStopError(error);
        else if (error.is(Kind::Exception))
            warn(u"threw while it was ending"_s, error);
    } else if (ordinary) {
        m_failing = false;
        end(Next::Stop);
    } else {
        fail(error);
    }
}

void ServiceMachine::fail(const Error &error, bool ranNothing)
{
    const RestartPolicy &policy = m_spec.policy;
    const bool retriable =
        policy.maxRestarts != 0 && !error.is(Kind::Permanent) && !m_group.isShuttingDown();
    const bool exhausted =
        policy.maxRestarts != RestartPolicy::Unlimited && m_info.restartCount >= policy.maxRestarts;

    ServiceEvent event{.service = m_spec.name, .error = error};
    if (retriable && !exhausted) {
        m_info.restartCount += int(m_info.restartCount < std::numeric_limits<int>::max());
        ++m_info.totalRestarts;
        const double chance = std::generate_canonical<double, 16>(m_group.random);
        m_retryIn = backoff(policy, m_info.restartCount, chance);
        if (ranNothing && m_retryIn == Duration::zero())
            m_retryIn = WaitAfterEmptyAttempt;
        event.retryIn = m_retryIn;
    } else {
        event.kind = m_everStarted ? ServiceEvent::Kind::Failed : ServiceEvent::Kind::UnableToStart;
        if (retriable)
            event.error = Error(Kind::RestartsExhausted, u"restarts exhausted"_s, error);
        if (m_group.isShuttingDown())
            m_group.unfinished.append({m_spec.name, false, error});
    }
    event.restarts = m_info.restartCount;

    m_info.error = event.error;
    m_failureNumber = ++m_group.failureCount;
    m_failing = m_changed = true;
    m_announceBy = after(m_group.now.awake, LongestSilence);
    const Next next = event.kind == ServiceEvent::Kind::Retrying ? Next::Retry : Next::Fail;
    m_unannounced = std::make_unique<ServiceEvent>(std::move(event));
    end(next);
}

void ServiceMachine::end(Next next)
{
    m_next = next;
    cancel(m_group.isShuttingDown() || m_escalation.completed ? Context::CancelReason::Shutdown
                                                              : Context::CancelReason::Restart);
}

void ServiceMachine::leave(Next next, Context::CancelReason reason)
{
    m_next = next;
    if (isCancelled())
        return;
    if (!isHeld())
        cancel(reason);
    else if (!std::exchange(m_run->leavesFor, reason))
        m_group.add(Do::Leave{runId()});
}

void ServiceMachine::cancelIfLeaving()
{
    if (m_run && m_run->leavesFor)
        cancel(*m_run->leavesFor);
}

void ServiceMachine::beginStopTimeout()
{
    m_run->stopTimedFrom = m_group.now.awake;
    m_run->stopBy = after(m_group.now.awake, stopTimeout());
    m_detach.moveDeadline(m_run->stopBy);
    m_switchOff.moveDeadline(m_run->stopBy);
}

void ServiceMachine::cancel(Context::CancelReason reason)
{
    if (isCancelled())
        return;
    m_run->cancelled = true;
    m_run->leavesFor.reset();
    m_run->isHeld = isHeld() && m_next != Next::Complete && !m_run->hasLostThread;
    m_run->resetAt = Never;
    m_run->probes.halt();
    if (!m_group.isShuttingDown() && !m_run->isHeld)
        beginStopTimeout();
    m_group.add(Do::Cancel{runId(), reason});
    // A start that has returned an error leaves nothing to stop.
    if (m_run->stage != Run::Stage::Stopped)
        setState(ServiceState::Stopping);
}

void ServiceMachine::advance()
{
    if (!m_run || !m_run->cancelled)
        return;

    if (m_run->stage == Run::Stage::Started) {
        const bool shuttingDown = m_group.isShuttingDown();
        const bool mayStopNow = !m_run->isHeld && (!shuttingDown || m_detaching);
        if (!mayStopNow && !m_turnEndsAt)
            return;
        if (m_spec.hasStop && !m_group.hasStopped()) {
            // A start that came back late still deserves time for its stop.
            const Instant now = m_group.now.awake;
            const Instant late =
                shuttingDown ? withinStopTimeout(m_group.abandonAt) : after(now, stopTimeout());
            const Instant given =
                m_turnEndsAt ? std::min(*m_turnEndsAt, m_group.abandonAt) : m_run->stopBy;
            const Instant stopBy = given > now && given != Never ? given : late;
            m_run->stage = Run::Stage::Stopping;
            const Instant abandonAt = shuttingDown ? m_group.abandonAt : stopBy;
            m_group.add(
                Do::Stop{runId(), m_group.clock.toReal(stopBy), m_group.clock.toReal(abandonAt)});
            return;
        }
        m_run->stage = Run::Stage::Stopped;
        dropUnreachableCalls();
    }

    if (m_run->stage == Run::Stage::Stopped && !m_run->inRun && !m_run->probes.anyInFlight()) {
        m_run->stage = Run::Stage::CleaningUp;
        m_group.add(Do::CleanUp{runId()});
    }
}

// Does what was decided to follow the run.
void ServiceMachine::conclude()
{
    const bool mayRunAgain = !m_group.isShuttingDown() && !m_detaching && !m_info.switchedOff;
    const bool retrying = mayRunAgain && m_next == Next::Retry;
    const bool restarting = mayRunAgain && m_next == Next::Restart;

    if (retrying) {
        m_retryAt = after(m_group.now.schedule, m_retryIn);
        setState(ServiceState::Backoff);
    } else if (m_info.switchedOff) {
        if (!m_run)
            setState(ServiceState::Off);
    } else if (m_next == Next::Fail) {
        setState(ServiceState::Failed);
    } else if (m_next == Next::Complete) {
        setState(ServiceState::Completed);
    } else if (!restarting && !m_run) {
        setState(ServiceState::Stopped);
    }
    announce();
    // A restart that was asked for waits for a stuck run, however long that takes.
    if ((restarting && !m_run) || (retrying && m_retryIn == Duration::zero()))
        launch();
}

void ServiceMachine::writeOff()
{
    m_run->stopBy = Never;
    m_run->writtenOff = true;
    recordStopError({Kind::Timeout, u"did not stop within %1 ms"_s.arg(stopTimeout().count())});
    conclude();
}

void ServiceMachine::recordStopError(const Error &error)
{
    if (m_group.hasStopped()) {
        warn(u"ended badly after it was abandoned"_s, error);
        return;
    }
    m_info.stopError = error;
    m_changed = m_run->endedBadly = true;
    recordForRequests(error);
    // A run that never started leaves nothing undone. A job whose last flush failed does, even
    // before the shutdown.
    if (m_run->startedCleanly
        && (m_group.isShuttingDown() || (m_spec.runToCompletion && m_next == Next::Complete))) {
        m_group.unfinished.append({m_spec.name, false, error});
    }
    m_group.tell(Tell::Trouble{id(), m_spec.name, error});
}

void ServiceMachine::warn(const QString &what, const Error &error)
{
    m_group.add(Tell::Warning{id(), m_spec.name, what, error});
}

void ServiceMachine::probed(const Error &breach)
{
    if (m_run->cancelled || m_run->stage == Run::Stage::Starting)
        return;
    if (breach && m_run->leavesFor)
        cancelIfLeaving();
    else if (breach)
        fail(breach);
    else if (m_run->probes.isStatusUnhealthy())
        m_run->resetAt = Never;
    else if (m_info.restartCount > 0 && m_run->resetAt == Never)
        m_run->resetAt = after(m_group.now.schedule, m_spec.policy.resetInterval);
}

void ServiceMachine::setState(ServiceState state)
{
    m_info.state = state;
    m_info.nextRestart =
        state == ServiceState::Backoff
            ? m_group.now.wall.addMSecs(std::min(m_retryIn, LongestShownWait).count())
            : QDateTime();
    m_info.restartDeadline = state == ServiceState::Backoff
                                 ? QDeadlineTimer(after(m_group.now.real, m_retryIn))
                                 : QDeadlineTimer();
    m_moved = m_changed = m_urgent = true;
    publish();
}

} // namespace Steward::Private
