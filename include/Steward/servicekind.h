#pragma once

#include <Steward/service.h>

namespace Steward {

namespace Detail {
class Inbox;
}

/// What a ready-made kind of service, such as a Worker or a process, does to start and to stop.
///
/// Keeping these apart leaves Service::start and Service::stop to whoever adds the service. Their
/// `start` runs first, and their `stop` last. Each step waits for the future that the one before
/// it gave to `startedWhen` or `stoppedWhen`.
struct ServiceKind
{
    std::function<Error(Context)> start{}; ///< As Service::start.
    std::function<Error(QDeadlineTimer)> stop{}; ///< As Service::stop.
    std::shared_ptr<Detail::Inbox> inbox{}; ///< Where a Handle's calls arrive. Set by Handle alone.
};

/// A service of that \a kind. Safe on any thread.
///
/// Its `start` starts the kind, so a `start` that wraps it can do work afterwards too. Its `stop`
/// does nothing. It lives in its thread's event loop, so adding it with `run` set is refused.
STEWARD_CORE_EXPORT Service serviceOfKind(const QString &name, ServiceKind kind);

} // namespace Steward
