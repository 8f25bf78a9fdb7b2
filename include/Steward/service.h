#pragma once

#include <Steward/checkresult.h>
#include <Steward/context.h>
#include <Steward/restartpolicy.h>

#include <QtCore/QDeadlineTimer>
#include <QtCore/QStringList>

#include <functional>
#include <optional>

QT_FORWARD_DECLARE_CLASS(QThread)

namespace Steward {

struct ServiceKind;

/// The description of a service. It needs a name and at least one callback.
///
/// Each attempt at the service, from `start` to its cleanup, is called a run. Every service has
/// runs, whether or not it has a `run` callback.
///
/// Callbacks are called on the service's thread, and Steward catches their exceptions. A `run`
/// callback keeps that thread busy, so if you set one, `stop` and the probes are called on helper
/// threads and must be thread-safe.
struct Service
{
    /// Unique among a controller's services and checks. It also names the thread.
    QString name{};
    /// The services that this one needs. Add them before it.
    ///
    /// It is Waiting until each of them is ready or Completed. When one of them has to end, this
    /// one is stopped first, and starts afresh when that one is back. That needs no restart policy.
    QStringList dependsOn{};
    /// If false, the service is Off until `startService()`.
    bool autoStart = true;

    /// Sets up and returns. After success the service lives on in its thread's event loop.
    std::function<Error(Context)> start{};
    /// For a service that blocks: called after `start`, and returns when its work is done or the
    /// run is cancelled. If it returns success without having been cancelled, the service is
    /// Completed. Cancelling also requests the thread's interruption.
    std::function<Error(Context)> run{};
    /// Called once for each run whose `start` succeeded. It should return by the given deadline.
    std::function<Error(QDeadlineTimer)> stop{};

    /// How the service is doing. This is the probe that `healthFailureThreshold` counts.
    std::function<CheckResult()> status{};
    /// Whether the service is working, or may still recover. If unset, `status` is used.
    std::function<CheckResult()> liveness{};
    /// Whether the service can take work. If unset, `status` is used.
    std::function<CheckResult()> readiness{};

    /// Returns true for an error that is a normal way to end. The service is then Stopped, and is
    /// not restarted. Called on the thread that reports the error.
    std::function<bool(const Error &)> isExpectedError{};

    RestartPolicy restartPolicy{}; ///< By default nothing restarts.
    Importance importance = Importance::Required; ///< What its failure means for the controller.
    /// Makes the service a job: the controller stops when it has Completed, or has failed for good.
    /// See ControllerOptions::completion for several jobs.
    bool runToCompletion = false;
    Duration probeInterval{10'000}; ///< The time between polls.
    Duration probeTimeout{5'000}; ///< A probe that takes longer is Unhealthy.
    /// A run that has not started within this time fails. This is also a grace period: Unhealthy
    /// results do not count toward `healthFailureThreshold` until it has passed or the run has been
    /// ready, whichever comes first.
    std::optional<Duration> startTimeout{};
    /// The time limit for each stop. If unset, the limit is 5 s, or in a shutdown the end of the
    /// service's turn.
    std::optional<Duration> stopTimeout{};

    /// A running thread to borrow, such as the GUI's. By default the service gets its own. The run
    /// fails if the borrowed thread is not running, or ends. Refused with a `run` callback.
    QThread *thread = nullptr;

    /// \name For writers of new kinds of service
    /// An ordinary service leaves these unset. See ServiceKind.
    /// @{

    /// If not empty, the service has one run at most. Whatever could need another is refused, with
    /// this text as the reason: restarting it, switching it off, `maxRestarts` and `dependsOn`.
    QString noRestartReason{};
    /// If set, adding the service is refused with this error. It lets a function that returns a
    /// Service report bad arguments.
    Error defect{};
    /// Set by serviceOfKind(). `start` is called before the kind's `start`, and `stop` after the
    /// kind's `stop`.
    std::shared_ptr<const ServiceKind> kind{};

    /// @}
};

} // namespace Steward
