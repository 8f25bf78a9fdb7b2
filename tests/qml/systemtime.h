#pragma once

#include <chrono>

// Sets the system time that this process sees to \a offset from the true one. The monotonic clock
// is left alone, as in a suspend. Returns false on a system where the tests have no way to.
bool shiftSystemTime(std::chrono::seconds offset);
