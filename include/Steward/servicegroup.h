#pragma once

#include <Steward/outcome.h>
#include <Steward/serviceevent.h>
#include <Steward/serviceinfo.h>

#include <QtCore/QDeadlineTimer>
#include <QtCore/QFuture>
#include <QtCore/QObject>

#include <memory>
#include <optional>

namespace Steward {

class ServiceGroupPrivate;
class Supervisor;

/// The base of Controller and Supervisor: a group of services that you can list, watch, restart and
/// wait for. A group starts once and stops once.
///
/// Every function but the destructor is safe on any thread, in any slot and in any callback.
/// Signals are emitted in order, from the event loop of the group's thread. A getter may therefore
/// show a change before its signal has arrived.
class STEWARD_CORE_EXPORT ServiceGroup : public QObject
{
    Q_OBJECT
    /// Where the group is in its life.
    Q_PROPERTY(State state READ state NOTIFY stateChanged)

public:
    /// The group's state. Only UnableToStart can return to an earlier one.
    enum class State {
        NeverStarted,
        Running,
        /// A Controller's service that is not Optional failed for good without ever starting. The
        /// other services carry on, unless that failure also stops the controller. It is Running
        /// again once each such service has been restarted and has started cleanly.
        UnableToStart,
        Stopping,
        Stopped,
    };
    Q_ENUM(State)

    /// Stops the services and waits for them. It emits nothing, and delivers none of the
    /// application's events. Call it on the group's thread. It is safe in a slot.
    ~ServiceGroup() override;

    /// The current state.
    State state() const;
    /// Why it stopped and what was left undone; empty until Stopped.
    std::optional<Outcome> outcome() const;
    /// One service; empty for an unknown name.
    std::optional<ServiceInfo> serviceInfo(const QString &name) const;
    /// Every service, in the order of adding.
    QList<ServiceInfo> services() const;
    /// The Supervisor whose `asService()` made the named service, or else one that its run has
    /// started and that has not stopped. Null if there is none, and once it is being destroyed.
    Supervisor *supervisorOf(const QString &name) const;

    /// A future that finishes when the named service is ready or Completed, even if that takes
    /// several restarts. With no name, when a Controller is ready, or each child of a Supervisor
    /// that is not Off and waits for none that is. It may be asked before the start, and needs no
    /// event loop. The errors are:
    /// - DependencyFailed if such a service has Failed or Stopped, is Off, or waits for such a one.
    /// - Cancelled if shutdown begins first.
    /// - InvalidConfiguration for an unknown name.
    QFuture<Error> whenReady(const QString &name = {}) const;

    /// A new future that finishes at Stopped, with no need of an event loop.
    /// It is cancelled if a Controller is destroyed without having been started.
    /// After hundreds of calls, a future that was dropped unused may be given out again, so polling
    /// costs no memory. A copy that was converted to `QFuture<void>` still finishes.
    QFuture<Outcome> done() const;

    /// Waits until the group is Stopped, or returns false at \a deadline. It does not begin the
    /// shutdown.
    ///
    /// While it waits, it processes the calling thread's events, except user input, so services can
    /// still call into that thread. Before it returns true, it delivers the results and signals
    /// that services queued to that thread. On the group's thread, it delivers the group's own
    /// signals too.
    ///
    /// Returns false at once if the group has not been started, or if it is called from one of the
    /// group's own services.
    bool waitForStopped(QDeadlineTimer deadline = QDeadlineTimer(QDeadlineTimer::Forever));

    /// Polls every probe and check now. The future finishes, with no need of an event loop, once
    /// those polls have answered or timed out. With nothing to poll, it finishes promptly. The
    /// children of a Supervisor that runs as a service are polled too.
    QFuture<void> refreshHealth();

    /// Restarts a service, and resets its `restartCount`. Its dependants end first, and start again
    /// after it. If its current run is stuck, the restart waits until that run has ended.
    ///
    /// Gives InvalidConfiguration for an unknown name. Gives InvalidState before the group has
    /// started, once shutdown has begun, for a child that is being detached, for a service that is
    /// switched off, and for one that has a `noRestartReason`.
    Error restartService(const QString &name);

    /// Switches a service off: ends its dependants, then its run or its backoff, and leaves it Off.
    /// Before the group has started, this is like `autoStart = false`. Of this and startService(),
    /// the latest call wins. The future needs no event loop, and gives:
    /// - Success, or the error from the service's `stop`.
    /// - Timeout if the run has not ended within its `stopTimeout`. It is Off once it does end.
    /// - InvalidConfiguration for an unknown name. InvalidState once shutdown has begun, for a
    /// child
    ///   that is being detached, and for a service that has a `noRestartReason`.
    QFuture<Error> stopService(const QString &name);

    /// Switches a service on, and begins a run unless one is under way. That is also a way out of
    /// Failed, Stopped, Completed and Backoff, and it does not count as a restart. Before the group
    /// has started, this is like `autoStart = true`. It is refused in the same cases as
    /// stopService().
    Error startService(const QString &name);

Q_SIGNALS:
    /// The group moved to \a state. This is never dropped, however slow the receiver is.
    void stateChanged(Steward::ServiceGroup::State state, QPrivateSignal);
    /// A service was added or attached.
    void serviceAdded(const Steward::ServiceInfo &info, QPrivateSignal);
    /// A service changed. If the receiver falls far behind, intermediate changes are dropped. The
    /// latest always arrives.
    void serviceChanged(const Steward::ServiceInfo &info, QPrivateSignal);
    /// A service failed. If the receiver falls far behind, some Retrying events are dropped.
    void serviceFailed(const Steward::ServiceEvent &event, QPrivateSignal);
    /// Emitted just before serviceRemoved(). \a serial is the child's ServiceInfo::serial, which
    /// distinguishes it from a later child with the same name.
    void serviceAboutToBeRemoved(quint64 serial, QPrivateSignal);
    /// A child that was detached from a Supervisor has ended, and its name is free.
    void serviceRemoved(const QString &name, QPrivateSignal);
    /// The shutdown has ended. This is emitted once, and no signal follows it.
    void stopped(const Steward::Outcome &outcome, QPrivateSignal);

protected:
    /// \cond
    Q_DECL_HIDDEN ServiceGroup(std::unique_ptr<ServiceGroupPrivate> d, QObject *parent);
    const std::unique_ptr<ServiceGroupPrivate> d;
    /// \endcond

private:
    friend class ServiceGroupPrivate;
};

} // namespace Steward
