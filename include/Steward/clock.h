#pragma once

#include <Steward/global.h>

#include <memory>
#include <optional>

namespace Steward {

namespace Private {
class SteppedTime;
}

/// The time source for backoff, `resetInterval`, poll intervals and Context::sleep().
///
/// A plain Clock, like a null one, is the system's monotonic clock. A test can give its controller
/// a Test::ManualClock instead. Timeouts, including `shutdownTimeout`, always use real time.
class STEWARD_CORE_EXPORT Clock
{
public:
    /// The system's monotonic clock.
    Clock();
    virtual ~Clock();
    Q_DISABLE_COPY_MOVE(Clock)

protected:
    /// A clock that only moveTo() moves. Its functions are safe on any thread. settle() waits up to
    /// \a runGrace of real time for a `run` callback that is busy.
    explicit Clock(Duration runGrace);

    /// How far the clock has moved; zero for the system's.
    Duration position() const;
    /// The earliest position at which anything is due.
    std::optional<Duration> nextDue() const;
    /// Moves forward to \a position, which is capped at 200 years, and triggers all that is due.
    void moveTo(Duration position);
    /// Begins the grace period anew, so that settle() waits again for each busy `run` callback and
    /// each stuck callback.
    void renewGrace();
    /// Processes the calling thread's events until no work is in flight. False after \a timeout.
    bool settle(Duration timeout);

private:
    friend class Private::SteppedTime;
    std::shared_ptr<Private::SteppedTime> d;
};

} // namespace Steward
