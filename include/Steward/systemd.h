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
/// It sends `READY=1` when readiness first passes, or when the `runToCompletion` work is done if
/// that comes first; `STOPPING=1` at shutdown; and a `STATUS=` that names what is wrong. If the
/// unit has a watchdog, it pings at half the interval from `READY=1` on, while liveness holds and
/// the application's thread answers. When shutdown begins, it turns the watchdog off.
///
/// Call it on the controller's thread, before or after `start()`; on another it logs a warning and
/// does nothing. It also does nothing outside systemd, or a second time.
STEWARD_SYSTEMD_EXPORT void notifySystemd(Controller &controller);

} // namespace Steward
