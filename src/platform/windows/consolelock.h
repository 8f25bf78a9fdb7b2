#pragma once

#include <atomic>

namespace Steward::Platform {

// Windows holds the process's console lock while it calls a control handler. This is set while
// Steward's waits for Stopped, so that no stop waits for that lock in turn.
inline std::atomic<bool> isConsoleLockTaken = false;

} // namespace Steward::Platform
