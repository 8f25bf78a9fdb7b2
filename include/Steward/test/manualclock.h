#pragma once

#include <Steward/clock.h>
#include <Steward/test/global.h>

namespace Steward::Test {

/// A clock that moves only when the test says so, for ControllerOptions and SupervisorOptions.
///
/// It drives backoff, `resetInterval`, poll intervals, and Context's sleep(), every() and delay().
/// Timeouts, including `shutdownTimeout`, still use real time. Any number of controllers and
/// supervisors may share one.
///
/// Create it on the test's thread. On that thread Context::sleep() uses real time, because the test
/// could not advance the clock while it sleeps.
class STEWARD_TEST_EXPORT ManualClock : public Clock
{
public:
    /// A clock at zero, with a `runGrace` of 250 ms.
    ManualClock();
    /// A clock at zero. advance() waits \a runGrace of real time for a `run` callback that neither
    /// returns nor blocks in `sleep` or `waitFor`.
    explicit ManualClock(Duration runGrace);

    /// Moves the clock forward by \a duration. It first waits for work in progress to settle. It
    /// then stops at each moment at which something is due, and waits for that work to settle too.
    /// `advance(0ms)` only waits.
    ///
    /// Call it from the test, on the controller's thread. It processes that thread's events, and so
    /// delivers every signal.
    ///
    /// It waits for a hung callback until that callback's own timeout, and for a hung `start` 10 s
    /// at most. If work has not settled after 30 s, as in a crash loop with no backoff, it logs a
    /// warning and moves on. A negative duration logs a warning and does nothing.
    void advance(Duration duration);

    /// How far the clock has moved. Safe on any thread. In a callback, this is the moment at which
    /// the callback was due.
    Duration elapsed() const;
};

} // namespace Steward::Test
