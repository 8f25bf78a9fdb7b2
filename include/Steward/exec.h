#pragma once

#include <Steward/global.h>

#include <functional>

namespace Steward {

class Controller;

/// Starts \a controller and runs the application's event loop; when either ends, ends the other.
///
/// Call it on the main thread, in place of `QCoreApplication::exec()`. If the application quits
/// first, the services stop after the loop and after every `aboutToQuit` slot.
///
/// If an abandoned callback is still running at the end, it logs the names, calls
/// \a beforeHardExit, flushes the standard streams and ends the process, with a code other than 0.
/// No destructor runs then, as that callback might still need the objects.
///
/// \return 1 if the controller refuses to start. Otherwise the application's exit code, if that is
/// not 0; else 1 if the Outcome has an error, anything unfinished or interrupted work; else 0.
STEWARD_CORE_EXPORT int exec(Controller &controller, std::function<void()> beforeHardExit = {});

} // namespace Steward
