#include "health/condition.h"
#include "health/healthmessage.h"
#include "model/follower.h"
#include "model/roles.h"
#include "model/treeaccess.h"
#include "values/text.h"

#include <Steward/servicetreemodel.h>

#include <unordered_map>

using namespace Qt::StringLiterals;

namespace Steward {

namespace {

constexpr int ColumnCount = ServiceTreeModel::MessageColumn + 1;

QString roleText(const ServiceInfo &info, ServiceModel::Role role)
{
    return Roles::value(info, role).toString();
}

QString healthCell(const ServiceInfo &info)
{
    const Private::Condition condition = Private::conditionOf(info.state, info.health, info.ready);
    if (condition == Private::Condition::Unready)
        return ServiceTreeModel::tr("Not ready");
    if (Private::isInactive(condition))
        return {};
    if (info.health == Health::Ok)
        return ServiceTreeModel::tr("Healthy");
    return info.health == Health::Degraded ? ServiceTreeModel::tr("Degraded")
                                           : ServiceTreeModel::tr("Unhealthy");
}

QString messageCell(const ServiceInfo &info)
{
    QStringList parts{roleText(info, ServiceModel::ProgressTextRole),
                      Private::withoutHealthWord(roleText(info, ServiceModel::HealthMessageRole))};
    if (info.progress >= 0)
        parts.prepend(ServiceTreeModel::tr("%1%").arg(qRound(info.progress * 100)));
    parts.removeAll(QString());
    if (parts.isEmpty() && info.error) {
        parts.append(ServiceTreeModel::tr("Last failure: %1")
                         .arg(roleText(info, ServiceModel::ErrorTextRole)));
    }
    return Detail::shortened(parts.join(u" · "));
}

QString cellText(const ServiceInfo &info, int column)
{
    switch (column) {
    case ServiceTreeModel::NameColumn:
        return roleText(info, ServiceModel::NameRole);
    case ServiceTreeModel::StateColumn:
        return roleText(info, ServiceModel::StateTextRole);
    case ServiceTreeModel::HealthColumn:
        return healthCell(info);
    case ServiceTreeModel::RestartsColumn:
        return roleText(info, ServiceModel::TotalRestartsRole);
    default:
        return messageCell(info);
    }
}

// A tool tip guesses whether its text is markup, so give it markup that can mean only this text.
QString asToolTip(const QString &text)
{
    if (text.isEmpty())
        return {};
    return "<p style='white-space: pre-wrap'>"_L1 + text.toHtmlEscaped() + "</p>"_L1;
}

} // namespace

// One group's rows, and a node of the same class for each of them that is a Supervisor. The model
// owns the root.
//
// An index holds a number that stands for its service, and is never used again. So one that was
// kept through a dialog still means that service, or none.
class ServiceTreeModelPrivate final : public Follower::Observer
{
public:
    using Node = ServiceTreeModelPrivate;

    // Where a service is now.
    struct Place
    {
        const Node *node;
        int row;

        const ServiceInfo &info() const { return node->m_rows.at(row); }
    };

    // `relative` is any other node that the model has or had. It is null only for the first.
    ServiceTreeModelPrivate(ServiceTreeModel *q, std::shared_ptr<Detail::GroupRef> group,
                            const Node *relative, const Node *parent = nullptr, quint64 serial = 0);
    ~ServiceTreeModelPrivate() override;
    Q_DISABLE_COPY_MOVE(ServiceTreeModelPrivate)

    static Node &rootOf(const ServiceTreeModel &tree) { return *tree.d; }

    QModelIndex indexAt(int row, int column) const;
    const Follower &rows() const { return m_rows; }
    // The row that this node's rows are under.
    QModelIndex ownIndex() const;

    // These three are for the root, and take any index.
    std::optional<Place> placeOf(const QModelIndex &index) const;
    // The node whose rows are under `parent`, or null.
    const Node *under(const QModelIndex &parent) const;
    QString ask(Follower::Request request, const QModelIndex &index) const;

    void turnOffBatches() { m_makesBatches = false; }
    Duration batchingTime() const override;
    void aboutToInsert(int first, int last) override
    {
        q->beginInsertRows(ownIndex(), first, last);
    }
    void inserted(int first, int last) override;
    void changed(int row, const ServiceInfo &before) override;
    void requestsForbidden(int first, int last) override;
    void aboutToRemove(int first, int last) override;
    void removed() override { q->endRemoveRows(); }
    void groupLost() override;

private:
    struct Numbering
    {
        QHash<quintptr, std::pair<const Node *, quint64>> services; // with their serials
        quintptr latest = 0;
    };

    std::shared_ptr<Detail::GroupRef> supervisorAt(int row) const;
    void branchAt(int row);
    // Returns whether the model still exists.
    bool followSupervisorAt(int row);
    void announce(int first, int last, const QList<int> &roles);

    ServiceTreeModel *const q;
    const Node *const m_parent;
    const quint64 m_serial; // of its row in the parent
    bool m_makesBatches;
    Follower m_rows;
    std::unordered_map<quint64, std::unique_ptr<Node>> m_branches; // by serial
    const std::shared_ptr<Numbering> m_numbering;
    mutable QHash<quint64, quintptr> m_numbers; // by serial, of the rows that have had an index
};

ServiceTreeModelPrivate::ServiceTreeModelPrivate(ServiceTreeModel *q,
                                                 std::shared_ptr<Detail::GroupRef> group,
                                                 const Node *relative, const Node *parent,
                                                 quint64 serial)
    : q(q),
      m_parent(parent),
      m_serial(serial),
      m_makesBatches(!relative || relative->m_makesBatches),
      m_rows(std::move(group), q, *this),
      m_numbering(relative ? relative->m_numbering : std::make_shared<Numbering>())
{
    if (relative)
        changes = relative->changes;
    for (int row = 0; row < m_rows.count(); ++row)
        branchAt(row);
}

ServiceTreeModelPrivate::~ServiceTreeModelPrivate()
{
    for (const quintptr number : std::as_const(m_numbers))
        m_numbering->services.remove(number);
}

QModelIndex ServiceTreeModelPrivate::indexAt(int row, int column) const
{
    const quint64 serial = m_rows.at(row).serial;
    quintptr &number = m_numbers[serial];
    if (number == 0) {
        number = ++m_numbering->latest;
        m_numbering->services.insert(number, {this, serial});
    }
    return q->createIndex(row, column, number);
}

std::shared_ptr<Detail::GroupRef> ServiceTreeModelPrivate::supervisorAt(int row) const
{
    std::shared_ptr<Detail::GroupRef> supervisor = m_rows.supervisorAt(row);
    // A supervisor that was attached to itself, or to its own child, would never end.
    for (const Node *node = this; node && supervisor; node = node->m_parent) {
        if (node->m_rows.follows(supervisor))
            return nullptr;
    }
    return supervisor;
}

void ServiceTreeModelPrivate::branchAt(int row)
{
    const quint64 serial = m_rows.at(row).serial;
    if (std::shared_ptr<Detail::GroupRef> supervisor = supervisorAt(row))
        m_branches[serial] = std::make_unique<Node>(q, std::move(supervisor), this, this, serial);
}

// A Supervisor that a run has started comes and goes while its row stays.
bool ServiceTreeModelPrivate::followSupervisorAt(int row)
{
    const QPointer alive(q);
    const quint64 serial = m_rows.at(row).serial;
    std::shared_ptr<Detail::GroupRef> supervisor = supervisorAt(row);
    if (const auto old = m_branches.find(serial); old != m_branches.end()) {
        if (old->second->m_rows.follows(supervisor))
            return true;
        const int count = old->second->m_rows.count();
        if (count > 0)
            q->beginRemoveRows(indexAt(row, 0), 0, count - 1);
        m_branches.erase(old);
        if (count > 0)
            q->endRemoveRows();
    }
    if (!alive || !supervisor)
        return alive;

    auto branch = std::make_unique<Node>(q, std::move(supervisor), this, this, serial);
    const int count = branch->m_rows.count();
    if (count > 0)
        q->beginInsertRows(indexAt(row, 0), 0, count - 1);
    m_branches[serial] = std::move(branch);
    if (count > 0)
        q->endInsertRows();
    return alive;
}

std::optional<ServiceTreeModelPrivate::Place>
ServiceTreeModelPrivate::placeOf(const QModelIndex &index) const
{
    const auto [node, serial] = m_numbering->services.value(index.internalId());
    const std::optional<int> row =
        node && index.model() == q ? node->m_rows.rowOf(serial) : std::nullopt;
    return row ? std::optional(Place{node, *row}) : std::nullopt;
}

const ServiceTreeModelPrivate *ServiceTreeModelPrivate::under(const QModelIndex &parent) const
{
    if (!parent.isValid())
        return this;
    const std::optional<Place> place = placeOf(parent);
    if (!place || parent.column() != 0)
        return nullptr;
    const Node &node = *place->node;
    const auto branch = node.m_branches.find(place->info().serial);
    return branch == node.m_branches.end() ? nullptr : branch->second.get();
}

QModelIndex ServiceTreeModelPrivate::ownIndex() const
{
    const std::optional<int> row = m_parent ? m_parent->m_rows.rowOf(m_serial) : std::nullopt;
    return row ? m_parent->indexAt(*row, 0) : QModelIndex();
}

// A QTreeView lays out all of its rows after each change to their number. Waiting in proportion to
// that number keeps this to a fixed share of the time.
Duration ServiceTreeModelPrivate::batchingTime() const
{
    constexpr int FewRows = 200;
    constexpr int RowsForEachMillisecond = 50;
    const bool waits = m_makesBatches && m_rows.count() >= FewRows;
    return Duration(waits ? m_rows.count() / RowsForEachMillisecond : 0);
}

void ServiceTreeModelPrivate::inserted(int first, int last)
{
    for (int row = first; row <= last; ++row)
        branchAt(row);
    q->endInsertRows();
}

void ServiceTreeModelPrivate::changed(int row, const ServiceInfo &before)
{
    if (!followSupervisorAt(row))
        return;
    if (const QList<int> roles = Roles::changed(before, m_rows.at(row)); !roles.isEmpty())
        announce(row, row, roles + QList<int>{Qt::DisplayRole, Qt::ToolTipRole});
}

void ServiceTreeModelPrivate::requestsForbidden(int first, int last)
{
    announce(first, last, {ServiceModel::CanRestartRole, ServiceModel::CanSwitchRole});
}

void ServiceTreeModelPrivate::announce(int first, int last, const QList<int> &roles)
{
    Q_EMIT q->dataChanged(indexAt(first, 0), indexAt(last, ColumnCount - 1), roles);
}

void ServiceTreeModelPrivate::aboutToRemove(int first, int last)
{
    q->beginRemoveRows(ownIndex(), first, last);
    for (int row = first; row <= last; ++row) {
        const quint64 serial = m_rows.at(row).serial;
        m_branches.erase(serial);
        m_numbering->services.remove(m_numbers.take(serial));
    }
}

void ServiceTreeModelPrivate::groupLost()
{
    if (!m_parent)
        Q_EMIT q->sourceChanged(ServiceTreeModel::QPrivateSignal());
}

QString ServiceTreeModelPrivate::ask(Follower::Request request, const QModelIndex &index) const
{
    const std::optional<Place> place = placeOf(index);
    return place ? place->node->m_rows.ask(request, place->info().name)
                 : ServiceTreeModel::tr("the index is not a row of this model");
}

Detail::ChangeQueue Detail::changeQueueOf(const ServiceTreeModel &tree)
{
    return ServiceTreeModelPrivate::rootOf(tree).changes;
}

void Detail::turnOffBatches(ServiceTreeModel &tree)
{
    ServiceTreeModelPrivate::rootOf(tree).turnOffBatches();
}

ServiceTreeModel::ServiceTreeModel(QObject *parent)
    : QAbstractItemModel(parent),
      d(std::make_unique<ServiceTreeModelPrivate>(this, nullptr, nullptr))
{
}

ServiceTreeModel::~ServiceTreeModel() = default;

ServiceGroup *ServiceTreeModel::source() const
{
    return d->rows().group();
}

void ServiceTreeModel::setSource(ServiceGroup *group)
{
    const auto isChanged = std::make_shared<bool>(false);
    const auto reset = [this, groupRef = Detail::GroupRef::of(group), isChanged] {
        *isChanged = (groupRef ? groupRef->group() : nullptr) != source();
        if (!*isChanged)
            return;
        beginResetModel();
        d = std::make_unique<ServiceTreeModelPrivate>(this, groupRef, d.get());
        endResetModel();
    };
    d->changes.run(this, reset, [this, isChanged] {
        if (*isChanged)
            Q_EMIT sourceChanged(QPrivateSignal());
    });
}

QString ServiceTreeModel::restart(const QModelIndex &index)
{
    return d->ask(Follower::Request::Restart, index);
}

QString ServiceTreeModel::start(const QModelIndex &index)
{
    return d->ask(Follower::Request::Start, index);
}

QString ServiceTreeModel::stop(const QModelIndex &index)
{
    return d->ask(Follower::Request::Stop, index);
}

QModelIndex ServiceTreeModel::index(int row, int column, const QModelIndex &parent) const
{
    const ServiceTreeModelPrivate *node = d->under(parent);
    const bool exists =
        node && row >= 0 && row < node->rows().count() && column >= 0 && column < ColumnCount;
    return exists ? node->indexAt(row, column) : QModelIndex();
}

QModelIndex ServiceTreeModel::parent(const QModelIndex &child) const
{
    const auto place = d->placeOf(child);
    return place ? place->node->ownIndex() : QModelIndex();
}

int ServiceTreeModel::rowCount(const QModelIndex &parent) const
{
    const ServiceTreeModelPrivate *node = d->under(parent);
    return node ? node->rows().count() : 0;
}

int ServiceTreeModel::columnCount(const QModelIndex &) const
{
    return ColumnCount;
}

QVariant ServiceTreeModel::data(const QModelIndex &index, int role) const
{
    const auto place = d->placeOf(index);
    if (!place)
        return {};
    const ServiceInfo &info = place->info();
    switch (role) {
    case Qt::DisplayRole:
        if (index.column() == RestartsColumn)
            return info.totalRestarts; // so that it sorts as a number
        return cellText(info, index.column()).replace(u'\n', u' ');
    case Qt::ToolTipRole:
        return asToolTip(cellText(info, index.column()));
    default:
        return Roles::value(info, role);
    }
}

QVariant ServiceTreeModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
        return QAbstractItemModel::headerData(section, orientation, role);
    switch (section) {
    case NameColumn:
        return tr("Service");
    case StateColumn:
        return tr("State");
    case HealthColumn:
        return tr("Health");
    case RestartsColumn:
        return tr("Restarts");
    case MessageColumn:
        return tr("Message");
    default:
        return {};
    }
}

QHash<int, QByteArray> ServiceTreeModel::roleNames() const
{
    return Roles::names();
}

} // namespace Steward
