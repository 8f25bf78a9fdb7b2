#pragma once

#include <functional>

namespace Steward::Platform {

// Call this first on a thread that will use callAfterThisThread().
void watchThisThread();
// Calls `ended` once the calling thread's thread_local objects have been destroyed. That may be on
// another thread. Call it once, as the thread's function returns.
void callAfterThisThread(std::function<void()> ended);

} // namespace Steward::Platform
