#pragma once

#include <Steward/checkresult.h>
#include <Steward/detail/stopwaiters.h>

#include <functional>
#include <stop_token>

namespace Steward {

/// A check on something that is not a service, such as disk space.
struct HealthCheck
{
    /// Which reports show it, besides `status()`.
    enum class Type { Readiness, Liveness, Both };

    /// Unique among a controller's services and checks.
    QString name{};
    /// Runs on a helper thread, one call at a time. The token fires at the timeout and at shutdown.
    std::function<CheckResult(std::stop_token)> check{};
    Type type = Type::Readiness; ///< Which reports show it.
    Duration interval{10'000}; ///< The time between calls.
    Duration timeout{5'000}; ///< A call that takes longer is Unhealthy.
};

} // namespace Steward
