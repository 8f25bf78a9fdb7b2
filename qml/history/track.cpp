#include "history/track.h"

#include "health/condition.h"

#include <algorithm>

namespace Steward::Qml {

namespace {

bool isWorking(Timeline::Level level)
{
    return level == Timeline::Level::Healthy || level == Timeline::Level::Degraded;
}

Timeline::Level levelAfter(const LogbookEntry &entry)
{
    using Level = Timeline::Level;
    using Private::Condition;
    if (entry.kind == LogbookEntry::Kind::ServiceRemoved || entry.state == ServiceState::Off)
        return Level::Off;
    switch (Private::conditionOf(entry)) {
    case Condition::Well:
        return Level::Healthy;
    case Condition::Degraded:
        return Level::Degraded;
    case Condition::Unhealthy:
        return Level::Down;
    case Condition::Starting:
    case Condition::SlowToStart:
        return Level::Starting;
    case Condition::Waiting:
        return Level::Waiting;
    default:
        return Level::Off;
    }
}

// How the application is drawn while one of its services is at this level.
std::optional<Timeline::Level> burdenOf(Timeline::Level level, bool isMissed)
{
    using Level = Timeline::Level;
    if (level == Level::Off || level == Level::Waiting)
        return isMissed ? std::optional(Level::Degraded) : std::nullopt;
    return level == Level::Healthy ? std::nullopt : std::optional(level);
}

} // namespace

void Track::change(const LogbookEntry &entry)
{
    const Timeline::Level level = levelAfter(entry);
    m_isCheck = entry.kind == LogbookEntry::Kind::CheckChanged;
    if (level == Timeline::Level::Down || level == Timeline::Level::Waiting)
        m_wasLastSwitchedOff = false;
    else if (level == Timeline::Level::Off && entry.state != ServiceState::Stopping)
        m_wasLastSwitchedOff = true;

    // Only what follows a stop tells whether the service was being switched off.
    if (m_isStopping && m_level == Timeline::Level::Off && level != Timeline::Level::Off)
        m_level = level == Timeline::Level::Waiting ? level : Timeline::Level::Starting;
    enter(level, entry.time.toMSecsSinceEpoch());
    m_isStopping = entry.state == ServiceState::Stopping;
    m_isMissed = entry.health != Health::Ok
                 && (entry.state == ServiceState::Off || entry.state == ServiceState::Waiting);
    if (entry.until > entry.time) {
        addFold(entry, level);
        m_since = entry.until.toMSecsSinceEpoch();
    }
}

// A folded entry says for how long the service worked, but neither when, nor what it did otherwise.
// It is taken to have gone on as it did last: being switched off, or going down.
void Track::addFold(const LogbookEntry &entry, Timeline::Level levelAtEnd)
{
    using Level = Timeline::Level;
    const qint64 from = entry.time.toMSecsSinceEpoch();
    const qint64 to = entry.until.toMSecsSinceEpoch();
    // The uptime and the dates come from two clocks, which may differ a little.
    const qint64 tolerance = std::min(2 + (to - from) / 2'000, (to - from) / 2);
    const bool workedThroughout = entry.uptime.count() >= to - from - tolerance;
    const double share =
        workedThroughout ? 1 : std::max(0.0, double(entry.uptime.count()) / double(to - from));

    Level level = Level::Unstable;
    if (share == 0 && levelAtEnd == Level::Waiting)
        level = Level::Waiting;
    else if (share == 0)
        level = m_wasLastSwitchedOff ? Level::Off : Level::Down;
    else if (workedThroughout || m_wasLastSwitchedOff)
        level = isWorking(levelAtEnd) ? levelAtEnd : Level::Healthy;

    const double length = draw(level, from, to);
    m_uptime += length * share;
    if (!m_wasLastSwitchedOff)
        m_downtime += length * (1 - share);
}

void Track::fail(const LogbookEntry &entry)
{
    (isHang(entry) ? m_hangs : m_failures) += entry.count;
    m_wasLastSwitchedOff = false;
    mark(Timeline::Level::Down, entry);
}

void Track::enter(std::optional<Timeline::Level> level, qint64 time)
{
    if (m_level && time > m_since) {
        const double length = draw(*m_level, m_since, time);
        if (*m_level != Timeline::Level::Off)
            (isWorking(*m_level) ? m_uptime : m_downtime) += length;
    }
    m_level = level;
    m_since = time;
}

void Track::mark(Timeline::Level level, const LogbookEntry &entry)
{
    for (const qint64 time : {entry.time.toMSecsSinceEpoch(), entry.until.toMSecsSinceEpoch()})
        draw(level, time, time + 1);
}

std::optional<double> Track::availability() const
{
    const double total = m_uptime + m_downtime;
    return total > 0 ? std::optional(m_uptime / total) : std::nullopt;
}

double Track::draw(Timeline::Level level, qint64 from, qint64 to)
{
    from = std::max(from, m_period.from);
    to = std::min(to, m_period.to);
    if (from >= to)
        return 0;
    const auto slotOf = [this](qint64 time) {
        return int((time - m_period.from) * Timeline::SlotCount / (m_period.to - m_period.from));
    };
    const Timeline::Stretch stretch{slotOf(from), slotOf(to - 1)};
    m_timeline.add(level, stretch);
    if (const std::optional<Timeline::Level> burden = burdenOf(level, m_isMissed))
        m_burden.add(*burden, stretch);
    return double(to - from);
}

} // namespace Steward::Qml
