#pragma once

#include <Steward/clock.h>
#include <Steward/healthcheck.h>
#include <Steward/healthreport.h>
#include <Steward/outcome.h>
#include <Steward/service.h>
#include <Steward/serviceevent.h>
#include <Steward/serviceinfo.h>

#include <QtCore/QFuture>
#include <QtCore/QObject>

namespace Steward {

class ControllerPrivate;

/// How a Controller stops. Fixed at construction, and checked by Controller::start().
struct ControllerOptions
{
    /// How many `runToCompletion` services must complete.
    enum class Completion { First, All };

    Duration shutdownTimeout{5'000}; ///< The budget for the whole shutdown, from its trigger.
    bool handleSignals = false; ///< Take SIGINT, SIGTERM and SIGHUP from `start()` until Stopped.
    bool stopOnGiveUp = false; ///< Stop when a Required service fails for good.
    bool stopOnQuit = true; ///< Stop and wait at `QCoreApplication::aboutToQuit`.
    Completion completion = Completion::First; ///< When `runToCompletion` work is done.
    std::stop_token parentToken{}; ///< Stop when this fires.
    std::shared_ptr<Clock> clock{}; ///< For tests. Null means the system's.
};

/// Runs a fixed set of services, restarts them, polls their health and stops them in bounded time.
///
/// A controller is used once. Every function but the destructor is safe on any thread, in any slot
/// and in any callback. Signals arrive in order on the controller's own thread; the getters may be
/// ahead of them.
class STEWARD_CORE_EXPORT Controller : public QObject
{
    Q_OBJECT
    /// Where the controller is in its life.
    Q_PROPERTY(State state READ state NOTIFY stateChanged)
    /// Whether the application can take work.
    Q_PROPERTY(bool ready READ isReady NOTIFY healthChanged)
    /// Whether the process is worth keeping.
    Q_PROPERTY(bool live READ isLive NOTIFY healthChanged)
    /// The worst entry of `status`.
    Q_PROPERTY(Steward::Health health READ health NOTIFY healthChanged)
    /// The entries of `status` that are checks.
    Q_PROPERTY(QList<Steward::HealthEntry> checks READ checks NOTIFY healthChanged)
    /// The latest status of every service and check.
    Q_PROPERTY(Steward::HealthReport status READ status NOTIFY healthChanged)
    /// The report behind `live`.
    Q_PROPERTY(Steward::HealthReport liveness READ liveness NOTIFY healthChanged)
    /// The report behind `ready`.
    Q_PROPERTY(Steward::HealthReport readiness READ readiness NOTIFY healthChanged)

public:
    /// The controller's life, which only moves forward.
    enum class State {
        NeverStarted,
        Running,
        UnableToStart, ///< A Required service never started and never will; the rest carry on.
        Stopping,
        Stopped,
    };
    Q_ENUM(State)

    /// Starts no thread and touches nothing global.
    explicit Controller(QObject *parent = nullptr);
    /// Starts no thread and touches nothing global.
    explicit Controller(const ControllerOptions &options, QObject *parent = nullptr);
    /// Stops and waits within the budget. It emits nothing, and delivers none of the application's
    /// events. Call it on the controller's thread; a slot may do so.
    ~Controller() override;

    /// Adds a service. They start together, and stop in the reverse order of adding.
    /// Gives InvalidConfiguration for a bad description, and InvalidState after start().
    Error addService(Service service);
    /// Adds a check. Gives InvalidConfiguration for a bad one, and InvalidState after start().
    Error addHealthCheck(HealthCheck check);

    /// Starts every service and returns without waiting for them.
    ///
    /// Gives InvalidState the second time, without an application object, or if another controller
    /// handles the OS signals; InvalidConfiguration for bad options; and Unavailable if the system
    /// has no thread to spare. Each refusal is logged and changes nothing.
    Error start();

    /// Begins the shutdown and returns at once. Does nothing before start() or a second time.
    void stop();
    /// As stop(), and sets Outcome::error if this is the first trigger.
    void stopWithError(const Steward::Error &why);

    /// Restarts a service now and resets its count. If its run is stuck, the restart follows when
    /// that run returns. Gives InvalidConfiguration for an unknown name.
    /// Gives InvalidState before start(), in shutdown, and for a service that made the controller
    /// UnableToStart.
    Error restartService(const QString &name);

    /// Waits until Stopped, or returns false at \a deadline. It does not begin the shutdown.
    ///
    /// Meanwhile it processes the calling thread's events, except user input, so services can call
    /// into that thread. True means that the results and signals that services queued to it were
    /// delivered, and on the controller's thread the controller's own signals too.
    /// Returns false at once before start(), and inside one of this controller's services.
    bool waitForStopped(QDeadlineTimer deadline = QDeadlineTimer(QDeadlineTimer::Forever));

    /// A new future that finishes at Stopped, with no need of an event loop.
    /// It is cancelled if the controller is destroyed without having been started.
    QFuture<Outcome> done() const;

    /// Fires when shutdown begins, with no need of an event loop, and even in the destructor. Its
    /// callbacks run on a helper thread. It may be kept past the controller.
    std::stop_token drainToken() const;

    /// The current state.
    State state() const;
    /// Why it stopped and what was left undone; empty until Stopped.
    std::optional<Outcome> outcome() const;
    /// One service; empty for an unknown name.
    std::optional<ServiceInfo> serviceInfo(const QString &name) const;
    /// Every service, in the order of adding.
    QList<ServiceInfo> services() const;

    /// The latest status of every service and check. Like the other reports, it calls no probe.
    HealthReport status() const;
    /// Whether the process is worth keeping. "Not yet" counts as Ok.
    HealthReport liveness() const;
    /// Whether the application can take work. False outside Running, and until all have answered.
    HealthReport readiness() const;
    /// Whether readiness() is healthy.
    bool isReady() const;
    /// Whether liveness() is healthy.
    bool isLive() const;
    /// The worst entry of status().
    Health health() const;
    /// The entries of status() that are checks.
    QList<HealthEntry> checks() const;
    /// Polls everything now. The future finishes, with no need of an event loop, once those polls
    /// have answered or timed out. With nothing to poll, it finishes promptly.
    QFuture<void> refreshHealth();

Q_SIGNALS:
    /// The controller moved to \a state. Never dropped.
    void stateChanged(Steward::Controller::State state, QPrivateSignal);
    /// A service was added.
    void serviceAdded(const Steward::ServiceInfo &info, QPrivateSignal);
    /// A service changed. Far behind a slow receiver, a newer one replaces the last that waits.
    void serviceChanged(const Steward::ServiceInfo &info, QPrivateSignal);
    /// A service failed. Only Retrying events can be replaced by newer ones.
    void serviceFailed(const Steward::ServiceEvent &event, QPrivateSignal);
    /// One of the three reports changed.
    void healthChanged(QPrivateSignal);
    /// The shutdown has ended. It is the last signal, and comes once.
    void stopped(const Steward::Outcome &outcome, QPrivateSignal);

private:
    friend class ControllerPrivate;
    std::unique_ptr<ControllerPrivate> d;
};

} // namespace Steward
