#pragma once

#include <Steward/global.h>

#include <QtCore/QObject>

namespace Steward {
Q_NAMESPACE_EXPORT(STEWARD_CORE_EXPORT)

/// How well a service or check is doing, from best to worst.
enum class Health {
    Ok,
    Degraded, ///< Needs attention, but does not make a HealthReport unhealthy.
    Unhealthy,
};
Q_ENUM_NS(Health)

/// Where a service is in its life. docs/concepts.md has the diagram.
enum class ServiceState {
    Pending, ///< Added, and not yet started.
    Starting,
    Running,
    Backoff, ///< Failed, and waiting to be restarted.
    Stopping,
    Stopped, ///< Ended without a failure.
    Completed, ///< Finished its work: its `run` callback or its program succeeded, uncancelled.
    Failed, ///< Failed, and will not be retried.
    Abandoned, ///< Still busy at the shutdown deadline.
    Waiting, ///< It will start when the services in its `dependsOn` are ready.
    Off, ///< Switched off, until `startService()`.
};
Q_ENUM_NS(ServiceState)

/// What a service's failure means for its controller.
enum class Importance {
    Optional, ///< Degraded at worst in reports. Stops the controller only as its last job.
    Required, ///< Counts in reports. If it fails for good, `stopOnGiveUp` stops the controller.
    Critical, ///< Always stops the controller when it fails for good.
};
Q_ENUM_NS(Importance)

} // namespace Steward
