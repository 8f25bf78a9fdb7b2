#pragma once

#include <Steward/detail/stopwaiters.h>

#include <stop_token>

namespace Steward::Platform {

// Hold one while raising a token, or destroying a callback on a token that the application raises.
// It sees to it that the destructor of a std::stop_callback hears when the callback has returned,
// which only MinGW's library needs help with. See stopwaiters.h.
class StopWakeups
{
public:
    StopWakeups() { count(1); }
    ~StopWakeups() { count(-1); }
    Q_DISABLE_COPY_MOVE(StopWakeups)

private:
#if defined(Q_OS_WIN) && defined(__GLIBCXX__)
    static void count(int change);
#else
    static void count(int) { }
#endif
};

inline void requestStop(const std::stop_source &source)
{
    const StopWakeups wakeups;
    std::stop_source(source).request_stop();
}

} // namespace Steward::Platform
