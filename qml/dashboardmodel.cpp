#include "dashboardmodel.h"

#include <Steward/detail/text.h>

namespace Steward::Qml {

void DashboardModel::setServices(ServiceModel *services)
{
    if (services == m_services)
        return;
    beginResetModel();
    if (m_services)
        m_services->disconnect(this);
    m_services = services;
    m_expanded.clear();
    if (m_services)
        mirrorServices();
    endResetModel();
    followController();
    Q_EMIT servicesChanged();
}

// The services come first, so their rows have the same numbers in both models.
void DashboardModel::mirrorServices()
{
    connect(m_services, &ServiceModel::rowsAboutToBeInserted, this,
            [this](const QModelIndex &, int first, int last) { beginInsertRows({}, first, last); });
    connect(m_services, &ServiceModel::rowsInserted, this, &DashboardModel::endInsertRows);
    connect(m_services, &ServiceModel::rowsAboutToBeRemoved, this,
            [this](const QModelIndex &, int first, int last) {
                for (int row = first; row <= last; ++row)
                    m_expanded.remove(nameAt(row));
                beginRemoveRows({}, first, last);
            });
    connect(m_services, &ServiceModel::rowsRemoved, this, &DashboardModel::endRemoveRows);
    connect(m_services, &ServiceModel::modelAboutToBeReset, this, [this] {
        beginResetModel();
        m_checks.clear();
        m_expanded.clear();
    });
    connect(m_services, &ServiceModel::modelReset, this, &DashboardModel::endResetModel);
    connect(m_services, &ServiceModel::dataChanged, this,
            [this](const QModelIndex &first, const QModelIndex &last, const QList<int> &roles) {
                Q_EMIT dataChanged(index(first.row()), index(last.row()), roles);
            });
    connect(m_services, &ServiceModel::sourceChanged, this, &DashboardModel::followController);
}

void DashboardModel::followController()
{
    if (m_controller)
        m_controller->disconnect(this);
    m_controller = m_services ? qobject_cast<Controller *>(m_services->source()) : nullptr;
    if (m_controller) {
        // Reading the checks waits for the controller's lock, which crash loops keep busy. Once it
        // has started no check can be added, so without any there is nothing to read.
        connect(m_controller, &Controller::healthChanged, this, [this] {
            if (!m_polling || !m_checks.isEmpty())
                updateChecks();
        });
        connect(m_controller, &Controller::stateChanged, this, &DashboardModel::updateChecks);
    }
    updateChecks();
}

void DashboardModel::updateChecks()
{
    using State = Controller::State;
    const State state = m_controller ? m_controller->state() : State::Stopped;
    QList<HealthEntry> checks = m_controller ? m_controller->checks() : QList<HealthEntry>();
    for (HealthEntry &check : checks) {
        check.name = Detail::shortened(check.name);
        check.message = Detail::shortened(check.message);
    }
    const bool polling = state == State::Running || state == State::UnableToStart;
    if (checks == m_checks && polling == m_polling)
        return;

    const int first = serviceCount();
    const int before = int(m_checks.size());
    const int after = int(checks.size());
    if (after > before)
        beginInsertRows({}, first + before, first + after - 1);
    else if (after < before)
        beginRemoveRows({}, first + after, first + before - 1);
    m_checks = checks;
    m_polling = polling;
    if (after > before)
        endInsertRows();
    else if (after < before)
        endRemoveRows();
    if (const int kept = std::min(before, after); kept > 0)
        Q_EMIT dataChanged(index(first), index(first + kept - 1));
}

void DashboardModel::setExpanded(int row, bool expanded)
{
    if (!hasIndex(row, 0))
        return;
    if (expanded)
        m_expanded.insert(nameAt(row));
    else
        m_expanded.remove(nameAt(row));
    Q_EMIT dataChanged(index(row), index(row), {ExpandedRole});
}

int DashboardModel::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : serviceCount() + int(m_checks.size());
}

QVariant DashboardModel::data(const QModelIndex &index, int role) const
{
    const int row = index.row();
    if (!hasIndex(row, 0))
        return {};
    if (role == ExpandedRole)
        return m_expanded.contains(nameAt(row));
    if (row < serviceCount())
        return m_services->data(m_services->index(row), role);
    return checkData(m_checks.at(row - serviceCount()), role);
}

QHash<int, QByteArray> DashboardModel::roleNames() const
{
    QHash<int, QByteArray> names = ServiceModel().roleNames();
    names.insert(IsCheckRole, QByteArrayLiteral("isCheck"));
    names.insert(IsPendingRole, QByteArrayLiteral("isPending"));
    names.insert(ExpandedRole, QByteArrayLiteral("expanded"));
    return names;
}

QString DashboardModel::nameAt(int row) const
{
    return data(index(row), ServiceModel::NameRole).toString();
}

QVariant DashboardModel::checkData(const HealthEntry &check, int role) const
{
    switch (role) {
    case IsCheckRole:
        return true;
    case IsPendingRole:
        return check.pending;
    case ServiceModel::NameRole:
        return check.name;
    case ServiceModel::StateRole:
        return QVariant::fromValue(m_polling ? ServiceState::Running : ServiceState::Stopped);
    case ServiceModel::HealthRole:
        return QVariant::fromValue(check.health);
    case ServiceModel::HealthMessageRole:
        return check.message;
    default:
        return {};
    }
}

} // namespace Steward::Qml
