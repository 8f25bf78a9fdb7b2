#pragma once

#include <Steward/error.h>

namespace Steward {

/// A failure of a service, and what follows from it.
struct STEWARD_CORE_EXPORT ServiceEvent
{
    Q_GADGET
    Q_PROPERTY(QString service MEMBER service)
    Q_PROPERTY(Kind kind MEMBER kind)
    Q_PROPERTY(Steward::Error error MEMBER error)
    Q_PROPERTY(int restarts MEMBER restarts)
    /// The wait before the next run, in milliseconds.
    Q_PROPERTY(qint64 retryIn READ retryInMilliseconds CONSTANT)

public:
    /// What happens to the service next.
    enum class Kind {
        Retrying, ///< It will be restarted after `retryIn`.
        Failed, ///< It will not be retried. It has started successfully at least once.
        UnableToStart, ///< It will not be retried. It has never started successfully.
    };
    Q_ENUM(Kind)

    QString service{}; ///< The service's name.
    Kind kind = Kind::Retrying; ///< What happens to the service next.
    Error error{}; ///< The failure.
    int restarts = 0; ///< Consecutive restarts. The first Retrying event has 1.
    Duration retryIn{}; ///< The wait before the next run; zero unless Retrying.

    /// Compares every field.
    bool operator==(const ServiceEvent &) const = default;

private:
    qint64 retryInMilliseconds() const { return retryIn.count(); }
};

/// Prints every field.
STEWARD_CORE_EXPORT QDebug operator<<(QDebug debug, const ServiceEvent &event);

} // namespace Steward
