#pragma once

#include <Steward/global.h>

#include <chrono>
#include <functional>

namespace Steward::Platform {

// The processor time that all threads of this process have used.
std::chrono::nanoseconds processorTime();

// Keeps the library that has this static object in memory until the process ends, even if it came
// with a plugin that is unloaded.
STEWARD_CORE_EXPORT void keepLoaded(const void *landmark);

// On the main thread, always with the same function. If that thread calls exit(), the function is
// called while the other threads still run, and before the static objects that exist now are
// destroyed. It may be called more than once, and on any other thread that calls exit().
void callAtExit(void (*exiting)());

// Calls `work`, inside exit(). On Windows, another thread that first reaches a static object then
// blocks for good, perhaps with a lock that `work` needs. So there the process ends after `limit`.
void workInsideExit(std::chrono::milliseconds limit, const std::function<void()> &work);

// Ends the process with no destructor of any module. The code is 1 if a parent would see it as 0.
[[noreturn]] void exitWithFailure(int code);

} // namespace Steward::Platform
