#pragma once

#include <chrono>

namespace Steward::Platform {

// The processor time that all threads of this process have used.
std::chrono::nanoseconds processorTime();

// Keeps Steward's code in memory until the process ends, even if it came with a plugin that is
// unloaded.
void keepLoaded();

// On the main thread, always with the same function. If that thread calls exit(), the function is
// called while the other threads still run, and before the static objects that exist now are
// destroyed. It may be called more than once, and on any other thread that calls exit().
void callAtExit(void (*exiting)());

// Ends the process with no destructor of any module. The code is 1 if a parent would see it as 0.
[[noreturn]] void exitWithFailure(int code);

} // namespace Steward::Platform
