#pragma once

#include <Steward/clock.h>
#include <Steward/service.h>
#include <Steward/servicegroup.h>

namespace Steward {

/// The settings of a Supervisor. Fixed at construction, and checked by Supervisor::start().
struct SupervisorOptions
{
    int maxChildren = 100'000; ///< Children that are still ending count too.
    std::shared_ptr<Clock> clock{}; ///< For tests. Null means the system's, in a controller too.
};

/// Runs a set of services that changes, such as accounts, devices or connections.
///
/// A supervisor is used once. Its children are independent: they stop concurrently, and the failure
/// of one affects nothing else. Every function but the destructor is safe on any thread, in any
/// slot and in any callback. ServiceGroup has its state, its children and its signals.
class STEWARD_CORE_EXPORT Supervisor : public ServiceGroup
{
    Q_OBJECT

public:
    /// Starts no thread and touches nothing global.
    explicit Supervisor(QObject *parent = nullptr);
    /// Starts no thread and touches nothing global.
    explicit Supervisor(const SupervisorOptions &options, QObject *parent = nullptr);
    /// Stops the children and waits, for 5 s at most unless a stop is already under way. It emits
    /// nothing, and delivers none of the application's events. Call it on the supervisor's thread.
    ~Supervisor() override;

    /// Adds a child, which starts at once if the supervisor has.
    ///
    /// Gives InvalidConfiguration for a bad description or a name in use, Unavailable at
    /// `maxChildren`, and InvalidState once shutdown has begun.
    Error attach(Service child);

    /// Stops one child and removes it. The future needs no event loop.
    ///
    /// It gives the error of the child's `stop`, if any, or Timeout if the child has not ended
    /// within its `stopTimeout`; the name is then in use until it does. It gives
    /// InvalidConfiguration for an unknown name, and InvalidState once shutdown has begun.
    QFuture<Error> detach(const QString &name);

    /// Starts the children, and returns without waiting for them. Do not call it with asService().
    /// Gives InvalidState the second time, after stop(), or without an application object.
    ///
    /// The supervisor then stops, and is waited for, when the application quits, after the
    /// controllers; unless a service called this, in which case stopping it is left to that
    /// service.
    Error start();

    /// Stops every child at once, and abandons those that are still live after \a timeout.
    ///
    /// The future needs no event loop. A later call gives the same Outcome and moves no deadline.
    /// Before start() it ends the supervisor's use. A timeout that is not positive is refused:
    /// nothing stops, and the Outcome has an InvalidConfiguration error.
    QFuture<Outcome> stop(Duration timeout = Duration(5'000));

    /// A service that starts and stops this supervisor, within its controller's deadline.
    ///
    /// It is Degraded, with a count, while children are unwell. If the supervisor is stopped or
    /// destroyed while it runs it is Stopped; if before, it fails with InvalidState. It cannot be
    /// restarted; a Generational of supervisors can.
    Service asService(const QString &name);
};

} // namespace Steward
