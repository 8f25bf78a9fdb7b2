#pragma once

#include "runtime/engine/log.h"
#include "runtime/threads/borrowedthread.h"
#include "values/disposal.h"

#include <Steward/service.h>

#include <unordered_map>

namespace Steward::Private {

class RunDriver;

// What the runtime keeps for one service. The machine has the rest.
struct ServiceRecord
{
    std::shared_ptr<const Service> definition; // null once the engine's owner has gone
    std::shared_ptr<BorrowedThread> borrowed;
    std::shared_ptr<RunDriver> driver{}; // of the current run
    Instant resumedAt{}; // when its `start` or `run` callback last began, or came out of a wait
    Instant timerDue = Never; // where EngineState::timers lists it
    bool releasesCallersSoon = false;
    LogShare failureLog{};
    LogShare warningLog{};
    std::unique_ptr<OutstandingWork> outstanding{}; // while it is still at work after Stopped
};

// An engine's services: their callbacks, and their current runs.
class ServiceTable
{
public:
    void add(ServiceId id, ServiceRecord record);
    void remove(ServiceId id);
    // Hands over all that users gave to it. An abandoned run keeps what it needs.
    void release(Disposal::Objects &released);

    bool contains(ServiceId id) const { return m_records.contains(id); }
    ServiceRecord &operator[](ServiceId id);
    // Null once that run has been cleaned up.
    RunDriver *driverOf(RunId run) const;
    // Where a run's warnings are counted, even after its service has gone.
    LogShare &warningLogOf(RunId run);

    auto begin() { return m_records.begin(); }
    auto end() { return m_records.end(); }

private:
    std::unordered_map<ServiceId, ServiceRecord> m_records;
    LogShare m_endedRunsLog;
};

} // namespace Steward::Private
