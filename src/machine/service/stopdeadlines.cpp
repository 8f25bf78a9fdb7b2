#include "machine/service/stopdeadlines.h"

namespace Steward::Private {

namespace {

constexpr std::chrono::seconds LongestWaitForWork{90};

// In a shutdown, only a stopTimeout that was set is a limit.
Instant endOfOwnTimeout(Instant from, const ServiceSpec &spec)
{
    return after(from, spec.stopTimeout.value_or(Duration::max()));
}

} // namespace

Instant StopDeadlines::beginTimeout(const Group &group, const ServiceSpec &spec)
{
    m_timedFrom = group.now.awake;
    return m_timesOutAt = after(group.now.awake, spec.timeToStop());
}

Instant StopDeadlines::putOffTimeout(const ServiceSpec &spec)
{
    return m_timesOutAt = after(m_timedFrom, LongestWaitForWork + spec.timeToStop());
}

void StopDeadlines::takeTurn(const Group &group, const ServiceSpec &spec, Instant stopBy,
                             Instant overtakeAt)
{
    m_overrunsAt = endOfOwnTimeout(group.now.awake, spec);
    m_overtakeAt = std::min(overtakeAt, m_overrunsAt);
    m_turnEndsAt = std::min(stopBy, m_overrunsAt);
}

void StopDeadlines::jumpQueue(const Group &group, const ServiceSpec &spec)
{
    if (!m_turnEndsAt)
        m_turnEndsAt = std::min(after(group.now.awake, spec.timeToStop()), group.abandonAt);
}

void StopDeadlines::writeOff()
{
    dropTimeout();
    m_isWrittenOff = true;
}

Instant StopDeadlines::forStop(const Group &group, const ServiceSpec &spec) const
{
    const Instant now = group.now.awake;
    const Instant given = m_turnEndsAt ? std::min(*m_turnEndsAt, group.abandonAt) : m_timesOutAt;
    if (given > now && given != Never)
        return given;
    // A start that came back late still deserves time for its stop.
    return group.isShuttingDown() ? std::min(group.abandonAt, endOfOwnTimeout(now, spec))
                                  : after(now, spec.timeToStop());
}

Instant StopDeadlines::endBy(const Group &group) const
{
    return m_isWrittenOff ? group.now.awake
                          : std::min({m_timesOutAt, m_turnEndsAt.value_or(Never), group.abandonAt});
}

Instant StopDeadlines::finalDeadline(const Group &group) const
{
    return m_isWrittenOff ? group.now.awake
                          : std::min({m_timesOutAt, m_overrunsAt, group.abandonAt});
}

// Where one limit bounds both, the work may use four fifths of the time in which it could have run.
// In a shutdown that time began at the trigger, so a late turn is not spent on an old backlog.
Instant StopDeadlines::lastMomentForWork(const Group &group, const ServiceSpec &spec,
                                         Instant since) const
{
    const Instant latest = group.isShuttingDown() ? Never : after(m_timedFrom, LongestWaitForWork);
    const Instant end = endBy(group);
    if (end == Never || (!group.isShuttingDown() && !spec.stopTimeout))
        return latest;

    const Instant stopBegan = group.isShuttingDown() ? group.stoppingSince : m_timedFrom;
    const Instant from = std::min(std::max(since, stopBegan), end);
    return std::min(latest, end - (std::min(end, endOfOwnTimeout(from, spec)) - from) / 5);
}

} // namespace Steward::Private
