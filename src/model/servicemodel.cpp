#include <Steward/detail/text.h>
#include <Steward/servicegroup.h>
#include <Steward/servicemodel.h>

#include <QLoggingCategory>
#include <QPointer>

#include <algorithm>
#include <deque>
#include <functional>

namespace Steward {

namespace {

Q_LOGGING_CATEGORY(lcModel, "steward.model", QtInfoMsg)

QString stateText(ServiceState state)
{
    switch (state) {
    case ServiceState::Pending:
        return ServiceModel::tr("Pending");
    case ServiceState::Starting:
        return ServiceModel::tr("Starting");
    case ServiceState::Running:
        return ServiceModel::tr("Running");
    case ServiceState::Backoff:
        return ServiceModel::tr("Backoff");
    case ServiceState::Stopping:
        return ServiceModel::tr("Stopping");
    case ServiceState::Stopped:
        return ServiceModel::tr("Stopped");
    case ServiceState::Completed:
        return ServiceModel::tr("Completed");
    case ServiceState::Failed:
        return ServiceModel::tr("Failed");
    case ServiceState::Waiting:
        return ServiceModel::tr("Waiting");
    case ServiceState::Off:
        return ServiceModel::tr("Off");
    case ServiceState::Abandoned:
        break;
    }
    return ServiceModel::tr("Abandoned");
}

template <auto Field>
QVariant field(const ServiceInfo &info)
{
    return QVariant::fromValue(info.*Field);
}

template <auto Field>
QVariant text(const ServiceInfo &info)
{
    return Detail::shortened(info.*Field);
}

QStringList eachShortened(QStringList texts)
{
    for (QString &text : texts)
        text = Detail::shortened(text);
    return texts;
}

// Error::message() would join the whole texts, which may be megabytes long.
template <auto Field>
QVariant message(const ServiceInfo &info)
{
    return Detail::shortened(eachShortened((info.*Field).chain()).join(u": "));
}

QVariant errorChain(const ServiceInfo &info)
{
    return eachShortened(info.error.chain());
}

QVariant dependsOn(const ServiceInfo &info)
{
    return eachShortened(info.dependsOn);
}

// A QVariantList, which QML reads whether or not the application imports Steward.
QVariant history(const ServiceInfo &info)
{
    QVariantList entries;
    entries.reserve(info.history.size());
    for (const HistoryEntry &entry : info.history)
        entries.append(QVariant::fromValue(entry));
    return entries;
}

QVariant restartDeadline(const ServiceInfo &info)
{
    return info.state == ServiceState::Backoff ? QVariant::fromValue(info.restartDeadline)
                                               : QVariant();
}

struct RoleDescription
{
    ServiceModel::Role role;
    const char *name;
    QVariant (*value)(const ServiceInfo &);
};

// In the order of ServiceModel::Role.
constexpr auto Roles = std::to_array<RoleDescription>({
    {ServiceModel::NameRole, "name", text<&ServiceInfo::name>},
    {ServiceModel::StateRole, "state", field<&ServiceInfo::state>},
    {ServiceModel::StateTextRole, "stateText",
     [](const ServiceInfo &info) { return QVariant(stateText(info.state)); }},
    {ServiceModel::HealthRole, "health", field<&ServiceInfo::health>},
    {ServiceModel::HealthMessageRole, "healthMessage", text<&ServiceInfo::healthMessage>},
    {ServiceModel::RestartCountRole, "restartCount", field<&ServiceInfo::restartCount>},
    {ServiceModel::TotalRestartsRole, "totalRestarts", field<&ServiceInfo::totalRestarts>},
    {ServiceModel::ErrorTextRole, "errorText", message<&ServiceInfo::error>},
    {ServiceModel::LastStartedRole, "lastStarted", field<&ServiceInfo::lastStarted>},
    {ServiceModel::LastStoppedRole, "lastStopped", field<&ServiceInfo::lastStopped>},
    {ServiceModel::NextRestartRole, "nextRestart", field<&ServiceInfo::nextRestart>},
    {ServiceModel::CanRestartRole, "canRestart", field<&ServiceInfo::canRestart>},
    {ServiceModel::ErrorChainRole, "errorChain", errorChain},
    {ServiceModel::StopErrorTextRole, "stopErrorText", message<&ServiceInfo::stopError>},
    {ServiceModel::HistoryRole, "history", history},
    {ServiceModel::RestartDeadlineRole, "restartDeadline", restartDeadline},
    {ServiceModel::DependsOnRole, "dependsOn", dependsOn},
    {ServiceModel::BlockedByRole, "blockedBy", text<&ServiceInfo::blockedBy>},
    {ServiceModel::SwitchedOffRole, "switchedOff", field<&ServiceInfo::switchedOff>},
    {ServiceModel::CanSwitchRole, "canSwitch", field<&ServiceInfo::canSwitch>},
    {ServiceModel::ProgressTextRole, "progressText", text<&ServiceInfo::progressText>},
    {ServiceModel::ProgressRole, "progress", field<&ServiceInfo::progress>},
    {ServiceModel::ProgressReportsRole, "progressReports", field<&ServiceInfo::progressReports>},
});

// A refusal is there at once. But a quick `stop` may have failed by now too, and that is none.
Error refusalOfStop(ServiceGroup &group, const QString &name)
{
    const std::optional<ServiceInfo> before = group.serviceInfo(name);
    const QFuture<Error> ended = group.stopService(name);
    if (!ended.isFinished())
        return {};
    const std::optional<ServiceInfo> after = group.serviceInfo(name);
    const bool wasAccepted = before && before->canSwitch && after && after->switchedOff;
    return wasAccepted ? Error() : ended.result();
}

} // namespace

// The rows start as a snapshot of the source. A signal that was already queued by then can be older
// than the snapshot, so serials and revisions are compared to ignore such signals.
class ServiceModelPrivate
{
public:
    explicit ServiceModelPrivate(ServiceModel *q) : q(q) { }

    void follow(const ServiceGroup *followed);
    void insert(const ServiceInfo &info);
    void update(const ServiceInfo &info);
    void remove(quint64 serial);
    void forbidRequests();
    void loseSource();
    void clear();
    int &countOf(Health health) { return counts[std::size_t(health)]; }
    void announceCounts();
    int placeOf(quint64 serial) const;
    std::optional<int> rowOf(quint64 serial) const;
    QString fullName(const QString &shown) const;
    template <class Request>
    QString refusalOf(Request request, const QString &shownName) const;

    ServiceModel *const q;
    QPointer<ServiceGroup> source;
    std::unique_ptr<QObject> connections; // deleting it also drops the signals that are queued
    std::deque<std::unique_ptr<ServiceInfo>> rows; // by serial
    quint64 newestInSnapshot = 0;
    std::array<int, 3> counts{}; // the rows, by Health
    std::array<int, 3> announcedCounts{};
};

void ServiceModelPrivate::follow(const ServiceGroup *followed)
{
    connections = std::make_unique<QObject>(q);
    const QObject *context = connections.get();
    QObject::connect(followed, &ServiceGroup::serviceAdded, context,
                     [this](const ServiceInfo &info) { insert(info); });
    QObject::connect(followed, &ServiceGroup::serviceChanged, context,
                     [this](const ServiceInfo &info) { update(info); });
    QObject::connect(followed, &QObject::destroyed, context, [this] { loseSource(); });
    QObject::connect(followed, &ServiceGroup::stateChanged, context,
                     [this](ServiceGroup::State state) {
                         if (state == ServiceGroup::State::Stopping)
                             forbidRequests();
                     });
    QObject::connect(followed, &ServiceGroup::serviceAboutToBeRemoved, context,
                     [this](quint64 serial) { remove(serial); });

    const QList<ServiceInfo> snapshot = followed->services();
    for (const ServiceInfo &info : snapshot) {
        rows.push_back(std::make_unique<ServiceInfo>(info));
        ++countOf(info.health);
        newestInSnapshot = info.serial;
    }
}

void ServiceModelPrivate::insert(const ServiceInfo &info)
{
    if (info.serial <= newestInSnapshot)
        return;
    // Usually the end, but a nested event loop in another receiver can reorder signals.
    const int row = placeOf(info.serial);
    // If a later child has the same name, this one has already been removed.
    const auto tookItsName = [&info](const auto &later) { return later->name == info.name; };
    if (std::any_of(rows.begin() + row, rows.end(), tookItsName))
        return;
    q->beginInsertRows({}, row, row);
    rows.insert(rows.begin() + row, std::make_unique<ServiceInfo>(info));
    ++countOf(info.health);
    q->endInsertRows();
    announceCounts();
}

void ServiceModelPrivate::update(const ServiceInfo &info)
{
    const std::optional<int> row = rowOf(info.serial);
    if (!row || info.revision <= rows[*row]->revision)
        return;

    const ServiceInfo before = std::exchange(*rows[*row], info);
    --countOf(before.health);
    ++countOf(info.health);
    QList<int> changed;
    for (const RoleDescription &role : Roles) {
        if (role.value(before) != role.value(info))
            changed.append(role.role);
    }
    const QPointer alive(q);
    if (!changed.isEmpty())
        Q_EMIT q->dataChanged(q->index(*row), q->index(*row), changed);
    if (alive)
        announceCounts();
}

void ServiceModelPrivate::remove(quint64 serial)
{
    if (const std::optional<int> row = rowOf(serial)) {
        q->beginRemoveRows({}, *row, *row);
        --countOf(rows[*row]->health);
        rows.erase(rows.begin() + *row);
        q->endRemoveRows();
        announceCounts();
    }
}

void ServiceModelPrivate::forbidRequests()
{
    const auto forbid = [](ServiceInfo &info) {
        const bool couldRestart = std::exchange(info.canRestart, false);
        return std::exchange(info.canSwitch, false) || couldRestart;
    };
    // One signal for each stretch of adjacent rows, as there may be many thousands. This counts
    // rows and keeps no iterator, because a receiver may change the rows or the source.
    const QPointer<QObject> sameSource = connections.get();
    for (int row = 0; sameSource && row < int(rows.size()); ++row) {
        const int first = row;
        while (row < int(rows.size()) && forbid(*rows[row]))
            ++row;
        if (row > first) {
            Q_EMIT q->dataChanged(q->index(first), q->index(row - 1),
                                  {ServiceModel::CanRestartRole, ServiceModel::CanSwitchRole});
        }
    }
}

void ServiceModelPrivate::loseSource()
{
    connections.reset();
    if (!rows.empty()) {
        q->beginRemoveRows({}, 0, int(rows.size()) - 1);
        clear();
        q->endRemoveRows();
    }
    announceCounts();
    Q_EMIT q->sourceChanged(ServiceModel::QPrivateSignal());
}

void ServiceModelPrivate::clear()
{
    rows.clear();
    counts = {};
    newestInSnapshot = 0;
}

void ServiceModelPrivate::announceCounts()
{
    if (std::exchange(announcedCounts, counts) != counts)
        Q_EMIT q->countsChanged(ServiceModel::QPrivateSignal());
}

int ServiceModelPrivate::placeOf(quint64 serial) const
{
    const auto isEarlier = [serial](const auto &info) { return info->serial < serial; };
    return int(std::partition_point(rows.begin(), rows.end(), isEarlier) - rows.begin());
}

std::optional<int> ServiceModelPrivate::rowOf(quint64 serial) const
{
    const int row = placeOf(serial);
    return row < int(rows.size()) && rows[row]->serial == serial ? std::optional(row)
                                                                 : std::nullopt;
}

// The service's whole name, for one that the model shows cut. If several match, it does not choose.
QString ServiceModelPrivate::fullName(const QString &shown) const
{
    QStringList fitting;
    for (const auto &info : rows) {
        if (Detail::shortened(info->name) == shown)
            fitting.append(info->name);
    }
    return fitting.size() == 1 ? fitting.constFirst() : shown;
}

template <class Request>
QString ServiceModelPrivate::refusalOf(Request request, const QString &shownName) const
{
    return source ? Detail::shortened(std::invoke(request, *source, fullName(shownName)).message())
                  : ServiceModel::tr("the model has no source");
}

ServiceModel::ServiceModel(QObject *parent)
    : QAbstractListModel(parent),
      d(std::make_unique<ServiceModelPrivate>(this))
{
}

ServiceModel::~ServiceModel() = default;

QObject *ServiceModel::source() const
{
    return d->source;
}

void ServiceModel::setSource(QObject *controllerOrSupervisor)
{
    if (controllerOrSupervisor == d->source)
        return;
    auto *group = qobject_cast<ServiceGroup *>(controllerOrSupervisor);
    if (controllerOrSupervisor && !group) {
        qCWarning(lcModel) << "Refused: source must be a Controller or a Supervisor, not"
                           << controllerOrSupervisor;
        return;
    }

    beginResetModel();
    d->connections.reset();
    d->clear();
    d->source = group;
    if (group)
        d->follow(group);
    endResetModel();
    d->announceCounts();
    Q_EMIT sourceChanged(QPrivateSignal());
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
    return d->refusalOf(&ServiceGroup::restartService, name);
}

QString ServiceModel::start(const QString &name)
{
    return d->refusalOf(&ServiceGroup::startService, name);
}

QString ServiceModel::stop(const QString &name)
{
    return d->refusalOf(refusalOfStop, name);
}

int ServiceModel::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : int(d->rows.size());
}

QVariant ServiceModel::data(const QModelIndex &index, int role) const
{
    const auto place = std::size_t(role == Qt::DisplayRole ? 0 : role - NameRole);
    if (!index.isValid() || index.row() >= rowCount() || place >= Roles.size())
        return {};
    return Roles[place].value(*d->rows[index.row()]);
}

QHash<int, QByteArray> ServiceModel::roleNames() const
{
    QHash<int, QByteArray> names{{Qt::DisplayRole, QByteArrayLiteral("display")}};
    for (const RoleDescription &role : Roles)
        names.insert(role.role, QByteArray(role.name));
    return names;
}

} // namespace Steward
