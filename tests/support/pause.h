#pragma once

#include <QtGlobal>

#include <chrono>
#include <thread>

namespace Testing {

/// Blocks for a time that may be less than a millisecond, which Windows cannot sleep for.
inline void pauseFor(std::chrono::microseconds duration)
{
#ifdef Q_OS_WIN
    const auto end = std::chrono::steady_clock::now() + duration;
    while (std::chrono::steady_clock::now() < end)
        std::this_thread::yield();
#else
    std::this_thread::sleep_for(duration);
#endif
}

} // namespace Testing
