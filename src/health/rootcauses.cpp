#include "health/rootcauses.h"

#include "health/condition.h"

namespace Steward {

namespace {

void leaveOut(HealthReport &report, const QSet<QString> &names)
{
    if (!names.isEmpty())
        report.entries.removeIf(
            [&](const HealthEntry &entry) { return names.contains(entry.name); });
}

} // namespace

// A service comes after its dependencies, so its root cause has been seen before it.
RootCauses::RootCauses(const QList<ServiceInfo> &services)
{
    for (const ServiceInfo &info : services) {
        const Private::Condition condition = Private::conditionOf(info);
        if (info.switchedOff || m_off.contains(info.blockedBy)) {
            if (Private::isInactive(condition))
                m_off.insert(info.name);
        } else if (Private::waitsForAnother(condition)) {
            m_dependants.insert(info.name);
        }
    }
}

HealthReport RootCauses::withoutOff(HealthReport report) const
{
    if (m_off.isEmpty())
        return report;
    leaveOut(report, m_off);
    report.healthy =
        std::ranges::count(report.entries, Health::Unhealthy, &HealthEntry::health) == 0;
    return report;
}

HealthReport RootCauses::withoutDependants(HealthReport report) const
{
    leaveOut(report, m_dependants);
    return report;
}

} // namespace Steward
