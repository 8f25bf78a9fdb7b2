#include "machine/awakeclock.h"

namespace Steward::Private {

namespace {

using Span = Instant::duration;

constexpr Span LatenessOfAPause = Duration(25);
constexpr Span ShortestInterval = Duration(5);
constexpr Span AlertInterval = Duration(10);
constexpr Span UsualInterval = Duration(100);
// With thousands of threads, reading the processor time takes a millisecond.
constexpr Span SampleInterval = Duration(50);
constexpr Span AlertFor = Duration(1'000);
// A far timeout is watched less closely: one pause can cost it this part of what it has left.
constexpr int PartsOfAFarTimeout = 50;

} // namespace

AwakeClock::AwakeClock(ProcessorTime processorTime) : m_processorTime(std::move(processorTime)) { }

Instant AwakeClock::read(Instant real)
{
    const bool isDue = real >= m_nextReading;
    if (isDue)
        notePause(real);
    m_real = real;
    if (isDue)
        plan();
    return real - m_paused;
}

void AwakeClock::watchUntil(Instant deadline)
{
    m_deadline = deadline;
    plan();
}

Instant AwakeClock::toReal(Instant awake) const
{
    return awake >= Never - m_paused ? Never : awake + m_paused;
}

void AwakeClock::notePause(Instant real)
{
    Instant ranUntil = std::max(m_nextReading, m_real);
    if (real - ranUntil <= LatenessOfAPause)
        return;
    // A reading is also late when the process's own threads keep every processor busy.
    if (m_processorTime) {
        const Span before = std::exchange(m_sample, m_processorTime());
        if (isAlert())
            ranUntil = std::clamp(m_sampledAt + (m_sample - before), ranUntil, real);
        m_sampledAt = real;
    }
    m_paused += real - ranUntil;
    m_alertUntil = real - m_paused + AlertFor;
}

// A reading that is planned is never put off, so that the timer need not move with every event.
void AwakeClock::plan()
{
    const Instant deadline = toReal(m_deadline);
    if (deadline == Never || m_nextReading <= m_real)
        m_nextReading = Never;
    if (deadline == Never)
        return;
    const Span left = deadline - m_real;
    const Span longest =
        isAlert() ? AlertInterval : std::max(UsualInterval, left / PartsOfAFarTimeout);
    const Span interval =
        std::chrono::ceil<Duration>(std::clamp(left / 2, ShortestInterval, longest));
    m_nextReading = std::min(m_nextReading, m_real + std::min(left, interval));

    if (m_processorTime && isAlert() && m_real - m_sampledAt >= SampleInterval) {
        m_sampledAt = m_real;
        m_sample = m_processorTime();
    }
}

} // namespace Steward::Private
