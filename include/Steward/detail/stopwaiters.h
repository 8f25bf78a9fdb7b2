#pragma once

// A std::stop_callback that is destroyed while it runs on another thread waits for it to return.
// MinGW's library keeps such waiters in a table of which each program and DLL has its own copy, so
// a token that Steward raises would never wake those of the application. Each module that includes
// this header therefore gives Steward a way to wake its own.

#include <Steward/global.h>

#if defined(Q_OS_WIN) && defined(__GLIBCXX__)

#include <semaphore>

namespace Steward::Detail {

class STEWARD_CORE_EXPORT StopWaiters
{
public:
    explicit StopWaiters(void (*wake)());
    ~StopWaiters();
    Q_DISABLE_COPY_MOVE(StopWaiters)

private:
    void (*const m_wake)();
};

// An address picks one of the table's 16 places, and each release wakes all who wait there.
inline void wakeThisModulesStopWaiters()
{
    struct Place
    {
        std::binary_semaphore semaphore{0};
    } places[16];
    for (Place &place : places)
        place.semaphore.release();
}

inline const StopWaiters thisModulesStopWaiters(wakeThisModulesStopWaiters);

} // namespace Steward::Detail

#endif
