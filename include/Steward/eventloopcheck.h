#pragma once

#include <Steward/healthcheck.h>

QT_FORWARD_DECLARE_CLASS(QThread)

namespace Steward {

/// A check of type Both that is Unhealthy while the event loop of \a thread does not answer within
/// the check's `timeout`, as when it is frozen, has not begun or has ended.
///
/// Safe on any thread. For a null \a thread it logs a warning, and gives a check that is refused.
STEWARD_CORE_EXPORT HealthCheck eventLoopCheck(const QString &name, QThread *thread);

} // namespace Steward
