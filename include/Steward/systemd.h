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
/// It sends:
/// - `READY=1` when readiness first passes, or when the jobs are done if that comes first.
/// - `STATUS=`, which names what is wrong: the root cause, and not the services that wait for it.
///   It stays current while the controller's thread is frozen.
/// - Before `READY=1`, what services give to Context::reportProgress(), at most once a second. It
///   goes in `STATUS=`, and `EXTEND_TIMEOUT_USEC=` asks for 90 s more in which to start.
/// - `STOPPING=1` at shutdown. A quit that stops the controller counts as its beginning, ahead
///   of the application's `aboutToQuit` slots.
/// - Watchdog pings, if the unit has a watchdog. They begin at `READY=1`, and come at half the
///   watchdog's interval while liveness passes and the application's thread answers. When shutdown
///   begins, the watchdog is turned off.
///
/// It also gives each line that Qt logs to the journal its priority, unless the application has
/// installed a message handler.
///
/// Call it on the controller's thread, before or after `start()`. On another thread it logs a
/// warning and does nothing. It also does nothing outside systemd, or when called a second time.
STEWARD_SYSTEMD_EXPORT void notifySystemd(Controller &controller);

} // namespace Steward
