#pragma once

#include <Steward/healthreport.h>
#include <Steward/serviceinfo.h>

#include <QSet>

namespace Steward {

// Tells the services that are at fault from those that are switched off, or only wait for another.
class RootCauses
{
public:
    RootCauses() = default;
    explicit RootCauses(const QList<ServiceInfo> &services);

    // Leaves out the services that are switched off, and those that merely wait for such a one.
    // Off is no fault, so the report is healthy if only they failed it.
    HealthReport withoutOff(HealthReport report) const;
    // Leaves out the services whose trouble is another's.
    HealthReport withoutDependants(HealthReport report) const;

private:
    QSet<QString> m_off; // with those that wait for them
    QSet<QString> m_dependants;
};

} // namespace Steward
