// The rules on what a machine may do, and when.

#include "referee.h"

namespace Testing {

using Kind = Error::Kind;
using State = GroupState;

Referee::Referee(const Scenario &scenario, const World &world, const Machine &machine)
    : m_scenario(scenario),
      m_world(world),
      m_machine(machine)
{
}

void Referee::stopRequested(Outcome::Cause cause, bool beginsBudget)
{
    reach(SecondTrigger, m_state == State::Stopping && cause != m_firstTrigger.cause);
    m_request = cause;
    if (beginsBudget)
        m_deadline = std::min(m_deadline, awake() + m_scenario.group.shutdownTimeout);
}

void Referee::errorReported(const ServiceRecord &service, const Report &report)
{
    Notes &notes = m_notes[service.run->id.service];
    if (service.run->isEnding()) {
        if (isShuttingDown() && !service.run->startedCleanly)
            m_startErrorsInShutdown.append(report.error);
        reach(SecondFailureOfARun, notes.untoldFailure.isError());
        return;
    }
    const bool ordinary = (report.expected && !service.spec.runToCompletion)
                          || (isShuttingDown() && report.error.is(Kind::Cancelled));
    notes.failing = !ordinary;
    if (!ordinary)
        notes.untoldFailure = report.error;
}

void Referee::runSucceeded(const ServiceRecord &service)
{
    Notes &notes = m_notes[service.run->id.service];
    if (service.run->completed) {
        notes.completed = true;
        notes.restartAsked = false;
    }
}

void Referee::progressReported(ServiceId id)
{
    m_notes[id].detachMayWait = true;
    for (auto &[ticket, since] : m_refreshes)
        since = m_world.now;
}

void Referee::restartAccepted(ServiceId id)
{
    require(!isShuttingDown() && !m_notes[id].detaching, "what is ending is not restarted");
    m_notes[id].restartAsked = m_notes[id].wasRequested = true;
}

void Referee::switchOffAccepted(ServiceId id)
{
    Notes &notes = m_notes[id];
    notes.restartAsked = notes.completed = false;
    notes.wasRequested = true;
}

void Referee::detachAccepted(ServiceId id)
{
    Notes &notes = m_notes[id];
    notes.detaching = true;
    const Duration timeout = m_world.services.at(id).spec.stopTimeout.value_or(DefaultStopTimeout);
    if (!notes.detachBy) {
        notes.detachBy = after(awake(), timeout);
        notes.detachMayWait = !m_world.dependantsOf(id).empty();
    }
}

void Referee::refreshAccepted(Ticket ticket)
{
    m_refreshes.emplace(ticket, m_world.now);
}

void Referee::paused(Duration length)
{
    // The machine looks at the time every 100 ms, and lets itself be 25 ms late.
    const auto leftOut =
        m_machine.clock().paused() - std::exchange(m_leftOut, m_machine.clock().paused());
    require(leftOut <= length, "time in which the process ran always counts");
    if (m_deadline != Never && !m_outcome) {
        require(leftOut >= length - 125ms, "a pause is not held against the budget");
        reach(BudgetOutlastedAPause, length >= m_scenario.group.shutdownTimeout);
    }
}

void Referee::see(const Effect &effect)
{
    ++m_effectCount;
    require(!m_outcome || std::holds_alternative<Do::CleanUp>(effect)
                || std::holds_alternative<Do::EndThread>(effect)
                || std::holds_alternative<Tell::Refreshed>(effect)
                || std::holds_alternative<Tell::Warning>(effect),
            "Stopped comes last and once, and no callback begins after it");
    std::visit([this](const auto &each) { judge(each); }, effect);
}

void Referee::judge(const Do::Launch &launch)
{
    const ServiceRecord &service = m_world.services.at(launch.run.service);
    Notes &notes = m_notes[launch.run.service];
    require(!service.run, "two runs of a service never overlap");
    require(launch.run.number > service.previousRun.number, "each run has a new number");
    require(m_state != State::NeverStarted, "nothing launches before start");
    require(!isShuttingDown(), "nothing launches once shutdown has begun");
    require(!notes.detaching, "nothing launches once it is detached");
    require(notes.restartAsked || m_world.now >= notes.retryNotBefore,
            "a backoff never ends early");
    reach(RestartWaitedForAStuckRun, notes.restartAsked && notes.isStuck);
    notes.completed = notes.restartAsked = notes.isStuck = notes.hasBeenReady = false;
    if (std::exchange(notes.wasRequested, false)) {
        std::erase_if(m_givingUp, [&](const auto &entry) {
            return entry.second.service == launch.run.service && entry.second.putOffUntil;
        });
    }
    notes.launchedAt = awake();
    notes.retryNotBefore = {};
}

void Referee::judge(const Do::Admit &admit)
{
    const RunRecord &run = current(admit.run);
    require(run.startedCleanly && !run.cancelled && !run.admitted, "only a clean start admits");
    Notes &notes = m_notes[admit.run.service];
    notes.failing = notes.madeUnableToStart = false;
}

void Referee::judge(const Do::Leave &leave)
{
    require(current(leave.run).isUp() && !isShuttingDown(), "only a run that serves can leave");
    noteEnding(leave.run.service);
}

// A run that loses a dependency is owed another, as if that had been asked for.
void Referee::noteEnding(ServiceId id)
{
    Notes &notes = m_notes[id];
    notes.restartAsked = !m_world.services.at(id).switchedOff && !notes.detaching;
}

void Referee::judge(const Do::Cancel &cancel)
{
    m_notes[cancel.run.service].cancelledAs = m_effectCount;
    m_notes[cancel.run.service].cancelledAt = m_world.now;
    if (cancel.reason == Context::CancelReason::DependencyLost)
        noteEnding(cancel.run.service);
    const std::optional<RunRecord> &run = m_world.services.at(cancel.run.service).run;
    require(!run || run->id != cancel.run || !run->cancelled, "a run is cancelled once");
    require(!isShuttingDown() || cancel.reason == Context::CancelReason::Shutdown,
            "in a shutdown, that is the reason for each cancellation");
}

void Referee::judge(const Do::Stop &stop)
{
    const RunRecord &run = current(stop.run);
    require(run.startedCleanly, "stop follows only a clean start");
    require(!run.toldToStop, "stop is called once");
    require(run.cancelled, "a run is cancelled before its stop");
    reach(StoppedAfterALateStart, !run.admitted);
    if (run.abandoned)
        return;
    require(m_machine.clock().toAwake(stop.stopBy) <= m_deadline,
            "no stop is given more than the budget");
    require(stop.stopBy > m_world.now || awake() >= m_deadline, "each stop is given some time");

    const bool isOutOfTurn = m_world.services.at(stop.run.service).mayStopOutOfTurn();
    if (const auto timeout = m_world.services.at(stop.run.service).spec.stopTimeout) {
        require(stop.stopBy <= after(m_world.now, *timeout), "a stopTimeout holds for every stop");
        if (isShuttingDown() && !isOutOfTurn && !m_notes[stop.run.service].detaching)
            m_notes[stop.run.service].overrunsAt = after(awake(), *timeout);
    }

    if (!isController() || !isShuttingDown() || isOutOfTurn)
        return;
    const Instant::duration budget = m_scenario.group.shutdownTimeout;
    const Instant::duration left = m_deadline - awake();
    if (left <= budget / 20 || (left <= budget / 2 && left < 2ms * std::ssize(m_world.services)))
        return; // too late for turns
    if (const Notes &notes = m_notes[stop.run.service];
        notes.seemedHung && m_machine.service(stop.run.service).seemsHung()
        && notes.cancelledAt == m_world.now) {
        const auto shares = std::ranges::count_if(m_world.services, [&](const auto &entry) {
            return entry.first <= stop.run.service && entry.second.run;
        });
        require(stop.stopBy <= m_world.now + left / shares, "a hung run gets an equal share");
        reach(HungRunHadAShare, shares > 1);
    }
    for (const auto &[id, later] : m_world.services) {
        if (id > stop.run.service && later.run) {
            require(m_notes[id].overtaken, "services stop one at a time, in reverse order");
            reach(StopAfterAnOvertakenTurn);
        }
    }
}

void Referee::judge(const Do::CleanUp &cleanUp)
{
    const RunRecord &run = current(cleanUp.run);
    const bool needsStop =
        run.startedCleanly && m_world.services.at(cleanUp.run.service).spec.hasStop;
    require(run.toldToStop || !needsStop || run.abandoned, "stop follows each clean start");
    require(!run.isInCallback(), "cleanup waits for every callback");
    require(run.cancelled && !run.inCleanUp, "a run is cleaned up once, after it is cancelled");
    reach(CleanedUpAfterStopped, m_outcome.has_value());
}

void Referee::judge(const Do::Poll &poll)
{
    const RunRecord &run = current(poll.run);
    const bool mayAwaitWork = run.admitted && !run.toldToStop && !isShuttingDown();
    require(run.isUp() || mayAwaitWork,
            "probes begin only between a clean start and cancellation, or while work is awaited");
    require(!run.inProbe.at(std::size_t(poll.probe)), "a probe is not called until it returns");
}

void Referee::judge(const Do::DropWork &drop)
{
    Notes &notes = m_notes[drop.service];
    const bool isOver = isShuttingDown() || notes.detaching;
    require(isOver || !notes.restartAsked || notes.untoldFailure
                || !m_world.services.at(drop.service).dependencies.empty(),
            "calls wait for a restart that was asked for");
    reach(WorkDropped);
}

void Referee::judge(const Do::EndThread &end)
{
    const ServiceRecord &service = m_world.services.at(end.service);
    require(service.hasOwnThread && !service.threadIsEnding, "a thread that exists is ended once");
    require(!service.run, "a thread outlives its run");
}

void Referee::judge(const Do::Abandon &abandon)
{
    require(awake() >= m_deadline, "nothing is abandoned before the deadline");
    require(m_world.services.at(abandon.service).isLive(), "only what is live is abandoned");
    reach(Abandoned);
}

void Referee::judge(const Do::RunCheck &run)
{
    require(m_state != State::NeverStarted && !isShuttingDown(), "checks begin only while running");
    require(!m_world.inCheck.at(run.check), "a check is not called until it returns");
}

void Referee::judge(const Tell::Added &added)
{
    m_notes[added.info->serial].toldState = added.info->state;
}

void Referee::judge(const Tell::Changed &changed)
{
    using enum ServiceState;
    const ServiceId id = changed.info->serial;
    Notes &notes = m_notes[id];
    const ServiceState before = std::exchange(notes.toldState, changed.info->state);
    if ((before == Backoff || before == Failed) && changed.info->state == Waiting
        && !notes.wasRequested && m_world.hasLostADependency(id)) {
        require(!changed.info->error.is(Kind::Permanent), "a permanent error is not retried");
        require(changed.info->restartCount == 0, "a lost dependency resets the restart count");
        notes.restartAsked = true;
        reach(RetriedWithADependency);
    }
}

void Referee::judge(const Tell::Failed &failed)
{
    const ServiceEvent &event = failed.event;
    const ServiceSpec &spec = m_world.services.at(failed.service).spec;
    Notes &notes = m_notes[failed.service];
    const bool exhausted = event.error.kind() == Kind::RestartsExhausted;
    const Error cause = exhausted ? event.error.cause() : event.error;
    if (const Error first = std::exchange(notes.untoldFailure, {})) {
        require(cause == first, "the first failure of a run is its cause");
    } else {
        require(cause.is(Kind::Timeout) || cause.is(Kind::Unhealthy) || cause.is(Kind::Unavailable)
                    || cause.is(Kind::PredecessorLive),
                "an ordinary end, or an error after cancellation, is no failure");
    }
    if (cause.is(Kind::Unhealthy)) {
        require(spec.policy.healthFailureThreshold > 0 || !cause.message().contains("timed out"),
                "a timeout does not count toward the implied threshold");
        require(notes.hasBeenReady || !spec.startTimeout
                    || awake() >= after(notes.launchedAt, *spec.startTimeout),
                "a startTimeout is a grace for loading");
    }
    require(!notes.restartAsked || !cause.is(Kind::PredecessorLive),
            "a restart that was asked for does not fail behind a stuck run");
    notes.failing = true;
    reach(RestartsExhausted, exhausted);
    reach(PredecessorLive, cause.is(Kind::PredecessorLive));
    reach(ThresholdBreached, cause.is(Kind::Unhealthy));
    reach(StartTimedOut, cause.is(Kind::Timeout));
    reach(ThreadRefused, cause.is(Kind::Unavailable));
    reach(FailedInShutdown, isShuttingDown());

    const int limit = spec.policy.maxRestarts;
    require(limit == RestartPolicy::Unlimited || event.restarts <= limit, "restarts are limited");
    require(!exhausted || event.restarts == limit, "every restart that is allowed is used");
    if (event.kind == ServiceEvent::Kind::Retrying) {
        require(!cause.is(Kind::Permanent), "a permanent error is not retried");
        notes.retryNotBefore = after(m_world.now, event.retryIn);
        reach(Retried);
        return;
    }

    const Importance weight = m_world.weightOf(failed.service);
    notes.madeUnableToStart = event.kind == ServiceEvent::Kind::UnableToStart && isController()
                              && weight != Importance::Optional;
    const bool givesUp = isController()
                         && (weight == Importance::Critical
                             || (weight == Importance::Required
                                 && (m_scenario.group.stopOnGiveUp || spec.runToCompletion)));
    if (givesUp && !isShuttingDown()) {
        // An attempt behind a stuck run has no run of its own to cancel.
        const int failedAs = cause.is(Kind::PredecessorLive) ? m_effectCount : notes.cancelledAs;
        GivingUp &givingUp = m_givingUp[failedAs];
        givingUp = {{Outcome::Cause::GaveUp, spec.name, event.error}, failed.service};
        if (!spec.dependsOn.isEmpty() && !cause.is(Kind::Permanent))
            givingUp.putOffUntil = awake() + 1s;
    }
}

void Referee::judge(const Tell::Trouble &trouble)
{
    if (isShuttingDown() && trouble.error.is(Kind::Timeout))
        m_notes[trouble.service].overtaken = true;
    else if (trouble.error.is(Kind::Timeout))
        m_notes[trouble.service].isStuck = true;
    reach(OverranItsStopTimeout, awake() >= m_notes[trouble.service].overrunsAt);
}

void Referee::judge(const Tell::Detached &detached)
{
    Notes &notes = m_notes[detached.service];
    const bool ended = !m_world.services.contains(detached.service);
    require(ended || detached.result.is(Kind::Timeout), "detach succeeds only once it has ended");
    require(ended || awake() >= std::min(notes.detachBy.value_or(Never), m_deadline),
            "detach never times out early");
    notes.detachBy.reset();
    reach(ended ? Detached : DetachTimedOut);
}

void Referee::judge(const Tell::Removed &removed)
{
    const Notes &notes = m_notes[removed.service];
    require(notes.detaching && !m_world.services.at(removed.service).isLive(),
            "a child is removed only when it is detached and has really ended");
    require(!notes.untoldFailure, "every failure is told");
}

void Referee::judge(const Tell::StateChanged &changed)
{
    const bool recovers = m_state == State::UnableToStart && changed.state == State::Running;
    require(changed.state > m_state || recovers, "the controller's state only moves on");
    reach(LeftUnableToStart, recovers);
    require(changed.state != State::Stopped || m_state == State::Stopping, "Stopping comes first");
    m_state = changed.state;
    reach(UnableToStart, m_state == State::UnableToStart);
    if (m_state == State::Stopping)
        beginShutdown();
}

void Referee::spareDependants(bool alsoOnRequest)
{
    std::erase_if(m_givingUp, [&](const auto &entry) {
        const GivingUp &givingUp = entry.second;
        if (!givingUp.putOffUntil)
            return false;
        Notes &notes = m_notes[givingUp.service];
        if (alsoOnRequest && notes.wasRequested)
            return true;
        const bool isSpared = m_world.hasLostADependency(givingUp.service);
        notes.restartAsked |= isSpared;
        reach(SparedByADependency, isSpared);
        return isSpared;
    });
}

void Referee::beginShutdown()
{
    spareDependants(false);
    if (!m_givingUp.empty()) {
        const auto isDue = [this](const auto &entry) {
            return entry.second.putOffUntil.value_or(Instant()) <= awake();
        };
        const auto hasCompleted = [](const auto &entry) {
            return entry.second.spec.runToCompletion && entry.second.hasEverCompleted;
        };
        require(m_request || std::ranges::any_of(m_givingUp, isDue) || hasEveryJobFailed()
                    || std::ranges::any_of(m_world.services, hasCompleted),
                "dependencies get a second to show a failure of their own");
        reach(GaveUpASecondLater, m_givingUp.begin()->second.putOffUntil == awake());
        m_firstTrigger = m_givingUp.begin()->second.trigger;
        reach(GaveUp);
        reach(FailureBeatARequest, m_request.has_value());
        reach(TwoGaveUp, m_givingUp.size() > 1);
    } else if (!m_request && hasEveryJobFailed()
               && m_machine.trigger().cause != Outcome::Cause::Completed) {
        const ServiceInfo &last = m_machine.find(m_machine.trigger().service)->info();
        m_firstTrigger = {Outcome::Cause::GaveUp, last.name, last.error};
        reach(LastJobFailed);
    } else {
        m_firstTrigger.cause = m_request.value_or(Outcome::Cause::Completed);
        reach(Completed, !m_request);
    }
    if (isController())
        m_deadline = awake() + m_scenario.group.shutdownTimeout;
}

void Referee::judge(const Tell::Refreshed &refreshed)
{
    require(m_refreshes.contains(refreshed.upTo), "a refresh is answered once");
    reach(RefreshWaited, m_refreshes.begin()->second < m_world.now);
    m_refreshes.erase(m_refreshes.begin(), m_refreshes.upper_bound(refreshed.upTo));
}

void Referee::judge(const Tell::Stopped &stopped)
{
    const Outcome &outcome = m_outcome.emplace(stopped.outcome);
    require(m_state == State::Stopped, "the outcome follows the state");
    require(outcome.cause == m_firstTrigger.cause && outcome.error == m_firstTrigger.error
                && (!outcome.error || outcome.service == m_firstTrigger.service),
            "the first trigger is the outcome's cause");
    require(awake() >= m_deadline || !isAnythingLive(), "shutdown waits for all that is live");

    const auto isListed = [&](const QString &name) {
        return std::ranges::any_of(outcome.unfinished, [&](const UnfinishedService &entry) {
            return entry.abandoned && entry.service == name;
        });
    };
    for (const auto &[id, service] : m_world.services) {
        const bool isNamed = isListed(service.spec.name);
        require(isNamed || !service.run, "the abandoned are named");
        require(!isNamed || service.isLive(), "only what is live is named");
        require(service.run || !service.hasOwnThread || service.threadIsEnding,
                "every idle thread is told to end");
    }
    for (const UnfinishedService &entry : outcome.unfinished)
        require(!m_startErrorsInShutdown.contains(entry.error),
                "a start that fails leaves nothing undone");
    reach(StartFailedInShutdown, !m_startErrorsInShutdown.isEmpty());
    for (std::size_t id = 0; id < m_world.inCheck.size(); ++id) {
        require(isListed(m_scenario.checks[id].name) == m_world.inCheck[id],
                "abandoned checks are named");
        reach(CheckAbandoned, m_world.inCheck[id]);
    }
    reach(StoppedCleanly, outcome.isComplete() && !m_world.services.empty());
}

const RunRecord &Referee::current(RunId run) const
{
    const std::optional<RunRecord> &record = m_world.services.at(run.service).run;
    require(record && record->id == run, "orders are for a run that exists");
    return *record;
}

bool Referee::isAnythingLive() const
{
    const auto isLive = [](const auto &entry) { return entry.second.isLive(); };
    return std::ranges::any_of(m_world.services, isLive)
           || std::ranges::any_of(m_world.inCheck, std::identity());
}

bool Referee::hasEveryJobFailed() const
{
    bool hasJobs = false;
    for (const auto &[id, service] : m_world.services) {
        if (service.spec.runToCompletion
            && m_machine.service(id).info().state != ServiceState::Failed)
            return false;
        hasJobs = hasJobs || service.spec.runToCompletion;
    }
    return hasJobs;
}

void Referee::reach(Milestone milestone, bool reached)
{
    if (reached)
        m_milestones.set(milestone);
}

} // namespace Testing
