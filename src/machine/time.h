#pragma once

#include <Steward/global.h>

#include <QDateTime>

namespace Steward::Private {

using Instant = std::chrono::steady_clock::time_point;
inline constexpr Instant Never = Instant::max();

// Saturates at Never, so that any Duration is safe.
inline Instant after(Instant from, Duration wait)
{
    const auto room = std::chrono::duration_cast<Duration>(Never - from);
    return wait >= room ? Never : from + std::max(wait, Duration::zero());
}

// One moment on each of the clocks.
struct Now
{
    Instant real{};
    Instant schedule{}; // backoff, reset windows and polls; a test may replace this one
    QDateTime wall{}; // for display alone
    Instant awake{}; // timeouts and the shutdown budget; the machine derives it from `real`
};

// The next moment of interest for timeouts and for the schedule. Inside the machine `real` is an
// awake time. The machine converts every time that it gives to the runtime.
struct Deadlines
{
    Instant real = Never;
    Instant schedule = Never;

    void include(const Deadlines &other)
    {
        real = std::min(real, other.real);
        schedule = std::min(schedule, other.schedule);
    }

    bool isDue(const Now &now) const { return now.awake >= real || now.schedule >= schedule; }
};

} // namespace Steward::Private
