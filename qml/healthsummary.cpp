#include "healthsummary.h"

#include "rootcauses.h"

#include <Steward/detail/text.h>

namespace Steward::Qml {

namespace {

// The error that ended the group or, failing that, the first one during its shutdown.
Error failureOf(const Outcome &outcome)
{
    if (outcome.error)
        return outcome.service.isEmpty() ? outcome.error : Error(outcome.service, outcome.error);
    if (outcome.isComplete())
        return {};
    const UnfinishedService &first = outcome.unfinished.constFirst();
    return Error(first.service, first.error);
}

// Error::message() would join the whole texts, which may be megabytes long.
QString shortMessage(const Error &error)
{
    QStringList chain = error.chain();
    for (QString &link : chain)
        link = Detail::shortened(link);
    return chain.join(u": ");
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
            [this](const QModelIndex &first, const QModelIndex &last, const QList<int> &roles) {
                updateRows(first.row(), last.row(), roles);
            });
    connect(&m_services, &ServiceModel::modelReset, this, [this] {
        dropRows(0, int(m_conditions.size()) - 1);
        addRows(0, m_services.count() - 1);
    });
    connect(&m_services, &ServiceModel::sourceChanged, this, &HealthSummary::followGroup);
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

void HealthSummary::updateRows(int first, int last, const QList<int> &roles)
{
    static constexpr std::array<int, 5> Relevant{
        ServiceModel::StateRole, ServiceModel::HealthRole, ServiceModel::HealthMessageRole,
        ServiceModel::BlockedByRole, ServiceModel::SwitchedOffRole};
    if (std::ranges::find_first_of(roles, Relevant) == roles.end())
        return;
    for (int row = first; row <= last; ++row) {
        --m_counts[std::size_t(std::exchange(m_conditions[row], conditionAt(row)))];
        ++m_counts[std::size_t(m_conditions.at(row))];
    }
    if (controller() && needsRootCauses() && !m_reading.knowsRootCauses)
        readGroup();
    else
        judge();
}

void HealthSummary::followGroup()
{
    if (m_group)
        m_group->disconnect(this);
    m_group = qobject_cast<ServiceGroup *>(source());
    if (m_group)
        connect(m_group, &ServiceGroup::stateChanged, this, &HealthSummary::readGroup);
    if (controller())
        connect(controller(), &Controller::healthChanged, this, &HealthSummary::readGroup);
    readGroup();
    Q_EMIT sourceChanged();
}

void HealthSummary::readGroup()
{
    m_reading = {};
    if (controller())
        readReports(*controller());
    if (m_group)
        m_reading.state = m_group->state();
    if (m_reading.state == ServiceGroup::State::Stopped) {
        if (const Error failure = failureOf(m_group->outcome().value_or(Outcome())))
            m_reading.failure = shortMessage(failure);
    }
    judge();
}

void HealthSummary::readReports(const Controller &controller)
{
    // Copying every service is costly, so it is done only while it can make a difference.
    m_reading.knowsRootCauses = needsRootCauses();
    const RootCauses causes =
        m_reading.knowsRootCauses ? RootCauses(controller.services()) : RootCauses();
    const HealthReport status = causes.withoutOff(controller.status());
    const HealthReport liveness = causes.withoutOff(controller.liveness());
    const HealthReport readiness = causes.withoutOff(controller.readiness());
    m_reading.failing = !status.healthy || !liveness.healthy;
    m_reading.degraded =
        std::ranges::count(status.entries, Health::Degraded, &HealthEntry::health) > 0;
    m_reading.ready = readiness.healthy;
    m_reading.complaints = Complaints::fromReports(causes.withoutDependants(status),
                                                   causes.withoutDependants(liveness),
                                                   causes.withoutDependants(readiness));

    const QList<HealthEntry> checks = controller.checks();
    m_reading.checks = int(checks.size());
    for (const HealthEntry &check : checks) {
        if (check.pending)
            m_reading.awaitsACheck = true;
        else
            ++m_reading.answeredChecks[std::size_t(check.health)];
    }
}

// Signals only what changed, because each signal makes the banner evaluate its bindings again.
void HealthSummary::judge()
{
    const Verdict verdictBefore = std::exchange(m_verdict, findVerdict());
    const QString reasonBefore = std::exchange(m_reason, Detail::shortened(explain()));
    const Totals totalsBefore = std::exchange(m_totals, findTotals());
    if (m_verdict != verdictBefore)
        Q_EMIT verdictChanged();
    if (m_reason != reasonBefore)
        Q_EMIT reasonChanged();
    if (m_totals != totalsBefore)
        Q_EMIT countsChanged();
}

HealthSummary::Totals HealthSummary::findTotals() const
{
    return {.services = int(m_conditions.size()),
            .checks = m_reading.checks,
            .healthy = count(Condition::Well) + count(Condition::Done) + checksThatAre(Health::Ok),
            .degraded = count(Condition::Degraded) + checksThatAre(Health::Degraded),
            .unhealthy = unhealthyRows() + checksThatAre(Health::Unhealthy),
            .waiting = count(Condition::Waiting),
            .off = count(Condition::Off)};
}

int HealthSummary::unhealthyRows() const
{
    return count(Condition::Unhealthy) + count(Condition::UnhealthyAndBlocked);
}

bool HealthSummary::needsRootCauses() const
{
    return count(Condition::Waiting) + count(Condition::Off) + count(Condition::UnhealthyAndBlocked)
           > 0;
}

int HealthSummary::checksThatAre(Health health) const
{
    // Before the start and during shutdown the checks are not polled, so their answers do not
    // count.
    const bool arePolled = m_reading.state == ServiceGroup::State::Running
                           || m_reading.state == ServiceGroup::State::UnableToStart;
    return arePolled ? m_reading.answeredChecks[std::size_t(health)] : 0;
}

QString HealthSummary::explain() const
{
    switch (m_verdict) {
    case StoppedByFailure:
        return m_reading.failure.value_or(QString());
    case Starting:
        return m_reading.complaints.text();
    case SwitchedOff:
        return rowsThatAre({Condition::Off}).text();
    case NotReady:
    case Degraded:
    case Unhealthy:
    case UnableToStart:
        // Prefer the reports: the verdict came from them, and the rows may not have caught up.
        return (m_reading.complaints.isEmpty() ? complaintsFromRows() : m_reading.complaints)
            .text();
    default:
        return {};
    }
}

Complaints HealthSummary::complaintsFromRows() const
{
    // With no fault to be their root cause, the blocked ones wait for a service that is off.
    const bool hasFault = count(Condition::Unhealthy) + count(Condition::Stopped) > 0;
    return rowsThatAre({hasFault ? Condition::Unhealthy : Condition::UnhealthyAndBlocked,
                        Condition::Degraded, Condition::Stopped, Condition::Stopping});
}

Complaints HealthSummary::rowsThatAre(std::initializer_list<Condition> conditions) const
{
    Complaints complaints;
    for (const Condition condition : conditions) {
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
    const bool isBlocked = !index.data(ServiceModel::BlockedByRole).toString().isEmpty();
    if (health == Health::Unhealthy)
        return isBlocked ? Condition::UnhealthyAndBlocked : Condition::Unhealthy;
    if (index.data(ServiceModel::SwitchedOffRole).toBool())
        return Condition::Off;
    if (isBlocked)
        return Condition::Waiting;
    switch (index.data(ServiceModel::StateRole).value<ServiceState>()) {
    case ServiceState::Pending:
        return Condition::Pending;
    case ServiceState::Waiting:
        return Condition::Waiting;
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

HealthSummary::Verdict HealthSummary::findVerdict() const
{
    if (!m_group)
        return Empty;
    switch (m_reading.state) {
    case ServiceGroup::State::NeverStarted:
        return NotStarted;
    case ServiceGroup::State::UnableToStart:
        return UnableToStart;
    case ServiceGroup::State::Stopping:
        return Stopping;
    case ServiceGroup::State::Stopped:
        return m_reading.failure ? StoppedByFailure : Stopped;
    case ServiceGroup::State::Running:
        break;
    }
    return controller() ? verdictFromReports() : verdictFromRows();
}

// For a Controller that is Running.
HealthSummary::Verdict HealthSummary::verdictFromReports() const
{
    const bool starting =
        count(Condition::Pending) + count(Condition::Starting) > 0 || m_reading.awaitsACheck;
    if (m_reading.failing)
        return Unhealthy;
    if (!m_reading.ready) {
        const bool goesWell = count(Condition::Degraded) + count(Condition::Stopped) == 0;
        return starting && goesWell ? Starting : NotReady;
    }
    if (m_reading.degraded || count(Condition::Degraded) + unhealthyRows() > 0)
        return Degraded;
    return starting ? Starting : verdictWithoutFaults();
}

// When nothing is wrong, and nothing is starting.
HealthSummary::Verdict HealthSummary::verdictWithoutFaults() const
{
    if (count(Condition::Off) > 0)
        return SwitchedOff;
    return count(Condition::Waiting) > 0 ? Starting : Healthy;
}

// For a Supervisor that is Running. It has no health reports, so its children decide.
HealthSummary::Verdict HealthSummary::verdictFromRows() const
{
    if (m_conditions.isEmpty())
        return Empty;
    if (unhealthyRows() > 0)
        return Unhealthy;
    if (count(Condition::Degraded) + count(Condition::Stopping) + count(Condition::Stopped) > 0)
        return Degraded;
    return count(Condition::Pending) + count(Condition::Starting) > 0 ? Starting
                                                                      : verdictWithoutFaults();
}

} // namespace Steward::Qml
