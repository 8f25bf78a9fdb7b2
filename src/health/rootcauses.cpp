#include "health/rootcauses.h"

#include "health/condition.h"

namespace Steward {

// A service comes after its dependencies, so its root cause has been seen before it.
RootCauses::RootCauses(const QList<ServiceInfo> &services)
{
    for (const ServiceInfo &info : services) {
        const Private::Condition condition = Private::conditionOf(info);
        if (Private::waitsForAnother(condition))
            m_causes.insert(info.name, info.blockedBy);
        if (Private::isInactive(condition) && (info.switchedOff || m_off.contains(info.blockedBy)))
            m_off.insert(info.name);
    }
}

HealthReport RootCauses::withoutOff(HealthReport report) const
{
    if (m_off.isEmpty())
        return report;
    report.entries.removeIf(
        [this](const HealthEntry &entry) { return m_off.contains(entry.name); });
    report.healthy =
        std::ranges::count(report.entries, Health::Unhealthy, &HealthEntry::health) == 0;
    return report;
}

HealthReport RootCauses::withoutDependants(HealthReport report) const
{
    if (m_causes.isEmpty())
        return report;
    report.entries.removeIf([this](const HealthEntry &entry) {
        return isDependant(entry.name) && !m_off.contains(causeOf(entry.name));
    });
    return report;
}

QStringList RootCauses::neededButOff(const HealthReport &readiness) const
{
    QStringList names;
    for (const HealthEntry &entry : readiness.entries) {
        if (entry.health == Health::Unhealthy && m_off.contains(entry.name))
            names.append(m_causes.value(entry.name, entry.name));
    }
    names.removeDuplicates();
    return names;
}

} // namespace Steward
