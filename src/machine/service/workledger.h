#pragma once

#include "machine/service/servicerun.h"
#include "machine/work.h"

namespace Steward::Private {

// The account of a service's work: how its queue stands, what a run that ends has to wait for, and
// what was lost and has yet to be told.
class WorkLedger
{
public:
    void note(const Group &group, const WorkReport &report, bool countsExpired);
    // Returns whether that is a change.
    bool setOrder(const WorkOrder &order);
    const WorkOrder &order() const { return m_order; }

    // Until when the `stop` of that cancelled run waits for work. In the past if it need not.
    Instant awaitedUntil(const Group &group, const ServiceSpec &spec, const ServiceRun &run) const;
    // The stop waits, and is to be looked at again then.
    void await(Instant until);
    void stopAwaiting();
    bool isAwaited() const { return m_awaitedUntil.has_value(); }
    // Empty unless it is known to be awaited.
    const QString &whatIsAwaited() const { return m_whatIsAwaited; }

    // No run will take the work that waits. Returns whether there is any.
    bool dropWaiting();
    // Each gives success if there is nothing to tell.
    Error takeNeverRan();
    Error takeCutShort();

    // Returns whether that is news.
    bool noteSlowReceiver(const Now &now);
    void forgetTrouble();
    // What the work says of a Running service.
    CheckResult health() const;

    void tick(const Now &now);
    Deadlines deadlines() const;

private:
    WorkOrder m_order;
    WorkReport m_report;
    bool m_isReportOwed = false;
    std::optional<Instant> m_awaitedUntil;
    QString m_whatIsAwaited;
    qsizetype m_neverRan = 0;
    qsizetype m_cutShort = 0;

    // On the schedule.
    Instant m_behindUntil = Never;
    Instant m_slowReceiverUntil = Never;
    Instant m_stallsAt = Never;
    bool m_isStalled = false;
};

} // namespace Steward::Private
