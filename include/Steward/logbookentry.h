#pragma once

#include <Steward/enums.h>
#include <Steward/error.h>

#include <QtCore/QDateTime>
#include <QtCore/QStringList>

namespace Steward {

/// One line of a Logbook. Dates are wall-clock UTC, and texts are plain text.
///
/// A *recorded span* opens with Started or Resumed, and closes with Stopped, EndedUncleanly or
/// Interrupted. Between spans, only failures may be known. Within a span, a service or check is
/// as its latest entry says, and nothing carries over from one span to the next.
///
/// What keeps repeating, as in a crash loop, is *folded*: one entry stands for `count` events from
/// `time` to `until`. Such an entry keeps its `id`, and grows while the loop goes on.
struct STEWARD_CORE_EXPORT LogbookEntry
{
    Q_GADGET
    Q_PROPERTY(Kind kind MEMBER kind)
    Q_PROPERTY(QDateTime time MEMBER time)
    Q_PROPERTY(QString service MEMBER service)
    Q_PROPERTY(QString message MEMBER message)
    Q_PROPERTY(qint64 id MEMBER id)
    Q_PROPERTY(qint64 count MEMBER count)
    Q_PROPERTY(QDateTime until MEMBER until)
    /// How long a folded entry's service or check was up, in milliseconds.
    Q_PROPERTY(qint64 uptime READ uptimeInMilliseconds CONSTANT)
    Q_PROPERTY(Steward::ServiceState state MEMBER state)
    Q_PROPERTY(Steward::Health health MEMBER health)
    Q_PROPERTY(Steward::Error::Kind errorKind MEMBER errorKind)
    Q_PROPERTY(QStringList causes MEMBER causes)
    Q_PROPERTY(QStringList stack MEMBER stack)
    Q_PROPERTY(QStringList unfinished MEMBER unfinished)

public:
    /// What happened.
    enum class Kind {
        Started, ///< The application started its controller.
        /// The controller stopped. `message` sums up the Outcome, `service` is the one that gave up
        /// or completed, and `health` is Unhealthy if there is an error or anything is unfinished.
        /// It is also Unhealthy if liveness was failing as the stop began, or if the controller's
        /// thread has not taken the stop up. Should it do so later, the entry is put right.
        Stopped,
        /// The process ended without stopping. `time` is when it was last known to be alive.
        EndedUncleanly,
        ServiceChanged, ///< A service has a new `state`, `health` or health `message`.
        /// A service failed. `state` is Backoff if it was to be retried, and otherwise Failed. For
        /// a hang that traceHangs() has traced, of a service or a check, it is Running.
        ServiceFailed,
        ServiceRemoved, ///< A child left its Supervisor.
        CheckChanged, ///< The check named in `service` has a new `health` or `message`.
        /// Recording broke off while the application ran on. `message` says why.
        Interrupted,
        /// Recording goes on from here, in an application that was already running. This follows
        /// Interrupted, and also stands where older entries were deleted to make room.
        Resumed,
        Requested, ///< An operator asked for what `message` says, about `service`.
    };
    Q_ENUM(Kind)

    Kind kind = Kind::Started; ///< What happened.
    QDateTime time{}; ///< When it happened, or first happened.
    QString service{}; ///< The service or check, or "parent/child". Empty for the application.
    QString message{}; ///< For people to read. For a failure, it is Error::message().

    /// Rises in the order of events, even where the wall clock was set back.
    qint64 id = 0;
    /// How many events it stands for. It is 0 if it only repeats a known state, after Resumed.
    qint64 count = 1;
    QDateTime until{}; ///< When the last of those events happened. Unless folded, this is `time`.
    /// For a folded change: for how long, from `time` to `until`, the service was Running and not
    /// Unhealthy, or the check was not Unhealthy.
    Duration uptime{};

    ServiceState state = ServiceState::Pending; ///< The service's state from `until` on.
    Health health = Health::Ok; ///< The service's or check's health from `until` on.

    /// The kind of the failure, or of the Outcome's error. The next two describe that error too.
    /// Of folded failures, the first is described.
    Error::Kind errorKind = Error::Kind::NoError;
    QStringList causes{}; ///< As Error::chain(): the error's own text, and then each cause.
    QStringList stack{}; ///< As Error::stack(): where it was thrown, or where it hangs.
    QStringList unfinished{}; ///< For Stopped: "name: why" for each of Outcome::unfinished.

    /// Compares every field.
    bool operator==(const LogbookEntry &) const = default;

private:
    qint64 uptimeInMilliseconds() const { return uptime.count(); }
};

/// Prints the kind, time, service, message and count, and the state and health where they apply.
STEWARD_CORE_EXPORT QDebug operator<<(QDebug debug, const LogbookEntry &entry);

} // namespace Steward
