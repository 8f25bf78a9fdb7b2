#pragma once

#include <Steward/checkresult.h>
#include <Steward/context.h>

namespace Steward {

/// How to start, stop and probe a QObject that is not a Worker. Give it to Handle::service().
///
/// Each function is optional, and is called on the service's thread, as the Worker's function of
/// the same name would be.
template <class T>
struct Hooks
{
    std::function<Error(T &, Context)> start{}; ///< As Worker::start().
    std::function<Error(T &, QDeadlineTimer)> stop{}; ///< As Worker::stop().
    std::function<CheckResult(T &)> status{}; ///< As Worker::status().
};

} // namespace Steward
