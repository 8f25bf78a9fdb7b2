#pragma once

#include <Steward/global.h>

namespace Steward {

/// When and how soon a failed service runs again. By default it does not.
struct RestartPolicy
{
    static constexpr int Unlimited = -1; ///< For `maxRestarts`: retry for ever.

    int maxRestarts = 0; ///< Consecutive restarts allowed, so one run more than this.
    Duration initialBackoff{1'000}; ///< The first wait, which may be 0. Each one doubles.
    Duration maxBackoff{30'000}; ///< The wait stays here once it is reached.
    Duration resetInterval{30'000}; ///< A run that is well this long resets count and wait.
    double jitter = 0; ///< Shortens each wait by up to this fraction, from 0 to 1.
    int healthFailureThreshold = 0; ///< Unhealthy statuses in a row that fail a run; 0 for never.

    /// Compares every field.
    bool operator==(const RestartPolicy &) const = default;
};

/// Prints every field.
STEWARD_CORE_EXPORT QDebug operator<<(QDebug debug, const RestartPolicy &policy);

} // namespace Steward
