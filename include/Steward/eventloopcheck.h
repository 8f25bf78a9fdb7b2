#pragma once

#include <Steward/healthcheck.h>

QT_FORWARD_DECLARE_CLASS(QThread)

namespace Steward {

/// A liveness and readiness check on the event loop of \a thread. It is Unhealthy while that loop
/// does not answer within the check's `timeout`, because it is frozen, has not begun or has ended.
///
/// Safe on any thread. If \a thread is null, this logs a warning, and `addHealthCheck()` refuses
/// the result.
STEWARD_CORE_EXPORT HealthCheck eventLoopCheck(const QString &name, QThread *thread);

} // namespace Steward
