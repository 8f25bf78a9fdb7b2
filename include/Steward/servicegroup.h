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

/// What a Controller and a Supervisor have in common: services that can be listed, restarted and
/// watched, and a life that ends once.
///
/// Every function but the destructor is safe on any thread, in any slot and in any callback.
/// Signals arrive in order on the group's own thread. The getters may already show what a signal
/// that is still on its way will report.
class STEWARD_CORE_EXPORT ServiceGroup : public QObject
{
    Q_OBJECT
    /// Where the group is in its life.
    Q_PROPERTY(State state READ state NOTIFY stateChanged)

public:
    /// The group's life, which only moves forward.
    enum class State {
        NeverStarted,
        Running,
        UnableToStart, ///< A Required service of a Controller never started; the rest carry on.
        Stopping,
        Stopped,
    };
    Q_ENUM(State)

    /// Stops the services and waits for them. It emits nothing, and delivers none of the
    /// application's events. Call it on the group's thread; a slot may do so.
    ~ServiceGroup() override;

    /// The current state.
    State state() const;
    /// Why it stopped and what was left undone; empty until Stopped.
    std::optional<Outcome> outcome() const;
    /// One service; empty for an unknown name.
    std::optional<ServiceInfo> serviceInfo(const QString &name) const;
    /// Every service, in the order of adding.
    QList<ServiceInfo> services() const;

    /// A new future that finishes at Stopped, with no need of an event loop.
    /// It is cancelled if a Controller is destroyed without having been started.
    QFuture<Outcome> done() const;

    /// Waits until Stopped, or returns false at \a deadline. It does not begin the shutdown.
    ///
    /// Meanwhile it processes the calling thread's events, except user input, so services can call
    /// into that thread. True means that the results and signals that services queued to it were
    /// delivered, and on the group's thread the group's own signals too. Returns false at once
    /// before the start, and inside one of this group's services.
    bool waitForStopped(QDeadlineTimer deadline = QDeadlineTimer(QDeadlineTimer::Forever));

    /// Polls every probe and check now. The future finishes, with no need of an event loop, once
    /// those polls have answered or timed out. With nothing to poll, it finishes promptly.
    QFuture<void> refreshHealth();

    /// Restarts a service now and resets its count. If its run is stuck, the restart follows when
    /// that run returns.
    ///
    /// Gives InvalidConfiguration for an unknown name. Gives InvalidState before the start, in
    /// shutdown, for a child that is being detached, and for a service that made its controller
    /// UnableToStart.
    Error restartService(const QString &name);

Q_SIGNALS:
    /// The group moved to \a state. Never dropped.
    void stateChanged(Steward::ServiceGroup::State state, QPrivateSignal);
    /// A service was added or attached.
    void serviceAdded(const Steward::ServiceInfo &info, QPrivateSignal);
    /// A service changed. If the receiver falls far behind, intermediate changes are dropped. The
    /// latest always arrives.
    void serviceChanged(const Steward::ServiceInfo &info, QPrivateSignal);
    /// A service failed. If the receiver falls far behind, some Retrying events are dropped.
    void serviceFailed(const Steward::ServiceEvent &event, QPrivateSignal);
    /// Comes just before serviceRemoved(), and tells the child from a later one of the same name.
    void serviceAboutToBeRemoved(quint64 serial, QPrivateSignal);
    /// A child that was detached from a Supervisor has ended, and its name is free.
    void serviceRemoved(const QString &name, QPrivateSignal);
    /// The shutdown has ended. It is the last signal, and comes once.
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
