#pragma once

// How the views reach a group and what is behind its services.

#include "platform/recursivemutex.h"

#include <Steward/context.h>

#include <mutex>

namespace Steward {
class ServiceGroup;
}

namespace Steward::Detail {

// A reference to a group that another thread may destroy at any moment. Safe on any thread.
class STEWARD_CORE_EXPORT GroupRef
{
public:
    explicit GroupRef(ServiceGroup *group) : m_group(group) { }

    // Null for null.
    static std::shared_ptr<GroupRef> of(const ServiceGroup *group);

    // For the group's destructor. It waits for a use() on another thread.
    void release();

    // Null once the group has gone, as are the results below.
    ServiceGroup *group() const;
    // Calls the function, and keeps the group alive meanwhile. False if the group has gone.
    bool use(const std::function<void(ServiceGroup &)> &function) const;

    // For the service with this ServiceInfo::serial: the Supervisor that it stands for, or that its
    // run has started, if any. When the latter comes or goes, the service changes.
    std::shared_ptr<GroupRef> supervisorOf(quint64 serial) const;
    // The context of its current run, if it has one and a ServiceKind.
    Context contextOf(quint64 serial) const;
    // While the function exists, start() calls it just before the first run is launched.
    void callBeforeStart(std::weak_ptr<const std::function<void()>> function) const;

private:
    mutable RecursiveMutex m_mutex; // a refusal is logged under it, which runs users' code
    ServiceGroup *m_group; // m_mutex
};

} // namespace Steward::Detail
