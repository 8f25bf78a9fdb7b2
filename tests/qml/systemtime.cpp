#include "systemtime.h"

#include <QtGlobal>

#if defined(Q_OS_LINUX) && QT_POINTER_SIZE == 8

#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <atomic>
#include <ctime>

namespace {

std::atomic<std::time_t> shift = 0;

} // namespace

// These take the place of the C library's functions, for Qt and Steward too.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" Q_DECL_EXPORT int clock_gettime(clockid_t clock, timespec *time) noexcept
{
    const int result = int(syscall(SYS_clock_gettime, clock, time));
    if (result == 0 && clock == CLOCK_REALTIME)
        time->tv_sec += shift;
    return result;
}

extern "C" Q_DECL_EXPORT int gettimeofday(timeval *time, void *) noexcept
{
    timespec now{};
    const int result = clock_gettime(CLOCK_REALTIME, &now);
    *time = {now.tv_sec, now.tv_nsec / 1'000};
    return result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

bool shiftSystemTime(std::chrono::seconds offset)
{
    shift = offset.count();
    return true;
}

#elif defined(Q_OS_WIN)

#include "../support/importhook.h"

#include <atomic>

namespace {

using FileTimeTicks = std::chrono::duration<qint64, std::ratio<1, 10'000'000>>;

std::atomic<FileTimeTicks> shift{};

void WINAPI getShiftedTime(SYSTEMTIME *time)
{
    FILETIME now{};
    GetSystemTimeAsFileTime(&now);
    const quint64 ticks =
        (quint64(now.dwHighDateTime) << 32 | now.dwLowDateTime) + shift.load().count();
    const FILETIME shifted{DWORD(ticks), DWORD(ticks >> 32)};
    FileTimeToSystemTime(&shifted, time);
}

} // namespace

bool shiftSystemTime(std::chrono::seconds offset)
{
    static const Testing::ImportHook hook(Testing::qtCoreModule(), "GetSystemTime", getShiftedTime);
    shift = offset;
    return hook.isInPlace();
}

#else

bool shiftSystemTime(std::chrono::seconds)
{
    return false;
}

#endif
