#pragma once

#include <Steward/healthreport.h>
#include <Steward/serviceinfo.h>

#include <QHash>
#include <QSet>

namespace Steward {

// Tells the services that are at fault from those that are switched off, or only wait for another.
class STEWARD_CORE_EXPORT RootCauses
{
public:
    RootCauses() = default;
    explicit RootCauses(const QList<ServiceInfo> &services);

    bool isDependant(const QString &service) const { return m_causes.contains(service); }
    // Empty if the dependant waits for a service that is merely not ready.
    QString causeOf(const QString &dependant) const { return m_causes.value(dependant); }

    // Leaves out the services that are switched off, and those that merely wait for such a one.
    // Off is no fault, so the report is healthy if only they failed it.
    HealthReport withoutOff(HealthReport report) const;
    // Leaves out the services whose trouble is another's fault.
    HealthReport withoutDependants(HealthReport report) const;
    // The services that are switched off, although the application is not ready without them.
    QStringList neededButOff(const HealthReport &readiness) const;

private:
    QSet<QString> m_off; // with those that wait for them
    QHash<QString, QString> m_causes; // by dependant
};

} // namespace Steward
