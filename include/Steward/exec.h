#pragma once

#include <Steward/global.h>

#include <functional>

namespace Steward {

class Controller;

/// Starts \a controller, unless it is already running, and runs the application's event loop. If
/// the controller stops, the application quits. If the application quits, the controller stops.
///
/// Call it on the main thread, in place of `QCoreApplication::exec()`. If the application quits
/// first, the services stop after the loop has ended and every `aboutToQuit` slot has been called.
/// At a log-off on Windows they stop after those slots too, but this function may never return.
///
/// If an abandoned callback is still executing at the end, this function does not return. It logs
/// the names, calls \a beforeHardExit, flushes the standard streams and ends the process with a
/// code other than 0. No destructor runs, because that callback might still use the objects.
///
/// \return The first of these that applies:
/// - 1 if the controller refuses to start, or has already emitted `stopped`.
/// - The application's exit code, if that is not 0.
/// - 1 if the Outcome has an error, lists anything as unfinished, or is `interrupted`.
/// - 1 if the quit stopped another Controller or a Supervisor, and that left anything unfinished.
/// - 0.
STEWARD_CORE_EXPORT int exec(Controller &controller, std::function<void()> beforeHardExit = {});

} // namespace Steward
