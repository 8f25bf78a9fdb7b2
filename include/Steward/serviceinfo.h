#pragma once

#include <Steward/enums.h>
#include <Steward/error.h>

#include <QtCore/QDateTime>
#include <QtCore/QDeadlineTimer>
#include <QtCore/QStringList>

namespace Steward {

/// One change of a service's state or health.
struct STEWARD_CORE_EXPORT HistoryEntry
{
    Q_GADGET
    Q_PROPERTY(Steward::ServiceState state MEMBER state)
    Q_PROPERTY(Steward::Health health MEMBER health)
    Q_PROPERTY(QDateTime time MEMBER time)

public:
    ServiceState state = ServiceState::Pending; ///< Its state from then on.
    Health health = Health::Ok; ///< Its status from then on.
    QDateTime time{}; ///< When, in wall-clock UTC.

    /// Compares every field.
    bool operator==(const HistoryEntry &) const = default;
};

/// One service at one moment. Dates are wall-clock UTC, for display; no deadline depends on them.
struct STEWARD_CORE_EXPORT ServiceInfo
{
    Q_GADGET
    Q_PROPERTY(QString name MEMBER name)
    Q_PROPERTY(Steward::ServiceState state MEMBER state)
    Q_PROPERTY(Steward::Health health MEMBER health)
    Q_PROPERTY(QString healthMessage MEMBER healthMessage)
    Q_PROPERTY(int restartCount MEMBER restartCount)
    Q_PROPERTY(qint64 totalRestarts MEMBER totalRestarts)
    Q_PROPERTY(QDateTime lastStarted MEMBER lastStarted)
    Q_PROPERTY(QDateTime lastStopped MEMBER lastStopped)
    Q_PROPERTY(QDateTime nextRestart MEMBER nextRestart)
    Q_PROPERTY(Steward::Error error MEMBER error)
    Q_PROPERTY(Steward::Error stopError MEMBER stopError)
    Q_PROPERTY(bool canRestart MEMBER canRestart)
    Q_PROPERTY(QList<Steward::HistoryEntry> history MEMBER history)
    Q_PROPERTY(QStringList dependsOn MEMBER dependsOn)
    Q_PROPERTY(QString blockedBy MEMBER blockedBy)
    Q_PROPERTY(bool switchedOff MEMBER switchedOff)
    Q_PROPERTY(bool canSwitch MEMBER canSwitch)
    Q_PROPERTY(QString progressText MEMBER progressText)
    Q_PROPERTY(double progress MEMBER progress)
    Q_PROPERTY(bool ready MEMBER ready)

public:
    static constexpr int HistoryLength = 20; ///< The most entries that `history` holds.

    QString name{}; ///< As given in Service.
    ServiceState state = ServiceState::Pending; ///< Where it is in its life.
    Health health = Health::Ok; ///< Its status. Unlike in reports, Optional does not soften it.
    QString healthMessage{}; ///< Why it has that health.
    int restartCount = 0; ///< Consecutive restarts, a scheduled one included.
    qint64 totalRestarts = 0; ///< All restarts, a scheduled one included.
    QDateTime lastStarted{}; ///< When the latest run was launched.
    QDateTime lastStopped{}; ///< When the latest run ended.
    QDateTime nextRestart{}; ///< Valid in Backoff only.
    Error error{}; ///< The latest failure. It stays after a recovery.
    Error stopError{}; ///< The latest error that a run gave while it was ending.
    bool canRestart = false; ///< Whether `restartService()` would accept it.
    /// A unique number, rising in the order of adding. A reused name gets a new one.
    quint64 serial = 0;
    quint64 revision = 0; ///< Rises with each change: of two copies, the higher is the newer.
    /// Its latest changes of state or health, oldest first, without Starting and Stopping.
    QList<HistoryEntry> history{};
    /// The same moment as `nextRestart`, on the monotonic clock. Use it for a countdown, because it
    /// stays right after a suspend or a change of the system time. Outside Backoff it has expired.
    QDeadlineTimer restartDeadline{};

    QStringList dependsOn{}; ///< As given in Service.
    /// The root cause, if it waits or is ending because a service that it needs has failed, has
    /// stopped or is Off: that service's name. It may be a dependency of a dependency.
    QString blockedBy{};
    /// True from `stopService()` until `startService()`, so also on its way to the state Off.
    bool switchedOff = false;
    bool canSwitch = false; ///< Whether `stopService()` and `startService()` would accept it.

    QString progressText{}; ///< What it last gave to Context::reportProgress().
    double progress = -1; ///< From 0 to 1, or negative if unknown.
    quint64 progressReports = 0; ///< Rises with each report, even one that changes nothing else.
    /// Whether it can take work: it is Running and its readiness probe passes, or it has Completed.
    bool ready = false;

    /// Compares every field.
    bool operator==(const ServiceInfo &) const = default;
};

/// Prints the state, health and time.
STEWARD_CORE_EXPORT QDebug operator<<(QDebug debug, const HistoryEntry &entry);
/// Prints the name, state, health, restarts and errors.
STEWARD_CORE_EXPORT QDebug operator<<(QDebug debug, const ServiceInfo &info);

} // namespace Steward
