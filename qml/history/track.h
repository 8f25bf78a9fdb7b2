#pragma once

#include "history/timeline.h"

#include <Steward/LogbookEntry>

#include <optional>

namespace Steward::Qml {

// The time that the history page shows, in milliseconds since 1970.
struct Period
{
    qint64 from = 0;
    qint64 to = 0;
};

// A hang that was traced. The run went on, so it is not counted as a failure.
inline bool isHang(const LogbookEntry &entry)
{
    return entry.kind == LogbookEntry::Kind::ServiceFailed && entry.state == ServiceState::Running;
}

// Follows one service or check through its entries, and sums up the part within a period.
class Track
{
public:
    explicit Track(Period period) : m_period(period) { }

    void change(const LogbookEntry &entry);
    void fail(const LogbookEntry &entry);
    // It is at this level from `time` on. Without a level, nothing is known from then on.
    void enter(std::optional<Timeline::Level> level, qint64 time);
    // Draws the first and the last of the entry's events, however brief they were.
    void mark(Timeline::Level level, const LogbookEntry &entry);
    // Draws the other's burden over this track.
    void bear(const Track &other) { m_timeline.add(other.m_burden); }

    bool isKnown() const { return m_level.has_value(); }
    bool isCheck() const { return m_isCheck; }
    const Timeline &timeline() const { return m_timeline; }
    qint64 failures() const { return m_failures; }
    qint64 hangs() const { return m_hangs; }
    // From 0 to 1. There is none if it was off or unknown throughout.
    std::optional<double> availability() const;

private:
    void addFold(const LogbookEntry &entry, Timeline::Level levelAtEnd);
    // Returns how much of that time is within the period.
    double draw(Timeline::Level level, qint64 from, qint64 to);

    Period m_period;
    Timeline m_timeline;
    Timeline m_burden; // what its trouble meant for the application
    std::optional<Timeline::Level> m_level;
    qint64 m_since = 0;
    double m_uptime = 0;
    double m_downtime = 0;
    qint64 m_failures = 0;
    qint64 m_hangs = 0;
    bool m_isCheck = false;
    bool m_isStopping = false;
    bool m_isMissed = false; // it is Off or Waiting, and the application is the worse for it
    bool m_wasLastSwitchedOff = false; // as opposed to down, when it last stopped working
};

} // namespace Steward::Qml
