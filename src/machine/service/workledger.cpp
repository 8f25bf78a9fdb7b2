#include "machine/service/workledger.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

constexpr std::chrono::seconds ShownAsBehindFor{10};
// A receiver that is still behind says so again each second.
constexpr std::chrono::seconds SlowReceiverShownFor{3};
constexpr std::chrono::seconds LongestFullWithoutFinishing{30};

QString numberOfCalls(qsizetype count)
{
    return count == 1 ? u"1 call"_s : u"%1 calls"_s.arg(count);
}

} // namespace

void WorkLedger::note(const Group &group, const WorkReport &report, bool countsExpired)
{
    if (!report.isFull || report.lastFinish != m_report.lastFinish) {
        m_stallsAt = Never;
        m_isStalled = false;
    }
    m_report = report;
    m_isReportOwed = false;
    m_neverRan += report.dropped + (countsExpired ? report.expired : 0);
    m_cutShort += report.cutShort;

    if (m_order.availability != CallAvailability::Running)
        return;
    if (report.fellBehind)
        m_behindUntil = after(group.now.schedule, ShownAsBehindFor);
    if (report.isFull && m_stallsAt == Never && !m_isStalled)
        m_stallsAt = after(group.now.schedule, LongestFullWithoutFinishing);
}

bool WorkLedger::setOrder(const WorkOrder &order)
{
    if (order == m_order)
        return false;
    m_isReportOwed = m_isReportOwed || m_order.isQuiet || order.executes;
    m_order = order;
    return true;
}

Instant WorkLedger::awaitedUntil(const Group &group, const ServiceSpec &spec,
                                 const ServiceRun &run) const
{
    if (run.failure == RunFailure::Broken || run.stop.isWrittenOff())
        return {};
    if (m_isReportOwed)
        return run.stop.lastMomentForWork(group, spec, group.now.awake);

    Instant until{};
    if (m_report.begun > 0)
        until = run.stop.lastMomentForWork(group, spec, m_report.begunSince);
    if (m_order.executes && m_report.nextSince != Never) {
        Instant forWaiting = run.stop.lastMomentForWork(group, spec, m_report.nextSince);
        // The thread may be hung in something that is no work.
        if (m_report.begun == 0 && !group.isShuttingDown()) {
            const Instant lastMove = std::max(m_report.lastFinish, run.stop.timedFrom());
            forWaiting = std::min(forWaiting, after(lastMove, DefaultCallTimeout));
        }
        until = std::max(until, forWaiting);
    }
    return until;
}

// The message is not counted down, as each step of a long backlog would be news.
void WorkLedger::await(Instant until)
{
    m_awaitedUntil = until;
    if (m_whatIsAwaited.isEmpty() && !m_isReportOwed) {
        const qsizetype open = m_report.begun + (m_order.executes ? m_report.waiting : 0);
        m_whatIsAwaited = u"waiting for %1 to finish"_s.arg(numberOfCalls(open));
    }
}

void WorkLedger::stopAwaiting()
{
    m_awaitedUntil.reset();
    m_whatIsAwaited.clear();
}

bool WorkLedger::dropWaiting()
{
    if (m_isReportOwed || m_report.waiting == 0)
        return false;
    m_neverRan += std::exchange(m_report.waiting, 0);
    return true;
}

Error WorkLedger::takeNeverRan()
{
    if (m_neverRan == 0)
        return {};
    return {Error::Kind::Unavailable,
            numberOfCalls(std::exchange(m_neverRan, 0)) + u" never ran"_s};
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
