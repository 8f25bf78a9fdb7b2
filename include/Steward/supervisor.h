#pragma once

#include <Steward/clock.h>
#include <Steward/service.h>
#include <Steward/servicegroup.h>

namespace Steward {

/// The settings of a Supervisor. Fixed at construction, and checked by Supervisor::start().
struct SupervisorOptions
{
    int maxChildren = 100'000; ///< The limit for attach(). Children that are still stopping count.
    /// For tests. Null means the system's clock, even if a controller with another clock runs this
    /// supervisor.
    std::shared_ptr<Clock> clock{};
};

/// Runs a set of services that changes, such as accounts, devices or connections.
///
/// These services are its children. Except as `dependsOn` says, they stop concurrently, and the
/// failure of one affects nothing else. A supervisor can be started only once.
///
/// Every function but the destructor is safe on any thread, in any slot and in any callback. The
/// base class, ServiceGroup, has the state, the list of children, the ways to wait, and the
/// signals.
class STEWARD_CORE_EXPORT Supervisor : public Steward::ServiceGroup // in full, for qmllint
{
    Q_OBJECT

public:
    /// Starts no thread and touches nothing global.
    explicit Supervisor(QObject *parent = nullptr);
    /// Starts no thread and touches nothing global.
    explicit Supervisor(const SupervisorOptions &options, QObject *parent = nullptr);
    /// Stops the children and waits for them, for 5 s at most. If a stop is already under way, its
    /// deadline applies instead. It emits nothing, and delivers none of the application's events.
    /// Call it on the supervisor's thread.
    ~Supervisor() override;

    /// Adds a child. If the supervisor has already started, the child starts at once. If a child of
    /// that name is being detached, the new one is added when that has ended.
    ///
    /// Gives InvalidConfiguration for a bad description or a name in use, Unavailable at
    /// `maxChildren`, and InvalidState once shutdown has begun.
    Error attach(Service child);

    /// Stops one child and removes it. The future needs no event loop, and gives:
    /// - Success, or the error from the child's `stop`.
    /// - Timeout if the child has not ended in its time to stop. It stays until it does end.
    /// - InvalidConfiguration for an unknown name. InvalidState once shutdown has begun, and for a
    ///   child that another depends on: detach that one first.
    QFuture<Error> detach(const QString &name);

    /// Starts the children, and returns without waiting for them. Use either this or asService().
    /// Gives InvalidState the second time, after stop(), or if there is no QCoreApplication.
    ///
    /// When the application quits, Steward stops the controllers, and then stops this supervisor
    /// and waits for it. The exception is a supervisor that a service started: that service has to
    /// stop it.
    Error start();

    /// Stops all children, dependants first and otherwise concurrently. Abandons those that are
    /// still busy after \a timeout.
    ///
    /// The future needs no event loop. Calling this again gives the same Outcome, and does not
    /// change the deadline. If you call it before start(), the supervisor can no longer be started.
    /// A timeout that is not positive is refused: nothing stops, and the Outcome has an
    /// InvalidConfiguration error.
    QFuture<Outcome> stop(Duration timeout = Duration(5'000));

    /// A service that starts this supervisor, and stops it within the controller's deadline.
    ///
    /// The service is Degraded while any child is Unhealthy, or is Running and Degraded. Its
    /// message says how many are. If you stop or destroy the supervisor yourself, the service ends
    /// as Stopped, or fails with InvalidState if it had not started yet.
    ///
    /// The service cannot be restarted. To restart a set of children, hold the supervisor in a
    /// Generational.
    Service asService(const QString &name);
};

} // namespace Steward
