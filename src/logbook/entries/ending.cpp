#include "logbook/entries/ending.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

QString faultOf(const HealthReport &liveness)
{
    constexpr qsizetype MostNamed = 3;
    QStringList faults;
    qsizetype count = 0;
    for (const HealthEntry &entry : liveness.entries) {
        if (entry.health == Health::Unhealthy && ++count <= MostNamed)
            faults.append(entry.message.isEmpty() ? entry.name
                                                  : u"%1: %2"_s.arg(entry.name, entry.message));
    }
    if (count > MostNamed)
        faults.append(u"and %1 more"_s.arg(count - MostNamed));
    return faults.join(u"; ");
}

} // namespace

void Ending::noteLiveness(const HealthReport &liveness)
{
    if (!m_stoppingSince)
        m_livenessFault = liveness.healthy ? QString() : faultOf(liveness);
}

void Ending::noteStopping(SteadyTime time)
{
    if (!m_stoppingSince)
        m_stoppingSince = time;
}

void Ending::noteOutcome(const Outcome &outcome, const QDateTime &time)
{
    m_outcome = outcome;
    const std::shared_ptr<Draft> added = m_backlog.add(draftAt(time));
    if (added->isProvisional())
        m_provisional = added;
}

void Ending::noteSignOfLife(SteadyTime time)
{
    m_signOfLife = std::max(m_signOfLife, time);
    if (m_provisional && isTakenUp()) {
        const std::shared_ptr<Draft> provisional = std::exchange(m_provisional, {});
        m_backlog.replace(provisional, draftAt(provisional->entry.time));
    }
}

// A quit comes from the application's own thread.
bool Ending::isTakenUp() const
{
    return m_outcome.cause == Outcome::Cause::Quit || m_signOfLife >= m_stoppingSince;
}

Draft Ending::draftAt(const QDateTime &time) const
{
    if (m_outcome.error) // a failure already, with its reason
        return Draft::of(m_outcome, time);

    QStringList reasons;
    if (!isTakenUp())
        reasons.append(u"the controller's thread did not respond"_s);
    if (!m_livenessFault.isEmpty())
        reasons.append(u"liveness was failing (%1)"_s.arg(m_livenessFault));
    Outcome judged = m_outcome;
    if (!reasons.isEmpty())
        judged.error = {Error::Kind::Unhealthy, reasons.join(u", and ")};
    Draft draft = Draft::of(judged, time);
    if (!isTakenUp())
        draft.outcome.insert(Draft::ProvisionalKey, true);
    return draft;
}

} // namespace Steward::Private
