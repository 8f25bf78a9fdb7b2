#include "workreferee.h"

namespace Testing {

namespace {

constexpr Duration LongestWait = 90s;

int countIn(const Error &error, const char *ending)
{
    const QString message = error.message();
    return message.endsWith(QLatin1String(ending)) ? message.section(' ', 0, 0).toInt() : 0;
}

int neverRanIn(const Error &error)
{
    return countIn(error, "never ran");
}

int cutShortIn(const Error &error)
{
    return countIn(error, "began and did not finish");
}

} // namespace

WorkReferee::WorkReferee(const Scenario &scenario, const World &world, const Machine &machine)
    : m_scenario(scenario),
      m_world(world),
      m_machine(machine)
{
}

void WorkReferee::progressReported(ServiceId id)
{
    Notes &notes = m_notes[id];
    const ServiceRecord &service = m_world.services.at(id);
    // Without a stop, only its order shows that the wait is not over.
    const bool mayStillWait = service.spec.hasStop || service.queue.order().executes;
    if (notes.timedFrom != Never && mayStillWait && !isShuttingDown())
        notes.timedFrom = awake();
    if (notes.awaitedSince) {
        reach(ProgressProlongedAWait, *notes.awaitedSince < awake());
        notes.awaitedSince = awake();
    }
}

void WorkReferee::expired(ServiceId id, int count)
{
    Notes &notes = m_notes[id];
    (isShuttingDown() ? notes.expiredInShutdown : notes.expiredBefore) += count;
    reach(ExpiredInAShutdown, isShuttingDown() && count > 0);
}

void WorkReferee::see(const Effect &effect)
{
    std::visit([this](const auto &each) { judge(each); }, effect);
}

void WorkReferee::judge(const Do::Launch &launch)
{
    Notes &notes = m_notes[launch.run.service];
    notes.timedFrom = Never;
    notes.awaitedSince.reset();
}

void WorkReferee::judge(const Do::Cancel &cancel)
{
    m_notes[cancel.run.service].timedFrom = awake();
}

void WorkReferee::judge(const Do::SteerWork &steer)
{
    const ServiceRecord &service = m_world.services.at(steer.service);
    require(service.hasQueue, "only a queue that exists is given orders");
    const std::optional<RunRecord> &run = service.run;
    if (steer.order.executes) {
        require(run && run->startedCleanly && !run->toldToStop && !run->inCleanUp,
                "work begins only between a clean start and stop");
    } else if (service.queue.canBegin() && !run->mayHaveFailed && !run->dependencyMayHaveFailed
               && !run->isStuck) {
        require(hasWaited(steer.service, DefaultCallTimeout),
                "waiting work is executed before stop");
    }
}

void WorkReferee::judge(const Do::Stop &stop)
{
    const ServiceRecord &service = m_world.services.at(stop.run.service);
    if (m_notes[stop.run.service].awaitedSince && !isShuttingDown() && !service.spec.stopTimeout) {
        require(stop.stopBy == m_world.now + DefaultStopTimeout,
                "after the work, stop gets its usual time");
    }
    judgeEnd(stop.run.service);
}

void WorkReferee::judge(const Do::CleanUp &cleanUp)
{
    if (!m_world.services.at(cleanUp.run.service).run->toldToStop)
        judgeEnd(cleanUp.run.service);
}

void WorkReferee::judgeEnd(ServiceId id)
{
    const ServiceRecord &service = m_world.services.at(id);
    const RunRecord &run = *service.run;
    const bool wasAwaited = std::exchange(m_notes[id].awaitedSince, std::nullopt).has_value();
    require(!service.queue.order().executes, "no work begins once stop has");
    if (service.queue.begunInTime() == 0) {
        reach(StopWaitedForWork, wasAwaited && service.queue.begun().empty());
        reach(UnhealthyRunWaited, wasAwaited && run.hasFailed && !run.mayBeBroken);
        reach(OverdueWorkNotAwaited, !service.queue.begun().empty() && !run.mayBeBroken);
    } else if (run.mayBeBroken || run.isStuck) {
        reach(BrokenRunNotAwaited, run.isBroken);
    } else {
        require(hasWaited(id, LongestWait), "begun work is awaited before stop");
        reach(isShuttingDown()           ? StopWaitedInAShutdown
              : service.spec.stopTimeout ? WaitMetAStopTimeout
                                         : WaitRanOut);
    }
}

// Where one limit bounds both work and stop, the work has four fifths of it.
bool WorkReferee::hasWaited(ServiceId id, Duration usually) const
{
    const ServiceRecord &service = m_world.services.at(id);
    const Duration own = service.spec.stopTimeout.value_or(Duration::max()) / 5 * 4;
    if (awake() >= after(m_notes.at(id).timedFrom, std::min(usually, own)))
        return true;
    // The turn of a run that seems hung is shorter.
    return isShuttingDown()
           && (service.run->mayHaveHung
               || awake() >= after(m_stoppingSince,
                                   std::min(m_scenario.group.shutdownTimeout / 2, own)));
}

void WorkReferee::judge(const Tell::Trouble &trouble)
{
    if (!m_world.services.contains(trouble.service))
        return; // a check
    const QueueModel::Fates &fates = m_world.services.at(trouble.service).queue.fates();
    Notes &notes = m_notes[trouble.service];
    const Losses losses{neverRanIn(trouble.error), cutShortIn(trouble.error)};
    notes.told.neverRan += losses.neverRan;
    notes.told.cutShort += losses.cutShort;
    if (isShuttingDown()) {
        m_toldInShutdown[trouble.name].neverRan += losses.neverRan;
        m_toldInShutdown[trouble.name].cutShort += losses.cutShort;
    }

    const int extra = std::max(0, notes.told.neverRan - fates.dropped - notes.expiredInShutdown);
    require(extra <= notes.expiredBefore && notes.told.cutShort <= fates.cutShort,
            "no loss is counted twice");
    notes.told.neverRan -= extra;
    notes.expiredBefore -= extra;
}

// For when no run can lose any more.
void WorkReferee::balance(ServiceId id)
{
    const ServiceRecord &service = m_world.services.at(id);
    const QueueModel &queue = service.queue;
    const QueueModel::Fates &fates = queue.fates();
    Notes &notes = m_notes[id];
    require(notes.told.neverRan == fates.dropped + notes.expiredInShutdown,
            "all work that never ran is counted");
    // That a run was abandoned says enough of the work that it had begun.
    require(notes.told.cutShort == fates.cutShort || (service.run && service.run->abandoned),
            "all work that was cut short is counted");
    require(queue.accepted()
                == fates.finished + fates.expired + fates.dropped + fates.cutShort
                       + std::ssize(queue.waiting()) + std::ssize(queue.begun()),
            "each piece of work has one fate");
    notes.expiredBefore = 0;
    reach(DroppedWithItsRun, fates.droppedWithItsRun > 0);
}

void WorkReferee::judge(const Tell::Removed &removed)
{
    require(m_world.services.at(removed.service).queue.waiting().empty(),
            "no work leaves with its service untold");
    balance(removed.service);
}

void WorkReferee::judge(const Tell::StateChanged &changed)
{
    if (changed.state == GroupState::Stopping)
        m_stoppingSince = awake();
}

void WorkReferee::judge(const Tell::Stopped &stopped)
{
    for (const auto &[id, service] : m_world.services) {
        require(service.queue.waiting().empty(), "no work is left waiting untold");
        balance(id);
    }

    std::map<QString, Losses> listed;
    for (const UnfinishedService &entry : stopped.outcome.unfinished) {
        listed[entry.service].neverRan += neverRanIn(entry.error);
        listed[entry.service].cutShort += cutShortIn(entry.error);
    }
    for (const ServiceSpec &spec : m_scenario.services) {
        const Losses inOutcome = listed[spec.name];
        const Losses told = m_toldInShutdown[spec.name];
        // What a job cuts short as it completes is listed too, even before the shutdown.
        require(inOutcome.neverRan == told.neverRan
                    && (inOutcome.cutShort == told.cutShort
                        || (spec.runToCompletion && inOutcome.cutShort > told.cutShort)),
                "the outcome counts the work that the shutdown lost");
        reach(NeverRanInTheOutcome, inOutcome.neverRan > 0);
        reach(CutShortInTheOutcome, inOutcome.cutShort > 0);
    }
}

void WorkReferee::inspect()
{
    if (m_machine.state() == GroupState::Stopped)
        return;
    for (const auto &[id, service] : m_world.services)
        inspectService(id, service);
}

void WorkReferee::inspectService(ServiceId id, const ServiceRecord &service)
{
    const QueueModel &queue = service.queue;
    if (!service.run) {
        require(!queue.order().executes, "no work begins without a run");
        return balance(id);
    }

    const RunRecord &run = *service.run;
    require(!queue.order().executes || !(run.hasFailed || run.dependencyHasFailed),
            "nothing begins in a run that has failed, or whose dependency has");
    require(queue.order().executes || !service.hasQueue || !run.isUp()
                || run.dependencyMayHaveFailed,
            "a run that serves executes work");
    if (!queue.waiting().empty() && !isShuttingDown()) {
        reach(KeptAfterAFailure, run.hasFailed);
        reach(KeptAfterADependencyFailed, run.dependencyHasFailed && !run.hasFailed);
    }

    std::optional<Instant> &awaitedSince = m_notes[id].awaitedSince;
    if (isShuttingDown() || !run.owesStop(service.spec) || m_machine.hasDependantRuns(id))
        return;
    require(queue.isBusy() && !run.isBroken, "stop waits only for work that can finish in time");
    require(m_machine.service(id).info().healthMessage.contains("to finish"),
            "a service says what its stop waits for");
    awaitedSince = awaitedSince.value_or(awake());
}

void WorkReferee::inspectDeadlines() const
{
    for (const auto &[id, notes] : m_notes) {
        if (!notes.awaitedSince || isShuttingDown())
            continue;
        const Duration limit = m_world.services.at(id).spec.stopTimeout.value_or(LongestWait);
        require(awake() < after(*notes.awaitedSince, std::min(limit, LongestWait)),
                "without progress, the wait for work is bounded");
    }
}

void WorkReferee::reach(Milestone milestone, bool reached)
{
    if (reached)
        m_milestones.set(milestone);
}

} // namespace Testing
