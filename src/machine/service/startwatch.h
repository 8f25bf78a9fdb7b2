#pragma once

#include "machine/group.h"

namespace Steward::Private {

// Times a run's start: from its launch or its latest report of progress, less the time that it has
// spent in waitFor().
class StartWatch
{
public:
    // A start that takes this long is Degraded.
    static constexpr std::chrono::seconds Slow{30};
    static QString slowMessage()
    {
        return QStringLiteral("still starting after %1 s").arg(Slow.count());
    }

    explicit StartWatch(const Now &now) : m_origin{now.awake, now.schedule} { }

    void noteProgress(const Now &now)
    {
        m_origin = m_waitBegan = {now.awake, now.schedule};
        if (m_pace == Pace::Slow)
            m_pace = Pace::WasSlow;
    }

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

    bool isSlow() const { return m_pace == Pace::Slow; }
    // Returns whether it is the first time.
    bool markSlow() { return std::exchange(m_pace, Pace::Slow) == Pace::Usual; }

    // When that much time will have passed, unless the run waits again. The schedule counts only if
    // it is a manual clock, as the system's keeps running while the process is paused.
    Deadlines reaches(Duration length, const Group &group) const
    {
        if (m_waits > 0)
            return {};
        return {after(m_origin.real, length),
                group.spec.hasManualClock ? after(m_origin.schedule, length) : Never};
    }

private:
    enum class Pace : quint8 { Usual, Slow, WasSlow };

    Deadlines m_origin;
    Deadlines m_waitBegan;
    int m_waits = 0;
    Pace m_pace = Pace::Usual;
};

} // namespace Steward::Private
