#pragma once

#include <Steward/global.h>

#include <QtCore/QObject>

namespace Steward {
Q_NAMESPACE_EXPORT(STEWARD_CORE_EXPORT)

/// How well a service or check is doing, from best to worst.
enum class Health {
    Ok,
    Degraded, ///< Worth a look, but passes every gate.
    Unhealthy,
};
Q_ENUM_NS(Health)

/// Where a service is in its life.
enum class ServiceState {
    Pending, ///< Added, and not yet started.
    Starting,
    Running,
    Backoff, ///< Failed, and waiting for the next attempt.
    Stopping,
    Stopped, ///< Ended without a failure.
    Completed, ///< Its `run` or its program succeeded before it was cancelled.
    Failed, ///< Failed, and will not be retried.
    Abandoned, ///< Still busy at the shutdown deadline.
};
Q_ENUM_NS(ServiceState)

/// What a service's failure means for its controller.
enum class Importance {
    Optional, ///< Never changes the controller's state; Degraded at worst in reports.
    Required, ///< Counts in reports, and stops the controller under `stopOnGiveUp`.
    Critical, ///< Always stops the controller when it fails for good.
};
Q_ENUM_NS(Importance)

} // namespace Steward
