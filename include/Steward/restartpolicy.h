#pragma once

#include <Steward/global.h>

namespace Steward {

/// Whether and how soon a failed service is restarted. By default it is not.
struct RestartPolicy
{
    static constexpr int Unlimited = -1; ///< For `maxRestarts`: retry for ever.

    int maxRestarts = 0; ///< How many restarts in a row are allowed. N allows N + 1 runs.
    Duration initialBackoff{1'000}; ///< The first wait, which may be 0. Each later wait doubles.
    Duration maxBackoff{30'000}; ///< The longest wait.
    /// If a run stays Running this long with no Unhealthy status, the restart count and the wait go
    /// back to their initial values.
    Duration resetInterval{30'000};
    double jitter = 0; ///< Shortens each wait by up to this fraction, from 0 to 1.
    int healthFailureThreshold = 0; ///< Unhealthy statuses in a row that fail a run; 0 for never.

    /// A service whose runs start cleanly and then fail this many times within an hour is Degraded,
    /// until that no longer holds or it is restarted by hand. 0 for never.
    int flappingThreshold = 5;

    /// Compares every field.
    bool operator==(const RestartPolicy &) const = default;
};

/// Prints every field.
STEWARD_CORE_EXPORT QDebug operator<<(QDebug debug, const RestartPolicy &policy);

} // namespace Steward
