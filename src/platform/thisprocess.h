#pragma once

#include <chrono>

namespace Steward::Platform {

// The processor time that all threads of this process have used.
std::chrono::nanoseconds processorTime();

// Keeps Steward's code in memory until the process ends, even if it came with a plugin that is
// unloaded.
void keepLoaded();

} // namespace Steward::Platform
