#pragma once

#include "complaints.h"

#include <Steward/Controller>
#include <Steward/ServiceModel>

#include <QtCore/QPointer>
#include <QtQml/qqmlregistration.h>

#include <array>
#include <optional>

namespace Steward::Qml {

// What HealthBanner says: one verdict on a Controller or a Supervisor, and the counts behind it.
class HealthSummary : public QObject
{
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(QObject *source READ source WRITE setSource NOTIFY sourceChanged)
    Q_PROPERTY(Verdict verdict READ verdict NOTIFY verdictChanged)
    Q_PROPERTY(QString reason READ reason NOTIFY reasonChanged)
    Q_PROPERTY(int serviceCount READ serviceCount NOTIFY countsChanged)
    Q_PROPERTY(int checkCount READ checkCount NOTIFY countsChanged)
    Q_PROPERTY(int healthyCount READ healthyCount NOTIFY countsChanged)
    Q_PROPERTY(int degradedCount READ degradedCount NOTIFY countsChanged)
    Q_PROPERTY(int unhealthyCount READ unhealthyCount NOTIFY countsChanged)
    Q_PROPERTY(int waitingCount READ waitingCount NOTIFY countsChanged)
    Q_PROPERTY(int offCount READ offCount NOTIFY countsChanged)

public:
    enum Verdict {
        Empty,
        NotStarted,
        Starting,
        NotReady,
        Healthy,
        SwitchedOff, // some or all of it, and nothing is wrong with the rest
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
    int serviceCount() const { return m_totals.services; }
    int checkCount() const { return m_totals.checks; }
    int healthyCount() const { return m_totals.healthy; }
    int degradedCount() const { return m_totals.degraded; }
    int unhealthyCount() const { return m_totals.unhealthy; }
    int waitingCount() const { return m_totals.waiting; }
    int offCount() const { return m_totals.off; }

Q_SIGNALS:
    void sourceChanged();
    void verdictChanged();
    void reasonChanged();
    void countsChanged();

private:
    // A service's state and health, reduced to what the verdict needs.
    enum class Condition {
        Pending,
        Waiting,
        Off,
        Starting,
        Well,
        Done,
        Degraded,
        Unhealthy,
        UnhealthyAndBlocked, // its own run failed, and a service that it needs is down too
        Stopping,
        Stopped,
    };

    // What the group last said of itself. It is kept so that a change to a row asks it nothing.
    struct Reading
    {
        ServiceGroup::State state = ServiceGroup::State::NeverStarted;
        std::optional<QString> failure{}; // what went wrong, once it has Stopped

        // The rest comes from health reports, which only a Controller has.
        bool knowsRootCauses = false;
        bool failing = false;
        bool degraded = false;
        bool ready = false;
        bool awaitsACheck = false;
        int checks = 0;
        std::array<int, 3> answeredChecks{}; // by Health
        Complaints complaints{};
    };

    struct Totals
    {
        int services = 0;
        int checks = 0;
        int healthy = 0;
        int degraded = 0;
        int unhealthy = 0;
        int waiting = 0;
        int off = 0;
        bool operator==(const Totals &) const = default;
    };

    void addRows(int first, int last);
    void dropRows(int first, int last);
    void updateRows(int first, int last, const QList<int> &roles);
    void followGroup();
    void readGroup();
    void readReports(const Controller &controller);
    void judge();
    Condition conditionAt(int row) const;
    Verdict findVerdict() const;
    Verdict verdictFromReports() const;
    Verdict verdictFromRows() const;
    Verdict verdictWithoutFaults() const;
    Totals findTotals() const;
    QString explain() const;
    Complaints complaintsFromRows() const;
    Complaints rowsThatAre(std::initializer_list<Condition> conditions) const;
    bool needsRootCauses() const;
    int unhealthyRows() const;
    int count(Condition condition) const { return m_counts[std::size_t(condition)]; }
    int checksThatAre(Health health) const;
    Controller *controller() const { return qobject_cast<Controller *>(m_group); }

    ServiceModel m_services{this};
    QPointer<ServiceGroup> m_group;
    QList<Condition> m_conditions; // by row
    std::array<int, std::size_t(Condition::Stopped) + 1> m_counts{}; // the rows, by Condition
    Reading m_reading;

    Verdict m_verdict = Empty;
    QString m_reason;
    Totals m_totals;
};

} // namespace Steward::Qml
