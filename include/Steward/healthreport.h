#pragma once

#include <Steward/enums.h>

#include <QtCore/QJsonObject>
#include <QtCore/QList>
#include <QtCore/QString>

namespace Steward {

/// One service or check in a HealthReport.
struct STEWARD_CORE_EXPORT HealthEntry
{
    Q_GADGET
    Q_PROPERTY(QString name MEMBER name)
    Q_PROPERTY(Steward::Health health MEMBER health)
    Q_PROPERTY(QString message MEMBER message)
    Q_PROPERTY(bool pending MEMBER pending)
    Q_PROPERTY(QString blockedBy MEMBER blockedBy)

public:
    QString name{}; ///< The service or check.
    Health health = Health::Ok; ///< Its latest result.
    QString message{}; ///< Why, for people to read.
    /// True for a check that has not answered yet. Its `health` is then a placeholder: Unhealthy in
    /// the readiness report, and Ok in the other two.
    bool pending = false;
    QString blockedBy{}; ///< For a service: the root cause, as in ServiceInfo::blockedBy.

    /// Compares every field.
    bool operator==(const HealthEntry &) const = default;
};

/// The latest health of a controller's services and checks.
struct STEWARD_CORE_EXPORT HealthReport
{
    Q_GADGET
    Q_PROPERTY(bool healthy MEMBER healthy)
    Q_PROPERTY(QList<Steward::HealthEntry> entries MEMBER entries)

public:
    bool healthy = false; ///< No entry is Unhealthy and, for readiness, the controller is Running.
    QList<HealthEntry> entries{}; ///< Services and then checks, each in the order of adding.

    /// `{"overall_healthy": bool, "services": [{"name", "status", "error"}]}`, where `status` is
    /// `OK`, `DEGRADED` or `ERROR`, and an empty `error` is left out.
    QJsonObject toJson() const;

    /// Compares every field.
    bool operator==(const HealthReport &) const = default;
};

/// Prints the name, health and message, and whether it is pending.
STEWARD_CORE_EXPORT QDebug operator<<(QDebug debug, const HealthEntry &entry);
/// Prints the verdict and every entry.
STEWARD_CORE_EXPORT QDebug operator<<(QDebug debug, const HealthReport &report);

} // namespace Steward
