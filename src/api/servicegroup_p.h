#pragma once

#include "api/groupref.h"
#include "runtime/engine/engine.h"

#include <Steward/clock.h>
#include <Steward/servicegroup.h>

namespace Steward {

// Joins a group's QObject to its engine.
class ServiceGroupPrivate
{
public:
    ServiceGroupPrivate(const Private::GroupSpec &spec, const std::shared_ptr<Clock> &clock);
    virtual ~ServiceGroupPrivate() = default;
    Q_DISABLE_COPY_MOVE(ServiceGroupPrivate)

    static ServiceGroupPrivate &of(const ServiceGroup &group) { return *group.d; }

    // Starts the engine, and ties it to the end of the application.
    Error start(const ServiceGroup *q, Private::Engine::StartOptions options,
                bool stopsAtQuit) const;
    // Emits the signal for a notice.
    virtual void announce(ServiceGroup *q, const Private::Notice &notice) const;

    const std::shared_ptr<Private::Engine> engine;
    // Cleared by exec(), which sees to the quit itself, after every aboutToQuit slot.
    const std::shared_ptr<std::atomic<bool>> hearsQuit = std::make_shared<std::atomic<bool>>(true);
    mutable std::atomic<bool> hasEmittedStopped = false;
    std::shared_ptr<Detail::GroupRef> groupRef; // set by the group's constructor
};

} // namespace Steward
