#pragma once

#include <Steward/clock.h>
#include <Steward/test/global.h>

namespace Steward::Test {

/// A clock that moves only when the test says so, for ControllerOptions and SupervisorOptions.
///
/// It drives backoff, reset windows, poll intervals and Context::sleep(). Timeouts on callbacks and
/// the shutdown budget stay real. Any number of controllers and supervisors may share one.
/// Make it on the test's thread, where `sleep` stays real, as nobody else would move the clock.
class STEWARD_TEST_EXPORT ManualClock : public Clock
{
public:
    /// A clock at zero, with a grace of 250 ms.
    ManualClock();
    /// A clock at zero. A `run` that neither returns nor waits in `sleep` or `waitFor` counts as
    /// settled after \a runGrace of real time.
    explicit ManualClock(Duration runGrace);

    /// Lets work in flight settle, then visits each moment that is due within \a duration, in
    /// order, and lets the work that it causes settle. `advance(0ms)` only settles.
    ///
    /// Call it from the test, on the controller's thread: it processes that thread's events, and
    /// so delivers every signal. A callback that hangs is awaited until its own timeout, and a
    /// `start` for 10 s at most. Work that has not settled after 30 s, as in a crash loop with no
    /// backoff, is warned of, and the clock moves on. A negative duration warns and does nothing.
    void advance(Duration duration);

    /// How far the clock has moved. Safe on any thread; a callback reads the moment that it was
    /// due.
    Duration elapsed() const;
};

} // namespace Steward::Test
