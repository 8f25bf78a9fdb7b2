#pragma once

#include <Steward/clock.h>
#include <Steward/healthcheck.h>
#include <Steward/healthreport.h>
#include <Steward/service.h>
#include <Steward/servicegroup.h>

namespace Steward {

class ControllerPrivate;

/// How a Controller stops. Fixed at construction, and checked by Controller::start().
struct ControllerOptions
{
    /// How many jobs (services with `runToCompletion`) have to complete before the controller
    /// stops.
    enum class Completion { First, All };

    Duration shutdownTimeout{5'000}; ///< The time limit for the whole shutdown, from its trigger.
    bool handleSignals = false; ///< Stop on SIGINT, SIGTERM, SIGHUP or a Windows console event.
    bool stopOnGiveUp = false; ///< Stop when a Required service fails for good.
    bool stopOnQuit = true; ///< Stop and wait at `QCoreApplication::aboutToQuit`.
    Completion completion = Completion::First; ///< Stop after the first job, or after all.
    std::stop_token parentToken{}; ///< Stop when this fires.
    std::shared_ptr<Clock> clock{}; ///< For tests. Null means the system's.
};

/// Runs a fixed set of services, restarts them, polls their health and stops them in bounded time.
///
/// A controller can be started only once. Every function but the destructor is safe on any thread,
/// in any slot and in any callback. The base class, ServiceGroup, has the state, the list of
/// services, the ways to wait, and most of the signals.
class STEWARD_CORE_EXPORT Controller : public Steward::ServiceGroup // in full, for qmllint
{
    Q_OBJECT
    /// Whether the application can take work.
    Q_PROPERTY(bool ready READ isReady NOTIFY healthChanged)
    /// Whether the process is working, or may still recover without being restarted.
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
    /// Starts no thread and touches nothing global.
    explicit Controller(QObject *parent = nullptr);
    /// Starts no thread and touches nothing global.
    explicit Controller(const ControllerOptions &options, QObject *parent = nullptr);
    /// Stops the services and waits for them, for `shutdownTimeout` at most. It emits nothing, and
    /// delivers none of the application's events. Call it on the controller's thread. It is safe in
    /// a slot.
    ~Controller() override;

    /// Adds a service. Services start concurrently, and stop in the reverse order of adding. Gives
    /// InvalidConfiguration for a bad description, and InvalidState after start().
    Error addService(Service service);
    /// Adds a check. Gives InvalidConfiguration for a bad one, and InvalidState after start().
    Error addHealthCheck(HealthCheck check);

    /// Starts every service and returns without waiting for them.
    ///
    /// A refusal is logged and changes nothing. The errors are:
    /// - InvalidState if it was started before, if there is no QCoreApplication, or if it is to
    ///   handle the OS signals and another controller already does.
    /// - InvalidConfiguration for bad options.
    /// - Unavailable if the system cannot create a thread.
    Error start();

    /// Begins the shutdown and returns at once. Does nothing before start() or a second time.
    Q_INVOKABLE void stop();
    /// Like stop(). If this call is what begins the shutdown, \a why becomes Outcome::error.
    void stopWithError(const Steward::Error &why);

    /// Whether a quit stops it: it has `stopOnQuit`, or Steward::exec() has started it.
    bool stopsOnQuit() const;

    /// Fires when shutdown begins, to tell the application to take no new work. It needs no event
    /// loop, and also fires when the destructor begins the shutdown. Its callbacks run on a helper
    /// thread. The token may outlive the controller.
    std::stop_token drainToken() const;

    /// The latest status of every service and check. Like the other reports, it calls no probe.
    HealthReport status() const;
    /// Whether the process is working, or may still recover without being restarted. A service that
    /// is starting for the first time, or a check that has not answered yet, counts as Ok.
    HealthReport liveness() const;
    /// Whether the application can take work. It is not healthy unless the controller is Running,
    /// and every readiness probe and check has answered.
    HealthReport readiness() const;
    /// Whether readiness() is healthy.
    bool isReady() const;
    /// Whether liveness() is healthy.
    bool isLive() const;
    /// The worst entry of status().
    Health health() const;
    /// The entries of status() that are checks.
    QList<HealthEntry> checks() const;

Q_SIGNALS:
    /// status(), liveness() or readiness() changed.
    void healthChanged(QPrivateSignal);

private:
    friend class ControllerPrivate;
};

} // namespace Steward
