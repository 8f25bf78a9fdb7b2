#pragma once

#include "machine/service/endrequests.h"
#include "machine/service/servicerun.h"
#include "machine/work.h"

namespace Steward::Private {

// The account of a service's work: how its queue stands, what a run that ends has to wait for, and
// what was lost and has yet to be told.
class WorkLedger
{
public:
    WorkLedger(Group &group, ServiceId id, const ServiceSpec &spec);

    void note(const WorkReport &report, bool countsExpired);
    // Gives the queue its orders, and keeps a `stop` that is due waiting for work. `run` may be
    // null. Returns whether whatIsAwaited() has changed.
    bool follow(CallAvailability availability, ServiceRun *run, bool isStopDue,
                EndRequests &requests);

    bool isAwaited() const { return m_awaitedUntil.has_value(); }
    // Empty unless it is known to be awaited.
    const QString &whatIsAwaited() const { return m_whatIsAwaited; }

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
    void steer(CallAvailability availability, const ServiceRun *run);
    void await(ServiceRun &run, EndRequests &requests);
    Instant awaitedUntil(const ServiceRun &run) const;
    void stopAwaiting();
    void dropWaiting();

    Group &m_group;
    const ServiceId m_id;
    const ServiceSpec &m_spec;

    WorkOrder m_order;
    WorkReport m_report;
    // Each of these holds until the next report.
    bool m_isReportOwed = false;
    bool m_wasQuiet = false; // so not even the number that wait is known
    bool m_hasDroppedAll = false;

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
