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
/// and in any callback. ServiceGroup has its state, its services and most of its signals.
class STEWARD_CORE_EXPORT Controller : public ServiceGroup
{
    Q_OBJECT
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

    /// Fires when shutdown begins, with no need of an event loop, and even in the destructor. Its
    /// callbacks run on a helper thread. It may be kept past the controller.
    std::stop_token drainToken() const;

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

Q_SIGNALS:
    /// One of the three reports changed.
    void healthChanged(QPrivateSignal);

private:
    friend class ControllerPrivate;
};

} // namespace Steward
