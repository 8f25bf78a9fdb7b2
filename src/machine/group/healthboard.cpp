#include "machine/group/healthboard.h"

namespace Steward::Private {

namespace {

std::array<const CheckResult *, 3> byKind(const HealthViews &views)
{
    return {&views.status, &views.liveness, &views.readiness};
}

} // namespace

void HealthBoard::addService(const QString &name)
{
    for (Sheet &sheet : m_sheets)
        sheet.entries.insert(m_serviceCount, {name});
    ++m_serviceCount;
}

void HealthBoard::addCheck(const CheckSpec &check)
{
    const std::array shown{true, check.type != HealthCheck::Type::Readiness,
                           check.type != HealthCheck::Type::Liveness};
    auto &rows = m_checkRows.emplace_back();
    for (std::size_t kind = 0; kind < m_sheets.size(); ++kind) {
        if (!shown[kind])
            continue;
        rows[kind] = m_sheets[kind].entries.size() - m_serviceCount;
        m_sheets[kind].entries.append({.name = check.name, .pending = true});
    }
}

bool HealthBoard::setService(ServiceId id, const HealthViews &views, const ServiceSpec &spec)
{
    bool changed = false;
    for (std::size_t kind = 0; kind < m_sheets.size(); ++kind) {
        const Importance importance =
            ProbeKind(kind) == ProbeKind::Liveness ? spec.weight() : spec.importance;
        const Health worst =
            importance == Importance::Optional ? Health::Degraded : Health::Unhealthy;
        changed |= m_sheets[kind].set(qsizetype(id) - 1, *byKind(views)[kind], worst, views);
    }
    return changed;
}

bool HealthBoard::setCheck(CheckId id, const HealthViews &views)
{
    bool changed = false;
    for (std::size_t kind = 0; kind < m_sheets.size(); ++kind) {
        if (const auto row = m_checkRows[id][kind]) {
            changed |= m_sheets[kind].set(m_serviceCount + *row, *byKind(views)[kind],
                                          Health::Unhealthy, views);
        }
    }
    return changed;
}

HealthReport HealthBoard::report(ProbeKind kind) const
{
    const Sheet &sheet = m_sheets[std::size_t(kind)];
    return {sheet.unhealthy == 0, sheet.entries};
}

QList<HealthEntry> HealthBoard::checks() const
{
    return m_sheets[std::size_t(ProbeKind::Status)].entries.sliced(m_serviceCount);
}

const HealthEntry &HealthBoard::check(CheckId id) const
{
    return m_sheets[std::size_t(ProbeKind::Status)].entries.at(m_serviceCount + qsizetype(id));
}

Health HealthBoard::worstStatus() const
{
    const Sheet &sheet = m_sheets[std::size_t(ProbeKind::Status)];
    if (sheet.unhealthy > 0)
        return Health::Unhealthy;
    return sheet.degraded > 0 ? Health::Degraded : Health::Ok;
}

bool HealthBoard::Sheet::set(qsizetype row, const CheckResult &result, Health worstShown,
                             const HealthViews &views)
{
    const Health health = std::min(result.health, worstShown);
    const Health before = entries.at(row).health;
    if (before == health && entries.at(row).message == result.message
        && entries.at(row).pending == views.pending
        && entries.at(row).blockedBy == views.blockedBy) {
        return false;
    }

    degraded += int(health == Health::Degraded) - int(before == Health::Degraded);
    unhealthy += int(health == Health::Unhealthy) - int(before == Health::Unhealthy);
    // Qt's test for sharing orders nothing, but counting a reference does: it puts the writes below
    // after the reads of a thread that has just let go of its report.
    entries.detach();
    QList<HealthEntry>(entries).swap(entries);
    entries[row].health = health;
    entries[row].message = result.message;
    entries[row].pending = views.pending;
    entries[row].blockedBy = views.blockedBy;
    return true;
}

} // namespace Steward::Private
