#pragma once

#include <Steward/error.h>

namespace Steward {

/// Something that went wrong with one service or check during shutdown.
struct STEWARD_CORE_EXPORT UnfinishedService
{
    Q_GADGET
    Q_PROPERTY(QString service MEMBER service)
    Q_PROPERTY(bool abandoned MEMBER abandoned)
    Q_PROPERTY(Steward::Error error MEMBER error)

public:
    QString service{}; ///< The name of the service or check.
    bool abandoned = false; ///< It was still busy at the deadline.
    Error error{}; ///< Its failure, or Timeout if it did not stop in time.

    /// Compares every field.
    bool operator==(const UnfinishedService &) const = default;
};

/// Why a controller or supervisor stopped, and what was left undone. It is final: nothing that
/// happens after Stopped changes it.
struct STEWARD_CORE_EXPORT Outcome
{
    Q_GADGET
    Q_PROPERTY(Cause cause MEMBER cause)
    Q_PROPERTY(QString service MEMBER service)
    Q_PROPERTY(Steward::Error error MEMBER error)
    Q_PROPERTY(int signalNumber MEMBER signalNumber)
    Q_PROPERTY(QList<Steward::UnfinishedService> unfinished MEMBER unfinished)
    Q_PROPERTY(bool interrupted MEMBER interrupted)
    /// Whether nothing was left unfinished.
    Q_PROPERTY(bool isComplete READ isComplete CONSTANT)

public:
    /// The first trigger of the shutdown.
    enum class Cause {
        Stop, ///< `stop()`, `stopWithError()` or the destructor.
        Signal, ///< SIGINT, SIGTERM or SIGHUP, or a console event on Windows.
        Parent, ///< ControllerOptions::parentToken.
        Quit, ///< The application quit, or called `exit()`.
        /// A service failed for good, and was Critical, was Required under `stopOnGiveUp`, or was a
        /// job. An Optional job counts only if no other job is left.
        GaveUp,
        Completed, ///< The jobs (services with `runToCompletion`) are done.
    };
    Q_ENUM(Cause)

    Cause cause = Cause::Stop; ///< The first trigger.
    QString service{}; ///< The service that gave up or completed.
    Error error{}; ///< That service's failure, or the argument of `stopWithError()`.
    int signalNumber = 0; ///< Set for Cause::Signal.
    QList<UnfinishedService> unfinished{}; ///< In the order in which they happened.
    bool interrupted = false; ///< The controller had jobs, and stopped before they were done.

    /// Whether nothing is unfinished.
    bool isComplete() const { return unfinished.isEmpty(); }

    /// Compares every field.
    bool operator==(const Outcome &) const = default;
};

/// Prints every field.
STEWARD_CORE_EXPORT QDebug operator<<(QDebug debug, const UnfinishedService &unfinished);
/// Prints the cause and every field that is set.
STEWARD_CORE_EXPORT QDebug operator<<(QDebug debug, const Outcome &outcome);

} // namespace Steward
