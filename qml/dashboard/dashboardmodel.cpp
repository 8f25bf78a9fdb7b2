#include "dashboard/dashboardmodel.h"

#include "values/text.h"

#include <algorithm>

namespace Steward::Qml {

namespace {

int depthOf(const QModelIndex &service)
{
    const QModelIndex parent = service.parent();
    return parent.isValid() ? depthOf(parent) + 1 : 0;
}

} // namespace

DashboardModel::DashboardModel(QObject *parent) : QAbstractListModel(parent)
{
    Detail::turnOffBatches(m_tree);
    connect(&m_tree, &ServiceTreeModel::modelAboutToBeReset, this, [this] {
        beginResetModel();
        m_open.clear();
        m_checks.clear();
        m_expandedChecks.clear();
    });
    connect(&m_tree, &ServiceTreeModel::modelReset, this, &DashboardModel::endResetModel);
    connect(&m_tree, &ServiceTreeModel::sourceChanged, this, &DashboardModel::followController);
    followRows();
}

// No row opens or closes between the two signals of a change, because that waits in m_changes.
void DashboardModel::followRows()
{
    const auto ifShown = [this](auto signal, auto slot) {
        connect(&m_tree, signal, this, [=, this](const QModelIndex &parent, int first, int last) {
            if (showsRowsOf(parent))
                slot(parent, first, last);
        });
    };
    ifShown(&ServiceTreeModel::rowsAboutToBeInserted, [this](auto &parent, int first, int last) {
        const int place = placeOf(first, parent);
        beginInsertRows({}, place, place + last - first);
    });
    ifShown(&ServiceTreeModel::rowsInserted, [this](auto &&...) { endInsertRows(); });
    ifShown(&ServiceTreeModel::rowsAboutToBeRemoved, [this](auto &parent, int first, int last) {
        beginRemoveRows({}, placeOf(first, parent), placeOf(last + 1, parent) - 1);
    });
    ifShown(&ServiceTreeModel::rowsRemoved, [this](auto &&...) {
        m_open.removeIf([](const QPersistentModelIndex &service) { return !service.isValid(); });
        endRemoveRows();
    });
    connect(&m_tree, &ServiceTreeModel::dataChanged, this,
            [this](const QModelIndex &first, const QModelIndex &last, const QList<int> &roles) {
                if (showsRowsOf(first.parent()))
                    Q_EMIT dataChanged(index(placeOf(first)), index(placeOf(last)), roles);
            });
}

bool DashboardModel::showsRowsOf(const QModelIndex &parent) const
{
    return !parent.isValid() || m_open.contains(parent);
}

// How many places the rows before this one take, with all that is open under them.
int DashboardModel::placesBefore(int row, const QModelIndex &parent) const
{
    int places = row;
    for (const QPersistentModelIndex &service : m_open) {
        if (service.row() < row && service.parent() == parent)
            places += placesUnder(service);
    }
    return places;
}

int DashboardModel::placesUnder(const QModelIndex &parent) const
{
    const int rows = m_tree.rowCount(parent);
    return rows == 0 ? 0 : placesBefore(rows, parent);
}

// One past the last row gives the place after all that is under the parent.
int DashboardModel::placeOf(int row, const QModelIndex &parent) const
{
    return (parent.isValid() ? placeOf(parent) + 1 : 0) + placesBefore(row, parent);
}

int DashboardModel::placeOf(const QModelIndex &service) const
{
    return placeOf(service.row(), service.parent());
}

// What is `offset` places after the parent's first row. Invalid beyond the services.
QModelIndex DashboardModel::serviceAt(int offset, const QModelIndex &parent) const
{
    for (const QPersistentModelIndex &service : m_open) {
        if (service.row() >= offset || service.parent() != parent)
            continue;
        const int places = placesUnder(service);
        if (offset <= service.row() + places)
            return serviceAt(offset - service.row() - 1, service);
        offset -= places;
    }
    return m_tree.index(offset, 0, parent);
}

void DashboardModel::open(const QModelIndex &service)
{
    const int place = placeOf(service);
    const int count = placesUnder(service);
    const auto isEarlier = [&](const QModelIndex &other) { return placeOf(other) < place; };
    if (count > 0)
        beginInsertRows({}, place + 1, place + count);
    m_open.insert(std::partition_point(m_open.cbegin(), m_open.cend(), isEarlier), service);
    if (count > 0)
        endInsertRows();
}

void DashboardModel::close(const QModelIndex &service)
{
    const int place = placeOf(service);
    const int count = placesUnder(service);
    const auto isWithin = [&](const QModelIndex &other) { return placeOf(other) <= place + count; };
    if (count > 0)
        beginRemoveRows({}, place + 1, place + count);
    const auto first = m_open.cbegin() + m_open.indexOf(service);
    m_open.erase(first, std::partition_point(first, m_open.cend(), isWithin));
    if (count > 0)
        endRemoveRows();
}

void DashboardModel::followController()
{
    if (m_controller)
        m_controller->disconnect(this);
    m_controller = qobject_cast<Controller *>(m_tree.source());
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
    if (!std::exchange(m_willReadChecks, true))
        m_changes.run(this, [this] { readChecks(); });
}

void DashboardModel::readChecks()
{
    m_willReadChecks = false;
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

void DashboardModel::setExpanded(int place, bool expanded)
{
    m_changes.run(this, [this, item = QPersistentModelIndex(index(place)), expanded] {
        if (item.isValid())
            expand(item.row(), expanded);
    });
}

void DashboardModel::expand(int place, bool expanded)
{
    if (const QModelIndex service = serviceAt(place); !service.isValid()) {
        const QString name = m_checks.at(place - serviceCount()).name;
        if (expanded)
            m_expandedChecks.insert(name);
        else
            m_expandedChecks.remove(name);
    } else if (expanded && !m_open.contains(service)) {
        open(service);
    } else if (!expanded && m_open.contains(service)) {
        close(service);
    }
    Q_EMIT dataChanged(index(place), index(place), {ExpandedRole});
}

int DashboardModel::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : serviceCount() + int(m_checks.size());
}

QVariant DashboardModel::data(const QModelIndex &index, int role) const
{
    const int place = index.row();
    if (!hasIndex(place, 0))
        return {};
    const QModelIndex service = serviceAt(place);
    if (!service.isValid())
        return checkData(m_checks.at(place - serviceCount()), role);
    switch (role) {
    case ExpandedRole:
        return m_open.contains(service);
    case DepthRole:
        return depthOf(service);
    case TreeIndexRole:
        return service;
    default:
        return service.data(role);
    }
}

QHash<int, QByteArray> DashboardModel::roleNames() const
{
    QHash<int, QByteArray> names = m_tree.roleNames();
    names.insert(IsCheckRole, QByteArrayLiteral("isCheck"));
    names.insert(IsPendingRole, QByteArrayLiteral("isPending"));
    names.insert(ExpandedRole, QByteArrayLiteral("expanded"));
    names.insert(DepthRole, QByteArrayLiteral("depth"));
    names.insert(TreeIndexRole, QByteArrayLiteral("treeIndex"));
    return names;
}

QVariant DashboardModel::checkData(const HealthEntry &check, int role) const
{
    switch (role) {
    case IsCheckRole:
        return true;
    case ExpandedRole:
        return m_expandedChecks.contains(check.name);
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
