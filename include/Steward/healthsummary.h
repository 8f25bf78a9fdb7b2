#pragma once

#include <Steward/enums.h>

#include <memory>

namespace Steward {

class HealthSummaryPrivate;

/// One verdict on a Controller or a Supervisor, for a status bar. QML's HealthBanner shows it too.
///
/// Use it only on its own thread, where all of its changes happen. Its texts are plain text, and
/// are cut at 4,096 characters.
class STEWARD_CORE_EXPORT HealthSummary : public QObject
{
    Q_OBJECT
    /// The Controller or Supervisor that is summed up.
    Q_PROPERTY(QObject *source READ source WRITE setSource NOTIFY sourceChanged)
    /// The headline and the reason, on one line.
    Q_PROPERTY(QString text READ text NOTIFY textChanged)
    /// The verdict in words.
    Q_PROPERTY(QString headline READ headline NOTIFY textChanged)
    /// The services and checks behind the verdict.
    Q_PROPERTY(QString reason READ reason NOTIFY reasonChanged)
    /// How things stand.
    Q_PROPERTY(Verdict verdict READ verdict NOTIFY verdictChanged)
    /// The verdict as a colour, unless it is `neutral`.
    Q_PROPERTY(Steward::Health health READ health NOTIFY verdictChanged)
    /// Whether to show the verdict in grey.
    Q_PROPERTY(bool neutral READ isNeutral NOTIFY verdictChanged)
    /// The number of services.
    Q_PROPERTY(int serviceCount READ serviceCount NOTIFY countsChanged)
    /// The number of health checks.
    Q_PROPERTY(int checkCount READ checkCount NOTIFY countsChanged)
    /// How many services and checks are Ok.
    Q_PROPERTY(int healthyCount READ healthyCount NOTIFY countsChanged)
    /// How many services and checks are Degraded.
    Q_PROPERTY(int degradedCount READ degradedCount NOTIFY countsChanged)
    /// How many services and checks are Unhealthy.
    Q_PROPERTY(int unhealthyCount READ unhealthyCount NOTIFY countsChanged)
    /// How many services wait for another.
    Q_PROPERTY(int waitingCount READ waitingCount NOTIFY countsChanged)
    /// How many services are switched off.
    Q_PROPERTY(int offCount READ offCount NOTIFY countsChanged)

public:
    /// How things stand.
    enum Verdict {
        Empty, ///< There is no source, or it is a Supervisor with no children.
        NotStarted,
        Starting,
        NotReady,
        Healthy, ///< Running and ready, every check has answered, and everything is on and Ok.
        SwitchedOff, ///< Some or all of it; the rest is well, and the application is ready.
        Degraded,
        Unhealthy,
        UnableToStart,
        Stopping,
        Stopped,
        StoppedByFailure,
    };
    Q_ENUM(Verdict)

    /// A summary of nothing.
    explicit HealthSummary(QObject *parent = nullptr);
    ~HealthSummary() override;

    /// The object that is summed up, or null.
    QObject *source() const;
    /// Follows \a controllerOrSupervisor, as ServiceModel::setSource() does.
    void setSource(QObject *controllerOrSupervisor);

    /// The headline and the reason on one line: "Needs attention · printer: out of paper".
    QString text() const;
    /// The verdict in translated words: "Needs attention".
    QString headline() const;
    /// The services and checks behind the verdict, the worst first, or an empty string. It names a
    /// root cause, and not the services that wait for it.
    QString reason() const;

    /// How things stand.
    Verdict verdict() const;
    /// Ok only while everything works. It is Degraded whenever isNeutral().
    Health health() const;
    /// True while there is no health to show: no services, starting, switched off or stopping.
    bool isNeutral() const;

    /// The number of services.
    int serviceCount() const;
    /// The number of health checks.
    int checkCount() const;
    /// How many services and checks are Ok.
    int healthyCount() const;
    /// How many services and checks are Degraded.
    int degradedCount() const;
    /// How many services and checks are Unhealthy.
    int unhealthyCount() const;
    /// How many services wait for another.
    int waitingCount() const;
    /// How many services are switched off.
    int offCount() const;

Q_SIGNALS:
    /// The source was set or destroyed.
    void sourceChanged(QPrivateSignal);
    /// text() changed, and perhaps headline().
    void textChanged(const QString &text, QPrivateSignal);
    /// reason() changed.
    void reasonChanged(QPrivateSignal);
    /// verdict() changed, and perhaps health() and isNeutral().
    void verdictChanged(QPrivateSignal);
    /// One of the counts changed.
    void countsChanged(QPrivateSignal);

private:
    friend class HealthSummaryPrivate;
    std::unique_ptr<HealthSummaryPrivate> d;
};

} // namespace Steward
