#include "machine/group/checkmachine.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

CheckMachine::CheckMachine(Group &group, CheckId id, const CheckSpec &spec)
    : m_group(group),
      m_id(id),
      m_spec(spec),
      m_probe(spec.interval, spec.timeout, {.costsNothing = spec.asksThread})
{
}

void CheckMachine::begin()
{
    apply(m_probe.begin(m_group));
}

void CheckMachine::tick()
{
    const bool wasHung = m_probe.hasTimedOut();
    apply(m_probe.tick(m_group));
    if (m_probe.hasTimedOut() && !wasHung)
        m_group.tell(Tell::CheckHung{m_id});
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
}

void CheckMachine::finish()
{
    m_finished = true;
    if (!m_probe.isInFlight())
        return;
    m_group.unfinished.append({m_spec.name, true, abandonment()});
    m_group.tell(Tell::Trouble{0, m_spec.name, abandonment()});
}

HealthViews CheckMachine::health() const
{
    const std::optional<CheckResult> result = m_probe.result();
    if (m_finished && m_probe.isInFlight())
        return HealthViews::all({Health::Unhealthy, u"abandoned"_s});
    if (!result) {
        HealthViews views = HealthViews::notYet(u"not checked yet"_s);
        views.pending = true;
        return views;
    }
    if (m_finished && result->health == Health::Ok)
        return HealthViews::all({Health::Degraded, u"no longer checked"_s});
    return HealthViews::all(*result);
}

void CheckMachine::apply(Probe::Step step)
{
    if (step.timedOut)
        m_group.add(Do::CancelCheck{m_id});
    if (step.poll)
        m_group.add(Do::RunCheck{m_id});
}

} // namespace Steward::Private
