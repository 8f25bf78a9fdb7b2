#pragma once

#include "machine/time.h"

namespace Steward::Private {

// How long ago a run was launched or last reported progress, less the time that it has spent in
// waitFor().
class StartTimer
{
public:
    explicit StartTimer(const Now &now) : m_origin{now.awake, now.schedule} { }

    void restart(const Now &now) { m_origin = m_waitBegan = {now.awake, now.schedule}; }

    void beginWait(const Now &now)
    {
        if (m_waits++ == 0)
            m_waitBegan = {now.awake, now.schedule};
    }

    void endWait(const Now &now)
    {
        if (--m_waits > 0)
            return;
        m_origin.real += now.awake - m_waitBegan.real;
        m_origin.schedule += now.schedule - m_waitBegan.schedule;
    }

    // When that much time will have passed on each clock, unless the run waits again.
    Deadlines reaches(Duration length) const
    {
        if (m_waits > 0)
            return {};
        return {after(m_origin.real, length), after(m_origin.schedule, length)};
    }

private:
    Deadlines m_origin;
    Deadlines m_waitBegan;
    int m_waits = 0;
};

} // namespace Steward::Private
