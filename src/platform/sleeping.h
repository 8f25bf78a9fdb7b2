#pragma once

#include <QtGlobal>

#include <chrono>
#include <condition_variable>
#include <functional>
#include <thread>

namespace Steward::Platform {

// Lets other threads run for about this long. Windows has no sleep of less than a millisecond:
// MinGW's library returns without letting any thread run, and Microsoft's sleeps for up to 16 ms.
inline void nap(std::chrono::nanoseconds duration)
{
#ifdef Q_OS_WIN
    if (duration < std::chrono::milliseconds(1))
        return std::this_thread::yield();
#endif
    std::this_thread::sleep_for(duration);
}

// Like wait_until(), for any deadline. A library that has to convert it to the system clock, as
// MinGW's does, overflows on a far one.
template <class Condition>
bool waitUntil(std::condition_variable &changed, std::unique_lock<std::mutex> &lock,
               std::chrono::steady_clock::time_point deadline, Condition isOver)
{
    constexpr std::chrono::days Longest(1);
    while (deadline > std::chrono::steady_clock::now() + Longest) {
        if (changed.wait_for(lock, Longest, std::ref(isOver)))
            return true;
    }
    return changed.wait_until(lock, deadline, std::ref(isOver));
}

} // namespace Steward::Platform
