#pragma once

#include <atomic>

namespace Steward::Platform {

// Windows holds the process's console lock while it calls a control handler. This is set while
// Steward's waits for Stopped, so that no stop waits for that lock in turn.
inline std::atomic<bool> isConsoleLockTaken = false;

// Joining or leaving a console makes Windows forget the process's control handlers. This puts
// Steward's back, if it had one.
void restoreConsoleHandler();

} // namespace Steward::Platform
