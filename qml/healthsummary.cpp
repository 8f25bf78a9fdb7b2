#include "healthsummary.h"

#include <Steward/detail/text.h>

namespace Steward::Qml {

namespace {

// The error that ended the controller or, failing that, the first that spoiled its shutdown.
Error failureOf(const Controller &controller)
{
    const Outcome outcome = controller.outcome().value_or(Outcome());
    if (outcome.error)
        return outcome.service.isEmpty() ? outcome.error : Error(outcome.service, outcome.error);
    if (outcome.isComplete())
        return {};
    const UnfinishedService &first = outcome.unfinished.constFirst();
    return Error(first.service, first.error);
}

} // namespace

HealthSummary::HealthSummary(QObject *parent) : QObject(parent)
{
    connect(&m_services, &ServiceModel::rowsInserted, this,
            [this](const QModelIndex &, int first, int last) {
                addRows(first, last);
                judge();
            });
    connect(&m_services, &ServiceModel::rowsRemoved, this,
            [this](const QModelIndex &, int first, int last) {
                dropRows(first, last);
                judge();
            });
    connect(&m_services, &ServiceModel::dataChanged, this,
            [this](const QModelIndex &first, const QModelIndex &last) {
                updateRows(first.row(), last.row());
                judge();
            });
    connect(&m_services, &ServiceModel::modelReset, this, [this] {
        dropRows(0, serviceCount() - 1);
        addRows(0, m_services.count() - 1);
    });
    connect(&m_services, &ServiceModel::sourceChanged, this, &HealthSummary::followController);
}

int HealthSummary::healthyCount() const
{
    return count(Condition::Well) + count(Condition::Done) + checksThatAre(Health::Ok);
}

int HealthSummary::degradedCount() const
{
    return count(Condition::Degraded) + checksThatAre(Health::Degraded);
}

int HealthSummary::unhealthyCount() const
{
    return count(Condition::Unhealthy) + checksThatAre(Health::Unhealthy);
}

int HealthSummary::checksThatAre(Health health) const
{
    // Outside a controller's working life, nothing polls its checks.
    if (m_verdict == NotStarted || m_verdict >= Stopping)
        return 0;
    return int(std::ranges::count_if(m_checks, [health](const HealthEntry &check) {
        return !check.pending && check.health == health;
    }));
}

void HealthSummary::addRows(int first, int last)
{
    for (int row = first; row <= last; ++row) {
        m_conditions.insert(row, conditionAt(row));
        ++m_counts[std::size_t(m_conditions.at(row))];
    }
}

void HealthSummary::dropRows(int first, int last)
{
    for (int row = last; row >= first; --row)
        --m_counts[std::size_t(m_conditions.takeAt(row))];
}

void HealthSummary::updateRows(int first, int last)
{
    for (int row = first; row <= last; ++row) {
        --m_counts[std::size_t(std::exchange(m_conditions[row], conditionAt(row)))];
        ++m_counts[std::size_t(m_conditions.at(row))];
    }
}

void HealthSummary::followController()
{
    if (m_controller)
        m_controller->disconnect(this);
    m_controller = qobject_cast<Controller *>(source());
    if (m_controller) {
        connect(m_controller, &Controller::healthChanged, this, &HealthSummary::readController);
        connect(m_controller, &Controller::stateChanged, this, &HealthSummary::readController);
    }
    readController();
    Q_EMIT sourceChanged();
}

void HealthSummary::readController()
{
    m_checks = m_controller ? m_controller->checks() : QList<HealthEntry>();
    if (m_controller) {
        const HealthReport status = m_controller->status();
        const HealthReport liveness = m_controller->liveness();
        const HealthReport readiness = m_controller->readiness();
        m_reading = {.state = m_controller->state(),
                     .failing = !status.healthy || !liveness.healthy,
                     .degraded =
                         std::ranges::count(status.entries, Health::Degraded, &HealthEntry::health)
                         > 0,
                     .ready = readiness.healthy,
                     .awaitsACheck = std::ranges::any_of(m_checks, &HealthEntry::pending),
                     .complaints = Complaints::fromReports(status, liveness, readiness)};
    }
    judge();
}

void HealthSummary::judge()
{
    m_verdict = m_controller ? controllerVerdict() : childrenVerdict();
    m_reason = Detail::shortened(explain());
    Q_EMIT changed();
}

QString HealthSummary::explain() const
{
    switch (m_verdict) {
    case StoppedByFailure:
        return failureOf(*m_controller).message();
    case Starting:
        return m_controller ? m_reading.complaints.text() : QString();
    case NotReady:
    case Degraded:
    case Unhealthy:
    case UnableToStart:
        // A controller's rows can be behind its reports.
        if (m_controller && !m_reading.complaints.isEmpty())
            return m_reading.complaints.text();
        return complaintsFromRows().text();
    default:
        return {};
    }
}

Complaints HealthSummary::complaintsFromRows() const
{
    Complaints complaints;
    for (const Condition condition :
         {Condition::Unhealthy, Condition::Degraded, Condition::Stopped, Condition::Stopping}) {
        int unnamed = count(condition);
        for (int row = -1; unnamed > 0 && complaints.canNameMore(); --unnamed) {
            row = int(m_conditions.indexOf(condition, row + 1));
            const QModelIndex index = m_services.index(row);
            complaints.add(index.data(ServiceModel::NameRole).toString(),
                           index.data(ServiceModel::HealthMessageRole).toString());
        }
        complaints.addUnnamed(unnamed);
    }
    return complaints;
}

HealthSummary::Condition HealthSummary::conditionAt(int row) const
{
    const QModelIndex index = m_services.index(row);
    const auto health = index.data(ServiceModel::HealthRole).value<Health>();
    if (health == Health::Unhealthy)
        return Condition::Unhealthy;
    switch (index.data(ServiceModel::StateRole).value<ServiceState>()) {
    case ServiceState::Pending:
        return Condition::Pending;
    case ServiceState::Starting:
        return health == Health::Ok ? Condition::Starting : Condition::Degraded;
    case ServiceState::Stopping:
        return Condition::Stopping;
    case ServiceState::Stopped:
        return Condition::Stopped;
    case ServiceState::Completed:
        return Condition::Done;
    default:
        return health == Health::Ok ? Condition::Well : Condition::Degraded;
    }
}

HealthSummary::Verdict HealthSummary::controllerVerdict() const
{
    switch (m_reading.state) {
    case Controller::State::NeverStarted:
        return NotStarted;
    case Controller::State::UnableToStart:
        return UnableToStart;
    case Controller::State::Stopping:
        return Stopping;
    case Controller::State::Stopped:
        return failureOf(*m_controller) ? StoppedByFailure : Stopped;
    case Controller::State::Running:
        break;
    }

    const bool starting =
        count(Condition::Pending) + count(Condition::Starting) > 0 || m_reading.awaitsACheck;
    if (m_reading.failing)
        return Unhealthy;
    if (!m_reading.ready) {
        const bool goesWell = count(Condition::Degraded) + count(Condition::Stopped) == 0;
        return starting && goesWell ? Starting : NotReady;
    }
    if (m_reading.degraded || count(Condition::Degraded) + count(Condition::Unhealthy) > 0)
        return Degraded;
    return starting ? Starting : Healthy;
}

// A Supervisor has no state of its own to ask for.
HealthSummary::Verdict HealthSummary::childrenVerdict() const
{
    const int ending = count(Condition::Stopping) + count(Condition::Stopped);
    if (serviceCount() == 0)
        return Empty;
    if (count(Condition::Unhealthy) > 0)
        return Unhealthy;
    if (count(Condition::Pending) == serviceCount())
        return NotStarted;
    if (ending + count(Condition::Done) == serviceCount())
        return count(Condition::Stopping) > 0 ? Stopping : Stopped;
    if (ending + count(Condition::Degraded) > 0)
        return Degraded;
    return count(Condition::Pending) + count(Condition::Starting) > 0 ? Starting : Healthy;
}

} // namespace Steward::Qml
