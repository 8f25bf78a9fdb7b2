#include "machine/checkmachine.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

CheckMachine::CheckMachine(Group &group, CheckId id, const CheckSpec &spec)
    : m_group(group),
      m_id(id),
      m_spec(spec),
      m_probe(spec.interval, spec.timeout, false)
{
}

void CheckMachine::begin()
{
    apply(m_probe.begin(m_group));
}

void CheckMachine::tick()
{
    m_stale = m_freshness.expire(m_group.now.real) || m_stale;
    apply(m_probe.tick(m_group));
}

void CheckMachine::refresh()
{
    apply(m_probe.refresh(m_group));
}

void CheckMachine::answered(const CheckResult &result)
{
    apply(m_probe.answer(m_group, result));
}

void CheckMachine::drain()
{
    m_probe.halt();
    if (m_probe.isInFlight())
        m_group.add(Do::CancelCheck{m_id});
    if (!m_probe.result())
        return;

    // Results come at least this often, so any greater age is time in which the process was paused.
    const Instant oneRound = after(after(m_answeredAt, m_spec.interval), m_spec.timeout);
    const Instant staleAt = after(after(oneRound, m_spec.interval), m_spec.interval);
    const Instant now = std::min(m_group.now.real, oneRound);
    m_freshness.start(m_group.now.real, std::chrono::ceil<Duration>(staleAt - now));
}

void CheckMachine::finish()
{
    m_finished = true;
    m_freshness.stop();
    if (!m_probe.isInFlight())
        return;
    m_group.unfinished.append({m_spec.name, true, abandonment()});
    m_group.tell(Tell::Trouble{0, m_spec.name, abandonment()});
}

HealthViews CheckMachine::health() const
{
    const std::optional<CheckResult> &result = m_probe.result();
    if (m_finished && m_probe.isInFlight())
        return HealthViews::all({Health::Unhealthy, u"abandoned"_s});
    if (m_stale)
        return HealthViews::all({Health::Unhealthy, u"the latest result is stale"_s});
    if (!result) {
        HealthViews views = HealthViews::notYet(u"not checked yet"_s);
        views.pending = true;
        return views;
    }
    if (m_finished && result->health == Health::Ok)
        return HealthViews::all({Health::Degraded, u"no longer checked"_s});
    return HealthViews::all(*result);
}

Deadlines CheckMachine::deadlines() const
{
    Deadlines deadlines = m_probe.deadlines();
    deadlines.include({.real = m_freshness.due()});
    return deadlines;
}

void CheckMachine::apply(Probe::Step step)
{
    if (step.hasResult)
        m_answeredAt = m_group.now.real;
    if (step.timedOut)
        m_group.add(Do::CancelCheck{m_id});
    if (step.poll)
        m_group.add(Do::RunCheck{m_id});
}

} // namespace Steward::Private
