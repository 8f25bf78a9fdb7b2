#pragma once

#include "runtime/engine/log.h"
#include "runtime/threads/afterunlock.h"
#include "values/disposal.h"

#include <Steward/healthcheck.h>

namespace Steward::Private {

class Engine;

// An engine's health checks: their functions, and the calls of them that are under way.
class CheckTable
{
public:
    void add(std::shared_ptr<const HealthCheck> definition);
    void release(Disposal::Objects &released);

    // Calls the check on a helper, which then reports the answer to the engine's machine.
    void call(CheckId id, const std::shared_ptr<Engine> &engine, AfterUnlock &afterUnlock);
    void cancel(CheckId id, AfterUnlock &afterUnlock);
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

    static void callOnHelper(Engine &engine, CheckId id, const HealthCheck &check,
                             const std::stop_token &token, bool hasThread);

    std::vector<Record> m_records;
};

} // namespace Steward::Private
