#include "machine/service/workledger.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

constexpr std::chrono::seconds ShownAsBehindFor{10};
// A receiver that is still behind says so again each second.
constexpr std::chrono::seconds SlowReceiverShownFor{3};
constexpr std::chrono::seconds LongestFullWithoutFinishing{30};

} // namespace

WorkLedger::WorkLedger(Group &group, ServiceId id, const ServiceSpec &spec)
    : m_group(group),
      m_id(id),
      m_spec(spec)
{
}

void WorkLedger::note(const WorkReport &report, bool countsExpired)
{
    if (!report.isFull || report.lastFinish != m_report.lastFinish) {
        m_stallsAt = Never;
        m_isStalled = false;
    }
    m_report = report;
    m_isReportOwed = m_wasQuiet = false;
    if (!std::exchange(m_hasDroppedAll, false))
        m_neverRan += report.dropped + (countsExpired ? report.expired : 0);
    m_cutShort += report.cutShort;

    if (m_order.availability != CallAvailability::Running)
        return;
    if (report.fellBehind)
        m_behindUntil = after(m_group.now.schedule, ShownAsBehindFor);
    if (report.isFull && m_stallsAt == Never && !m_isStalled)
        m_stallsAt = after(m_group.now.schedule, LongestFullWithoutFinishing);
}

bool WorkLedger::follow(CallAvailability availability, ServiceRun *run, bool isStopDue,
                        EndRequests &requests)
{
    const bool wasKnownToBeAwaited = !m_whatIsAwaited.isEmpty();
    steer(availability, run);
    if (run && isStopDue && !run->isDoneWithWork) {
        await(*run, requests);
        steer(availability, run);
    } else {
        stopAwaiting();
    }

    const bool isRunToCome = run && run->phase.isStarting() && run->isSound();
    if (availability == CallAvailability::None && !m_order.executes && !isRunToCome)
        dropWaiting();
    return wasKnownToBeAwaited == m_whatIsAwaited.isEmpty();
}

void WorkLedger::steer(CallAvailability availability, const ServiceRun *run)
{
    const bool executes = run && run->phase.hasStartedCleanly() && run->isSound()
                          && !run->isDoneWithWork
                          && (!run->phase.isCancelled() || run->phase.owesStop());
    const WorkOrder order{availability, executes,
                          executes && !run->phase.isCancelled() && !m_group.isShuttingDown()};
    if (order == m_order)
        return;
    m_wasQuiet |= m_order.isQuiet;
    m_isReportOwed |= m_order.isQuiet || order.executes;
    m_order = order;
    m_group.add(Do::SteerWork{m_id, order});
}

// Work goes ahead of `stop`, which then gets its usual time unless one limit bounds them both.
void WorkLedger::await(ServiceRun &run, EndRequests &requests)
{
    const bool hasOneLimit = m_spec.stopTimeout || m_group.isShuttingDown();
    const Instant until = awaitedUntil(run);
    // A deadline that has merely passed is left to its tick, after which the run is advanced.
    if (m_group.now.awake >= until && until != m_awaitedUntil) {
        run.isDoneWithWork = true;
        if (!m_whatIsAwaited.isEmpty() && !hasOneLimit)
            requests.moveDeadlines(run.stop.beginTimeout(m_group, m_spec));
        return stopAwaiting();
    }

    m_awaitedUntil = until;
    if (m_isReportOwed)
        return;
    if (!hasOneLimit)
        requests.moveDeadlines(run.stop.putOffTimeout(m_spec));
    // The message is not counted down, as each step of a long backlog would be news.
    if (m_whatIsAwaited.isEmpty()) {
        const qsizetype open = m_report.begun + (m_order.executes ? m_report.waiting : 0);
        m_whatIsAwaited = u"waiting for %1 to finish"_s.arg(numberOfCalls(open));
    }
}

// In the past if `stop` need not wait.
Instant WorkLedger::awaitedUntil(const ServiceRun &run) const
{
    const auto lastMoment = [&](Instant since) {
        return run.stop.lastMomentForWork(m_group, m_spec, since);
    };
    if (run.failure == RunFailure::Broken)
        return {};
    if (m_isReportOwed)
        return lastMoment(m_group.now.awake);

    Instant until = m_report.begun > 0 ? lastMoment(m_report.begunSince) : Instant();
    if (m_order.executes && m_report.nextSince != Never) {
        Instant forWaiting = lastMoment(m_report.nextSince);
        // The thread may be hung in something that is no work.
        if (m_report.begun == 0 && !m_group.isShuttingDown()) {
            const Instant lastMove = std::max(m_report.lastFinish, run.stop.timedFrom());
            forWaiting = std::min(forWaiting, after(lastMove, DefaultCallTimeout));
        }
        until = std::max(until, forWaiting);
    }
    return until;
}

void WorkLedger::stopAwaiting()
{
    m_awaitedUntil.reset();
    m_whatIsAwaited.clear();
}

// They are counted now, as the group may stop before the next report.
void WorkLedger::dropWaiting()
{
    if (m_wasQuiet || m_report.waiting == 0)
        return;
    m_neverRan += std::exchange(m_report.waiting, 0);
    m_hasDroppedAll = true;
    m_group.add(Do::DropWork{m_id});
}

Error WorkLedger::takeNeverRan()
{
    return m_neverRan == 0 ? Error() : neverRan(std::exchange(m_neverRan, 0));
}

Error WorkLedger::takeCutShort()
{
    if (m_cutShort == 0)
        return {};
    return {Error::Kind::Cancelled,
            u"%1 call(s) began and did not finish"_s.arg(std::exchange(m_cutShort, 0))};
}

bool WorkLedger::noteSlowReceiver(const Now &now)
{
    return std::exchange(m_slowReceiverUntil, after(now.schedule, SlowReceiverShownFor)) == Never;
}

void WorkLedger::forgetTrouble()
{
    m_behindUntil = m_slowReceiverUntil = m_stallsAt = Never;
    m_isStalled = false;
}

CheckResult WorkLedger::health() const
{
    if (m_isStalled) {
        return {Health::Unhealthy, u"its queue is full, and it has finished nothing for %1 s"_s.arg(
                                       LongestFullWithoutFinishing.count())};
    }
    if (m_behindUntil != Never) {
        return {Health::Degraded,
                u"it does not keep up with its calls; some timed out or never ran"_s};
    }
    if (m_slowReceiverUntil != Never)
        return {Health::Degraded, u"a receiver of its signals is more than a second behind"_s};
    return {};
}

void WorkLedger::tick(const Now &now)
{
    if (m_awaitedUntil <= now.awake)
        m_awaitedUntil.reset();
    m_isStalled = m_isStalled || now.schedule >= m_stallsAt;
    for (Instant *deadline : {&m_behindUntil, &m_slowReceiverUntil, &m_stallsAt}) {
        if (now.schedule >= *deadline)
            *deadline = Never;
    }
}

Deadlines WorkLedger::deadlines() const
{
    return {m_awaitedUntil.value_or(Never),
            std::min({m_behindUntil, m_slowReceiverUntil, m_stallsAt})};
}

} // namespace Steward::Private
