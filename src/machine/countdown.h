#pragma once

#include "machine/time.h"

namespace Steward::Private {

// A timeout that leaves out time in which the process was paused. It runs in short slices, and a
// slice that ends far too late is not counted.
class Countdown
{
public:
    void start(Instant now, Duration length)
    {
        m_remaining = after({}, length).time_since_epoch();
        m_slice = std::clamp(length / 4, Duration(1), LongestSlice);
        beginSlice(now);
    }

    void stop() { m_due = Never; }
    Instant due() const { return m_due; }

    // True once, when the whole length has been seen to pass.
    bool expire(Instant now)
    {
        if (now < m_due)
            return false;
        if (now - m_due <= LatenessOfAPause)
            m_remaining -= now - m_sliceBegan;
        if (m_remaining > Instant::duration::zero()) {
            beginSlice(now);
            return false;
        }
        stop();
        return true;
    }

private:
    static constexpr Duration LongestSlice{100};
    static constexpr Duration LatenessOfAPause{50};

    void beginSlice(Instant now)
    {
        m_sliceBegan = now;
        m_due = now + std::min<Instant::duration>(m_remaining, m_slice);
    }

    Instant::duration m_remaining{};
    Duration m_slice{};
    Instant m_sliceBegan{};
    Instant m_due = Never;
};

} // namespace Steward::Private
