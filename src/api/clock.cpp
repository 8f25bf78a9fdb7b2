#include "runtime/clock/stepping.h"
#include "runtime/threads/realtime.h"

#include <Steward/clock.h>

#include <QCoreApplication>

namespace Steward {

using namespace Private;

namespace {

// Short of the end of Instant's range, which means "never".
constexpr Duration FurthestPosition = std::chrono::years(200);
// Work that one service's event loop hands to another's takes a second round to show.
constexpr int QuietRounds = 2;
// Most work settles in microseconds, which is less than the shortest sleep.
constexpr std::chrono::microseconds BusyWait{500};
// After this, even a sleep that takes a whole tick of Windows' clock adds little.
constexpr Duration LongWait{30};

std::optional<quint64> quietMark(const SteppedTime &time)
{
    QCoreApplication::processEvents();
    quint64 sum = 0;
    for (const std::shared_ptr<Stepping> &follower : time.followers()) {
        const std::optional<quint64> mark = follower->quietMark();
        if (!mark)
            return std::nullopt;
        sum += *mark;
    }
    return sum;
}

std::optional<quint64> awaitQuiet(const SteppedTime &time, Instant deadline)
{
    for (const Instant began = realNow(); realNow() < deadline;) {
        if (const std::optional<quint64> mark = quietMark(time))
            return mark;
        if (const auto waited = realNow() - began; waited < BusyWait)
            std::this_thread::yield();
        else
            Platform::nap(waited < LongWait ? BusyWait : 2 * BusyWait);
    }
    return std::nullopt;
}

} // namespace

Clock::Clock() = default;

Clock::Clock(Duration runGrace) : d(std::make_shared<SteppedTime>(runGrace)) { }

Clock::~Clock() = default;

Duration Clock::position() const
{
    return d ? std::chrono::ceil<Duration>(d->now().time_since_epoch()) : Duration();
}

std::optional<Duration> Clock::nextDue() const
{
    if (!d)
        return std::nullopt;
    Instant due = Never;
    for (const std::shared_ptr<Stepping> &follower : d->followers())
        due = std::min(due, follower->nextDue());
    if (due > Instant(FurthestPosition))
        return std::nullopt;
    return std::chrono::ceil<Duration>(due.time_since_epoch());
}

void Clock::moveTo(Duration position)
{
    if (!d)
        return;
    d->moveTo(after({}, std::min(position, FurthestPosition)));
    for (const std::shared_ptr<Stepping> &follower : d->followers())
        follower->catchUp();
}

void Clock::renewGrace()
{
    if (d)
        d->graceFrom = realNow();
}

bool Clock::settle(Duration timeout)
{
    if (!d)
        return true;
    const Instant deadline = after(realNow(), timeout);
    std::optional<quint64> mark = awaitQuiet(*d, deadline);
    for (int quietRounds = 0; mark && quietRounds < QuietRounds;) {
        for (const std::shared_ptr<Stepping> &follower : d->followers())
            follower->ping();
        const std::optional<quint64> before = std::exchange(mark, awaitQuiet(*d, deadline));
        quietRounds = mark == before ? quietRounds + 1 : 0;
    }
    return mark.has_value();
}

} // namespace Steward
