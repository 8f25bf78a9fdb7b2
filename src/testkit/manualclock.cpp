#include <Steward/test/manualclock.h>

#include <QLoggingCategory>

namespace Steward::Test {

namespace {

Q_LOGGING_CATEGORY(lcTest, "steward.test", QtInfoMsg)

constexpr Duration DefaultRunGrace{250};
constexpr Duration LongestSettling{30'000};
constexpr Duration SettlingWhenRestless{20};

} // namespace

ManualClock::ManualClock() : ManualClock(DefaultRunGrace) { }

ManualClock::ManualClock(Duration runGrace) : Clock(runGrace) { }

void ManualClock::advance(Duration duration)
{
    if (duration < Duration::zero()) {
        qCWarning(lcTest) << "Refused: advance() cannot move the clock back";
        return;
    }
    const Duration end = position() + std::min(duration, Duration::max() - position());
    renewGrace();
    for (bool isRestless = false;;) {
        if (!settle(isRestless ? SettlingWhenRestless : LongestSettling)
            && !std::exchange(isRestless, true))
            qCWarning(lcTest) << "Work is still in flight at" << position().count() << "ms";
        const std::optional<Duration> due = nextDue();
        if (!due || *due > end)
            break;
        moveTo(*due);
    }
    moveTo(end);
}

Duration ManualClock::elapsed() const
{
    return position();
}

} // namespace Steward::Test
