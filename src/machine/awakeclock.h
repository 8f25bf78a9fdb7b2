#pragma once

#include "machine/time.h"

#include <functional>

namespace Steward::Private {

// Monotonic time that leaves out pauses of the whole process, as under SIGSTOP or a debugger. Every
// timeout runs on it.
//
// Nothing announces a pause. So while a timeout is running, this clock asks to be read at short
// intervals, and takes a reading that comes far too late for one. The interval itself always
// counts, because the process may have run for all of it.
class AwakeClock
{
public:
    // How much processor time the process has used. It tells a busy process from a paused one.
    using ProcessorTime = std::function<Instant::duration()>;

    explicit AwakeClock(ProcessorTime processorTime = {});

    // Gives the awake time at that real time.
    Instant read(Instant real);
    // The awake time at which the nearest timeout is due, or Never.
    void watchUntil(Instant deadline);
    // The real time at which to call read() again. It is never after the nearest timeout.
    Instant nextReading() const { return m_nextReading; }

    Instant::duration paused() const { return m_paused; }
    // For moments that are still to come. Never stays Never.
    Instant toReal(Instant awake) const;
    Instant toAwake(Instant real) const { return real == Never ? Never : real - m_paused; }

private:
    void notePause(Instant real);
    void plan();
    bool isAlert() const { return m_real - m_paused < m_alertUntil; }

    ProcessorTime m_processorTime;
    Instant m_real{};
    Instant::duration m_paused{};
    Instant m_deadline = Never;
    Instant m_nextReading = Never;

    // After a pause more are likely, so for a while the clock is read more often.
    Instant m_alertUntil{};
    Instant m_sampledAt{};
    Instant::duration m_sample{}; // of m_processorTime
};

} // namespace Steward::Private
