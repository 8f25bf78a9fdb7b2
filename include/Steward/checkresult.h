#pragma once

#include <Steward/enums.h>
#include <Steward/error.h>

namespace Steward {

/// The answer of a probe or a health check.
struct STEWARD_CORE_EXPORT CheckResult
{
    Q_GADGET
    Q_PROPERTY(Steward::Health health MEMBER health)
    Q_PROPERTY(QString message MEMBER message)

public:
    /// Ok.
    CheckResult() = default;
    /// Ok for success; otherwise Unhealthy, with the error's message.
    CheckResult(const Error &error);
    /// The given health, and why.
    CheckResult(Health health, const QString &message = {});

    Health health = Health::Ok; ///< The verdict.
    QString message; ///< Why, for people to read.

    /// Compares every field.
    bool operator==(const CheckResult &) const = default;
};

/// Prints the health and the quoted message.
STEWARD_CORE_EXPORT QDebug operator<<(QDebug debug, const CheckResult &result);

} // namespace Steward
