#include "dashboard/dashboardmodel.h"

#include "values/text.h"

namespace Steward::Qml {

namespace {

QString nameAt(const Branch &branch, int row)
{
    return branch.model()->index(row).data(ServiceModel::NameRole).toString();
}

void mark(QSet<QString> &names, const QString &name, bool isMarked)
{
    if (isMarked)
        names.insert(name);
    else
        names.remove(name);
}

} // namespace

void DashboardModel::setServices(ServiceModel *model)
{
    if (model == services())
        return;
    m_changes.run(
        this, [this, model = QPointer(model)] { replaceRoot(model); },
        [this] { Q_EMIT servicesChanged(); });
}

void DashboardModel::replaceRoot(ServiceModel *model)
{
    beginResetModel();
    if (services())
        services()->disconnect(this);
    m_root = std::make_unique<Branch>(model);
    m_expandedChecks.clear();
    if (model) {
        Detail::changeQueueOf(*model) = m_changes;
        followRoot(model);
    }
    endResetModel();
    followController();
}

void DashboardModel::followRoot(const ServiceModel *model)
{
    mirror(*m_root);
    connect(model, &ServiceModel::modelAboutToBeReset, this, [this] {
        beginResetModel();
        m_root->rowsRemoved(0, m_root->model()->count() - 1);
        m_root->expanded.clear();
        m_checks.clear();
        m_expandedChecks.clear();
    });
    connect(model, &ServiceModel::modelReset, this, &DashboardModel::endResetModel);
    connect(model, &ServiceModel::sourceChanged, this, &DashboardModel::followController);
}

void DashboardModel::mirror(Branch &branch)
{
    const ServiceModel *model = branch.model();
    Branch *const rows = &branch; // its model is silent once it has gone
    connect(model, &ServiceModel::rowsAboutToBeInserted, this,
            [this, rows](const QModelIndex &, int first, int last) {
                const int place = rows->placeOf(first);
                beginInsertRows({}, place, place + last - first);
            });
    connect(model, &ServiceModel::rowsInserted, this,
            [this, rows](const QModelIndex &, int first, int last) {
                rows->rowsInserted(first, last);
                endInsertRows();
            });
    connect(model, &ServiceModel::rowsAboutToBeRemoved, this,
            [this, rows](const QModelIndex &, int first, int last) {
                for (int row = first; row <= last; ++row)
                    rows->expanded.remove(nameAt(*rows, row));
                beginRemoveRows({}, rows->placeOf(first), rows->placeOf(last + 1) - 1);
            });
    connect(model, &ServiceModel::rowsRemoved, this,
            [this, rows](const QModelIndex &, int first, int last) {
                rows->rowsRemoved(first, last);
                endRemoveRows();
            });
    connect(
        model, &ServiceModel::dataChanged, this,
        [this, rows](const QModelIndex &first, const QModelIndex &last, const QList<int> &roles) {
            Q_EMIT dataChanged(index(rows->placeOf(first.row())), index(rows->placeOf(last.row())),
                               roles);
        });
}

void DashboardModel::showChildren(Branch &branch, int row)
{
    ServiceModel *children = branch.model()->childrenOf(row).release();
    if (!children)
        return;
    children->setParent(this);
    Detail::changeQueueOf(*children) = m_changes;
    const int place = branch.placeOf(row);
    const int count = children->count();
    if (count > 0)
        beginInsertRows({}, place + 1, place + count);
    mirror(branch.open(row, children));
    if (count > 0)
        endInsertRows();
}

void DashboardModel::hideChildren(Branch &branch, int row)
{
    const int place = branch.placeOf(row);
    const int count = branch.under(row)->size();
    if (count > 0)
        beginRemoveRows({}, place + 1, place + count);
    branch.close(row);
    if (count > 0)
        endRemoveRows();
}

void DashboardModel::followController()
{
    if (m_controller)
        m_controller->disconnect(this);
    m_controller = services() ? qobject_cast<Controller *>(services()->source()) : nullptr;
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

void DashboardModel::setExpanded(int row, bool expanded)
{
    m_changes.run(this, [this, place = QPersistentModelIndex(index(row)), expanded] {
        if (place.isValid())
            expand(place.row(), expanded);
    });
}

void DashboardModel::expand(int row, bool expanded)
{
    if (row >= serviceCount()) {
        mark(m_expandedChecks, m_checks.at(row - serviceCount()).name, expanded);
    } else {
        const Branch::Position at = m_root->find(row);
        mark(at.branch->expanded, nameAt(*at.branch, at.row), expanded);
        const bool showsChildren = at.branch->under(at.row) != nullptr;
        if (expanded && !showsChildren)
            showChildren(*at.branch, at.row);
        else if (!expanded && showsChildren)
            hideChildren(*at.branch, at.row);
    }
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
    if (row >= serviceCount())
        return checkData(m_checks.at(row - serviceCount()), role);
    const Branch::Position at = m_root->find(row);
    switch (role) {
    case ExpandedRole:
        return at.branch->expanded.contains(nameAt(*at.branch, at.row));
    case DepthRole:
        return at.branch->depth();
    case OwnerRole:
        return QVariant::fromValue(at.branch->model());
    default:
        return at.branch->model()->index(at.row).data(role);
    }
}

QHash<int, QByteArray> DashboardModel::roleNames() const
{
    QHash<int, QByteArray> names = ServiceModel().roleNames();
    names.insert(IsCheckRole, QByteArrayLiteral("isCheck"));
    names.insert(IsPendingRole, QByteArrayLiteral("isPending"));
    names.insert(ExpandedRole, QByteArrayLiteral("expanded"));
    names.insert(DepthRole, QByteArrayLiteral("depth"));
    names.insert(OwnerRole, QByteArrayLiteral("owner"));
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
