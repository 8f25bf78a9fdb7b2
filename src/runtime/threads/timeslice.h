#pragma once

#include "runtime/threads/realtime.h"

namespace Steward::Private {

// How long one event may go on working off a backlog. It is short, so that the event loop keeps
// turning. But after the loop was long busy with other things, the backlog gets as much again, or
// it would never catch up behind slow frames.
class TimeSlice
{
public:
    // When a backlog last gave way. It belongs to the backlog's thread.
    class Pause
    {
        friend class TimeSlice;
        Instant m_since = Never;
        Instant::duration m_inSlices{};
    };

    explicit TimeSlice(Pause &pause) : m_pause(pause)
    {
        const Instant since = std::exchange(pause.m_since, Never);
        // Other backlogs' slices do not count, or each would lengthen the next.
        const auto away = since == Never ? Instant::duration()
                                         : m_began - since - (s_inSlices - pause.m_inSlices);
        m_end = m_began + std::clamp<Instant::duration>(away - UsualFrame, Shortest, Longest);
    }

    ~TimeSlice()
    {
        const Instant now = realNow();
        s_inSlices = m_inSlicesBefore + (now - m_began);
        m_pause.m_inSlices = s_inSlices;
        m_pause.m_since = m_hasGivenWay ? now : Never;
    }

    Q_DISABLE_COPY_MOVE(TimeSlice)

    Instant end() const { return m_end; }
    // Some of the backlog is left for the next slice.
    void giveWay() { m_hasGivenWay = true; }

private:
    static constexpr Duration Shortest{2};
    static constexpr Duration Longest{1'000};
    static constexpr Duration UsualFrame{50};
    static inline thread_local Instant::duration s_inSlices{};

    Pause &m_pause;
    const Instant m_began = realNow();
    const Instant::duration m_inSlicesBefore = s_inSlices;
    Instant m_end;
    bool m_hasGivenWay = false;
};

} // namespace Steward::Private
