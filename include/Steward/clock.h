#pragma once

#include <Steward/global.h>

#include <memory>
#include <optional>

namespace Steward {

namespace Private {
class SteppedTime;
}

/// The time that backoff, reset windows, poll intervals and Context::sleep() follow.
///
/// A plain Clock is the system's monotonic one, which is also what a null clock means. A test gives
/// its controller a Test::ManualClock. Timeouts and the shutdown budget are always real.
class STEWARD_CORE_EXPORT Clock
{
public:
    /// The system's monotonic clock.
    Clock();
    virtual ~Clock();
    Q_DISABLE_COPY_MOVE(Clock)

protected:
    /// A clock that stands still but for moveTo(). Its functions are safe on any thread.
    /// settle() gives a `run` that is busy \a runGrace of real time.
    explicit Clock(Duration runGrace);

    /// How far the clock has moved; zero for the system's.
    Duration position() const;
    /// The earliest position at which anything is due.
    std::optional<Duration> nextDue() const;
    /// Moves forward, to 200 years at most, and sets off all that is then due.
    void moveTo(Duration position);
    /// Gives each `run` that is busy, and each callback that is stuck, the grace once more.
    void renewGrace();
    /// Processes the calling thread's events until no work is in flight. False after \a timeout.
    bool settle(Duration timeout);

private:
    friend class Private::SteppedTime;
    std::shared_ptr<Private::SteppedTime> d;
};

} // namespace Steward
