#pragma once

#include <QtGlobal>

#include <qt_windows.h>

#include <chrono>

namespace Steward::Platform {

// What all threads of that process have used, or zero if it cannot be asked.
inline std::chrono::nanoseconds processorTimeOf(HANDLE process)
{
    using Ticks = std::chrono::duration<qint64, std::ratio<1, 10'000'000>>;
    const auto ticks = [](FILETIME time) {
        return Ticks(qint64(time.dwHighDateTime) << 32 | time.dwLowDateTime);
    };
    FILETIME created{}, exited{}, kernel{}, user{};
    GetProcessTimes(process, &created, &exited, &kernel, &user);
    return ticks(kernel) + ticks(user);
}

} // namespace Steward::Platform
