#pragma once

#include "machine/time.h"
#include "platform/sleeping.h"

#include <QDeadlineTimer>

namespace Steward::Private {

inline Instant realNow()
{
    return std::chrono::steady_clock::now();
}

inline Instant toInstant(QDeadlineTimer deadline)
{
    if (deadline.isForever())
        return Never;
    const auto remaining = deadline.remainingTimeAsDuration();
    const Instant now = realNow();
    return remaining >= Never - now ? Never : now + remaining;
}

inline QDeadlineTimer toDeadline(Instant instant)
{
    if (instant == Never)
        return {QDeadlineTimer::Forever, Qt::PreciseTimer};
    return {instant, Qt::PreciseTimer};
}

// What to give a QTimer so that it fires no sooner than `instant`. Qt wraps long intervals, so a
// far instant takes several timeouts.
inline Duration intervalUntil(Instant instant)
{
    constexpr Duration Longest = std::chrono::days(20);
    return std::clamp(std::chrono::ceil<Duration>(instant - realNow()), Duration::zero(), Longest);
}

// A helper takes up a job at once, unless the system has no thread to spare.
inline constexpr Duration HelperPatience{1'000};

// Waits for something that a helper is about to do, and that it cannot announce because users' code
// follows directly.
template <class Condition>
void awaitHelper(Condition isDone)
{
    if (isDone())
        return;
    // The pauses grow, or hundreds of waiting threads would keep the helper from running.
    const Instant began = realNow();
    for (Instant now = began; !isDone() && now < began + HelperPatience; now = realNow())
        Platform::nap(std::chrono::microseconds(20) + (now - began) / 2);
}

} // namespace Steward::Private
