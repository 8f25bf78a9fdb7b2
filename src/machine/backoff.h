#pragma once

#include <Steward/restartpolicy.h>

#include <algorithm>

namespace Steward::Private {

// The wait before the given consecutive restart, counted from 1. `chance` is from 0 to 1.
inline Duration backoff(const RestartPolicy &policy, int restart, double chance)
{
    Duration wait = policy.initialBackoff;
    for (int n = 1; n < restart && wait > Duration::zero() && wait < policy.maxBackoff; ++n)
        wait = wait > policy.maxBackoff / 2 ? policy.maxBackoff : wait * 2;

    const double cut = double(wait.count()) * policy.jitter * chance;
    return cut >= double(wait.count()) ? Duration::zero() : wait - Duration(Duration::rep(cut));
}

} // namespace Steward::Private
