#pragma once

#include <Steward/global.h>

#if defined(STEWARD_STATIC)
#define STEWARD_SYSTEMD_EXPORT
#elif defined(StewardSystemd_EXPORTS)
#define STEWARD_SYSTEMD_EXPORT Q_DECL_EXPORT
#else
#define STEWARD_SYSTEMD_EXPORT Q_DECL_IMPORT
#endif

namespace Steward {

class Controller;

/// Tells systemd how \a controller is doing, for as long as it exists. Link `Steward::Systemd`.
///
/// It sends `READY=1` when readiness first passes, `STOPPING=1` when shutdown begins, and a
/// `STATUS=` that names what is wrong. If the unit has a watchdog, it pings at half the interval
/// while liveness holds and the application's thread answers, and all through the shutdown.
///
/// Call it on the controller's thread, before or after `start()`; on another it logs a warning and
/// does nothing. It also does nothing outside systemd, or a second time.
STEWARD_SYSTEMD_EXPORT void notifySystemd(Controller &controller);

} // namespace Steward
