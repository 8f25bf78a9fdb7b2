#pragma once

#include <Steward/checkresult.h>
#include <Steward/context.h>
#include <Steward/restartpolicy.h>

#include <QtCore/QDeadlineTimer>

#include <functional>
#include <optional>

QT_FORWARD_DECLARE_CLASS(QThread)

namespace Steward {

struct ServiceKind;

/// The description of a service. It needs a name and at least one callback.
///
/// Callbacks run on the service's thread, inside a `catch`. With `run`, which keeps that thread
/// busy, `stop` and the probes run on helper threads and must be thread-safe.
struct Service
{
    /// Unique among a controller's services and checks. It also names the thread.
    QString name{};

    /// Sets up and returns. After success the service lives on in its thread's event loop.
    std::function<Error(Context)> start{};
    /// Follows `start` and blocks for the service's life. Success, uncancelled, means Completed.
    std::function<Error(Context)> run{};
    /// Called once for each run whose `start` succeeded, with the moment to be done by.
    std::function<Error(QDeadlineTimer)> stop{};

    /// How the service is doing. This is the probe that `healthFailureThreshold` counts.
    std::function<CheckResult()> status{};
    /// Whether the process is worth keeping. Falls back to `status`.
    std::function<CheckResult()> liveness{};
    /// Whether the service can take work. Falls back to `status`.
    std::function<CheckResult()> readiness{};

    /// Accepts the errors that are an ordinary end. Called on the thread that reports the error.
    std::function<bool(const Error &)> isExpectedError{};

    RestartPolicy restartPolicy{}; ///< By default nothing restarts.
    Importance importance = Importance::Required; ///< What its failure means for the controller.
    bool runToCompletion = false; ///< The controller stops when `run`, or the program, is done.
    Duration probeInterval{10'000}; ///< The time between polls.
    Duration probeTimeout{5'000}; ///< A probe that takes longer is Unhealthy.
    /// Fails a run that has not started by then. Until then, or until the run is first ready,
    /// nothing counts toward `healthFailureThreshold`.
    std::optional<Duration> startTimeout{};
    /// Bounds every stop. If unset, a stop has 5 s, or in a shutdown the time of its turn.
    std::optional<Duration> stopTimeout{};

    /// A running thread to borrow, such as the GUI's, in place of one of its own. Not with `run`.
    /// The run fails if that thread is not running, or ends.
    QThread *thread = nullptr;

    /// \name For writers of new kinds of service
    /// An ordinary service leaves these unset. See ServiceKind.
    /// @{

    /// If not empty, `restartService()` refuses this service, and gives this text as the reason.
    QString noRestartReason{};
    /// Set by a function that makes a Service from bad input. Adding it is refused with this error.
    Error defect{};
    /// Set by serviceOfKind(). `start` then runs before the kind's own, and `stop` after it.
    std::shared_ptr<const ServiceKind> kind{};

    /// @}
};

} // namespace Steward
