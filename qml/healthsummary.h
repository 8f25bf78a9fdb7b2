#pragma once

#include "complaints.h"

#include <Steward/Controller>
#include <Steward/ServiceModel>

#include <QtCore/QPointer>
#include <QtQml/qqmlregistration.h>

#include <array>

namespace Steward::Qml {

// What HealthBanner says: one verdict on a Controller or a Supervisor, and the counts behind it.
class HealthSummary : public QObject
{
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(QObject *source READ source WRITE setSource NOTIFY sourceChanged)
    Q_PROPERTY(Verdict verdict READ verdict NOTIFY changed)
    Q_PROPERTY(QString reason READ reason NOTIFY changed)
    Q_PROPERTY(int serviceCount READ serviceCount NOTIFY changed)
    Q_PROPERTY(int checkCount READ checkCount NOTIFY changed)
    Q_PROPERTY(int healthyCount READ healthyCount NOTIFY changed)
    Q_PROPERTY(int degradedCount READ degradedCount NOTIFY changed)
    Q_PROPERTY(int unhealthyCount READ unhealthyCount NOTIFY changed)

public:
    enum Verdict {
        Empty,
        NotStarted,
        Starting,
        NotReady,
        Healthy,
        Degraded,
        Unhealthy,
        UnableToStart,
        Stopping,
        Stopped,
        StoppedByFailure,
    };
    Q_ENUM(Verdict)

    explicit HealthSummary(QObject *parent = nullptr);

    QObject *source() const { return m_services.source(); }
    void setSource(QObject *source) { m_services.setSource(source); }

    Verdict verdict() const { return m_verdict; }
    QString reason() const { return m_reason; }
    int serviceCount() const { return int(m_conditions.size()); }
    int checkCount() const { return int(m_checks.size()); }
    int healthyCount() const;
    int degradedCount() const;
    int unhealthyCount() const;

Q_SIGNALS:
    void sourceChanged();
    void changed();

private:
    // A service's state and health, reduced to what the verdict needs.
    enum class Condition { Pending, Starting, Well, Done, Degraded, Unhealthy, Stopping, Stopped };

    // A controller at one moment, so that a verdict and the names behind it agree.
    struct Reading
    {
        Controller::State state = Controller::State::NeverStarted;
        bool failing = false;
        bool degraded = false;
        bool ready = false;
        bool awaitsACheck = false;
        Complaints complaints{};
    };

    void addRows(int first, int last);
    void dropRows(int first, int last);
    void updateRows(int first, int last);
    void followController();
    void readController();
    void judge();
    Condition conditionAt(int row) const;
    Verdict controllerVerdict() const;
    Verdict childrenVerdict() const;
    QString explain() const;
    Complaints complaintsFromRows() const;
    int count(Condition condition) const { return m_counts[std::size_t(condition)]; }
    int checksThatAre(Health health) const;

    ServiceModel m_services{this};
    QPointer<Controller> m_controller;
    QList<Condition> m_conditions; // by row, so that a change costs the same with any number
    std::array<int, std::size_t(Condition::Stopped) + 1> m_counts{};
    QList<HealthEntry> m_checks;
    Reading m_reading;
    Verdict m_verdict = Empty;
    QString m_reason;
};

} // namespace Steward::Qml
