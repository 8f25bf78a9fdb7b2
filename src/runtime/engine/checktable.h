#pragma once

#include "runtime/run/runhost.h"

#include <Steward/healthcheck.h>

namespace Steward::Private {

// An engine's health checks: their functions, and the calls of them that are under way.
class CheckTable
{
public:
    explicit CheckTable(RunHost &host) : m_host(host) { }

    // All of these are called under the engine's lock.
    void add(std::shared_ptr<const HealthCheck> definition);
    void release(Disposal::Objects &released);

    // Calls the check on a helper, which then reports the answer to the engine's machine.
    void call(CheckId id, AfterUnlock &afterUnlock);
    void cancel(CheckId id, AfterUnlock &afterUnlock);
    void noteChange(CheckId id, const HealthEntry &entry, Instant now);
    // The name of a check that asks one thread, and that thread. Otherwise the thread is 0.
    std::pair<QString, Platform::ThreadId> watchedThread(CheckId id) const;
    // At Stopped: the calls that are still under way count as outstanding.
    void abandonCalls();

private:
    struct Record
    {
        std::shared_ptr<const HealthCheck> definition;
        std::stop_source call{std::nostopstate}; // has a state while a call is under way
        LogShare log{};
        std::unique_ptr<OutstandingWork> outstanding{};
    };

    void callOnHelper(CheckId id, const HealthCheck &check, const std::stop_token &token,
                      bool hasThread);

    RunHost &m_host;
    std::vector<Record> m_records;
};

} // namespace Steward::Private
