#pragma once

#include <Steward/service.h>

namespace Steward {

struct ServiceKindPrivate;

/// How a reusable kind of service, such as a Worker or a helper process, starts and stops. Only
/// writers of new kinds need this; docs/extending.md has an example.
///
/// A kind keeps its callbacks here, so that its users are free to set Service::start and
/// Service::stop. The order is Service::start, the kind's `start`, the kind's `stop`,
/// Service::stop. If a step gives a future to `startedWhen` or `stoppedWhen`, the next step waits
/// for it.
struct ServiceKind
{
    std::function<Error(Context)> start{}; ///< As Service::start.
    std::function<Error(QDeadlineTimer)> stop{}; ///< As Service::stop.
    bool canComplete = false; ///< The kind may call Context::complete(). Allows `runToCompletion`.
    std::shared_ptr<const ServiceKindPrivate> d{}; ///< Opaque. A copy of a kind keeps it.
};

/// Makes a service of the given \a kind. Safe on any thread.
///
/// The result's own `start` and `stop` are empty, for its user to set. The service needs its
/// thread's event loop, so it is refused if a `run` callback is set.
STEWARD_CORE_EXPORT Service serviceOfKind(const QString &name, ServiceKind kind);

} // namespace Steward
