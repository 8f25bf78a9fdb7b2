#include "model/follower.h"
#include "model/roles.h"
#include "values/text.h"

#include <Steward/servicegroup.h>
#include <Steward/servicemodel.h>

#include <QPointer>

namespace Steward {

class ServiceModelPrivate final : public Follower::Observer
{
public:
    explicit ServiceModelPrivate(ServiceModel *q) : q(q) { follow(nullptr); }

    void follow(std::shared_ptr<Detail::GroupRef> group);
    int &countOf(Health health) { return counts[std::size_t(health)]; }
    QString ask(Follower::Request request, const QString &shownName) const;

    void aboutToInsert(int first, int last) override { q->beginInsertRows({}, first, last); }
    void inserted(int first, int last) override;
    void changed(int row, const ServiceInfo &before) override;
    void requestsForbidden(int first, int last) override;
    void aboutToRemove(int first, int last) override;
    void removed() override { q->endRemoveRows(); }
    void settled() override;
    void groupLost() override { Q_EMIT q->sourceChanged(ServiceModel::QPrivateSignal()); }

    ServiceModel *const q;
    std::optional<Follower> rows; // always set
    std::array<int, 3> counts{}; // the rows, by Health
    std::array<int, 3> announcedCounts{};
};

void ServiceModelPrivate::follow(std::shared_ptr<Detail::GroupRef> group)
{
    rows.emplace(std::move(group), q, *this);
    counts = {};
    for (int row = 0; row < rows->count(); ++row)
        ++countOf(rows->at(row).health);
}

void ServiceModelPrivate::inserted(int first, int last)
{
    for (int row = first; row <= last; ++row)
        ++countOf(rows->at(row).health);
    q->endInsertRows();
}

void ServiceModelPrivate::changed(int row, const ServiceInfo &before)
{
    --countOf(before.health);
    ++countOf(rows->at(row).health);
    if (const QList<int> roles = Roles::changed(before, rows->at(row)); !roles.isEmpty())
        Q_EMIT q->dataChanged(q->index(row), q->index(row), roles);
}

void ServiceModelPrivate::requestsForbidden(int first, int last)
{
    Q_EMIT q->dataChanged(q->index(first), q->index(last),
                          {ServiceModel::CanRestartRole, ServiceModel::CanSwitchRole});
}

void ServiceModelPrivate::aboutToRemove(int first, int last)
{
    q->beginRemoveRows({}, first, last);
    for (int row = first; row <= last; ++row)
        --countOf(rows->at(row).health);
}

void ServiceModelPrivate::settled()
{
    if (std::exchange(announcedCounts, counts) != counts)
        Q_EMIT q->countsChanged(ServiceModel::QPrivateSignal());
}

// The model shows a long name cut. If that fits several services, it does not choose.
QString ServiceModelPrivate::ask(Follower::Request request, const QString &shownName) const
{
    QStringList fitting;
    for (int row = 0; row < rows->count(); ++row) {
        if (Detail::shortened(rows->at(row).name) == shownName)
            fitting.append(rows->at(row).name);
    }
    return rows->ask(request, fitting.size() == 1 ? fitting.constFirst() : shownName);
}

ServiceModel::ServiceModel(QObject *parent)
    : QAbstractListModel(parent),
      d(std::make_unique<ServiceModelPrivate>(this))
{
}

ServiceModel::~ServiceModel() = default;

QObject *ServiceModel::source() const
{
    return d->rows->group();
}

void ServiceModel::setSource(QObject *controllerOrSupervisor)
{
    if (!Follower::isSource(controllerOrSupervisor))
        return;
    const auto group = Detail::GroupRef::of(qobject_cast<ServiceGroup *>(controllerOrSupervisor));
    const auto isChanged = std::make_shared<bool>(false);
    const auto reset = [this, group, isChanged] {
        *isChanged = (group ? group->group() : nullptr) != source();
        if (!*isChanged)
            return;
        beginResetModel();
        d->follow(group);
        endResetModel();
    };
    d->changes.run(this, reset, [this, isChanged] {
        const QPointer alive(this);
        d->settled();
        if (alive && *isChanged)
            Q_EMIT sourceChanged(QPrivateSignal());
    });
}

int ServiceModel::count() const
{
    return rowCount();
}

int ServiceModel::degradedCount() const
{
    return d->countOf(Health::Degraded);
}

int ServiceModel::unhealthyCount() const
{
    return d->countOf(Health::Unhealthy);
}

QString ServiceModel::restart(const QString &name)
{
    return d->ask(Follower::Request::Restart, name);
}

QString ServiceModel::start(const QString &name)
{
    return d->ask(Follower::Request::Start, name);
}

QString ServiceModel::stop(const QString &name)
{
    return d->ask(Follower::Request::Stop, name);
}

std::unique_ptr<ServiceModel> ServiceModel::childrenOf(int row) const
{
    const auto supervisor = hasIndex(row, 0) ? d->rows->supervisorAt(row) : nullptr;
    if (!supervisor)
        return nullptr;
    auto children = std::make_unique<ServiceModel>();
    children->d->follow(supervisor);
    children->d->settled();
    return children;
}

int ServiceModel::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : d->rows->count();
}

QVariant ServiceModel::data(const QModelIndex &index, int role) const
{
    if (!index.isValid() || index.row() >= rowCount())
        return {};
    return Roles::value(d->rows->at(index.row()), role == Qt::DisplayRole ? NameRole : role);
}

QHash<int, QByteArray> ServiceModel::roleNames() const
{
    return Roles::names();
}

} // namespace Steward
