#pragma once

#include "machine/agenda.h"
#include "runtime/core/transaction.h"
#include "runtime/threads/borrowedthread.h"
#include "values/disposal.h"

#include <Steward/service.h>

#include <unordered_map>

namespace Steward::Private {

class RunDriver;
class WorkQueue;

// What the runtime keeps for one service. The machine has the rest.
struct ServiceRecord
{
    std::shared_ptr<const Service> definition; // null once the engine's owner has gone
    std::shared_ptr<BorrowedThread> borrowed;
    std::shared_ptr<const Closure> leave{}; // ServiceKindPrivate's, of which only one call counts
    std::shared_ptr<WorkQueue> work{}; // null until it needs one
    std::shared_ptr<RunDriver> driver{}; // of the current run
    Instant resumedAt{}; // when its `start` or `run` callback last began, or came out of a wait
    Instant timerDue = Never; // where the table lists it
    LogShare failureLog{};
    LogShare healthLog{};
    LogShare warningLog{};
    std::unique_ptr<OutstandingWork> outstanding{}; // while it is still at work after Stopped
};

// An engine's services: their callbacks, and their current runs.
class ServiceTable
{
public:
    // The machine has accepted it, and will have it installed or discarded.
    void expect(ServiceRecord record);
    ServiceRecord &install(ServiceId id, const QString &name);
    ServiceRecord discard(const QString &name);
    void remove(ServiceId id);
    // Hands over all that users gave to it. An abandoned run keeps what it needs.
    void release(Disposal::Objects &released);

    bool contains(ServiceId id) const { return m_records.contains(id); }
    ServiceRecord &operator[](ServiceId id);
    // Null once that run has been cleaned up.
    RunDriver *driverOf(RunId run) const;
    // Where a run's warnings are counted, even after its service has gone.
    LogShare &warningLogOf(RunId run);

    // The earliest timer of each run, on the schedule.
    void listEarliestTimer(RunId run, Instant due);
    Instant nextTimer() const { return m_timers.first(); }
    // Has each run whose earliest timer is due attend to its timers.
    void ringTimers(Transaction &transaction);

    auto begin() { return m_records.begin(); }
    auto end() { return m_records.end(); }

private:
    std::unordered_map<ServiceId, ServiceRecord> m_records;
    std::vector<ServiceRecord> m_expected;
    Agenda<Instant, &Instant::max> m_timers;
    LogShare m_endedRunsLog;
};

} // namespace Steward::Private
