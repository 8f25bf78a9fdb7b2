#include "model/follower.h"

#include "values/text.h"

#include <Steward/servicegroup.h>
#include <Steward/servicemodel.h>

#include <QLoggingCategory>
#include <QPointer>
#include <QScopeGuard>
#include <QTimer>

#include <algorithm>

namespace Steward {

namespace {

Q_LOGGING_CATEGORY(lcModel, "steward.model", QtInfoMsg)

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

Error refusalOf(Follower::Request request, ServiceGroup &group, const QString &name)
{
    switch (request) {
    case Follower::Request::Restart:
        return group.restartService(name);
    case Follower::Request::Start:
        return group.startService(name);
    case Follower::Request::Stop:
        break;
    }
    return refusalOfStop(group, name);
}

} // namespace

bool Follower::isSource(QObject *object)
{
    if (!object || qobject_cast<ServiceGroup *>(object))
        return true;
    qCWarning(lcModel) << "Refused: source must be a Controller or a Supervisor, not" << object;
    return false;
}

Follower::Follower(std::shared_ptr<Detail::GroupRef> group, QObject *owner, Observer &observer)
    : m_group(std::move(group)),
      m_observer(observer),
      m_receiver(m_group ? std::make_unique<QObject>(owner) : nullptr)
{
    if (!m_group)
        return;
    QList<ServiceInfo> snapshot;
    m_group->use([&](const ServiceGroup &followed) {
        connectTo(followed);
        snapshot = followed.services();
    });
    for (const ServiceInfo &info : std::as_const(snapshot)) {
        if (m_observer.wants(info.name))
            m_rows.push_back(std::make_unique<ServiceInfo>(info));
        m_newestInSnapshot = info.serial;
    }
}

void Follower::connectTo(const ServiceGroup &group)
{
    const QObject *receiver = m_receiver.get();
    QObject::connect(&group, &ServiceGroup::serviceAdded, receiver,
                     [this](const ServiceInfo &info) { hear(info); });
    QObject::connect(&group, &ServiceGroup::serviceChanged, receiver,
                     [this](const ServiceInfo &info) { hear(info); });
    QObject::connect(&group, &QObject::destroyed, receiver, [this] {
        m_observer.changes.run(
            m_receiver.get(), [this] { loseGroup(); },
            [this] {
                const QPointer alive(m_receiver.get());
                m_observer.settled();
                if (alive)
                    m_observer.groupLost();
            });
    });
    QObject::connect(&group, &ServiceGroup::stateChanged, receiver,
                     [this](ServiceGroup::State state) {
                         if (state == ServiceGroup::State::Stopping)
                             makeChange(&Follower::forbidRequests);
                     });
    QObject::connect(&group, &ServiceGroup::serviceAboutToBeRemoved, receiver,
                     [this](quint64 serial) { hearDeparture(serial); });
}

void Follower::makeChange(void (Follower::*change)())
{
    m_observer.changes.run(
        m_receiver.get(), [this, change] { (this->*change)(); }, [this] { m_observer.settled(); });
}

// A change may come before the addition, if an earlier receiver of that runs an event loop.
void Follower::hear(const ServiceInfo &info)
{
    const bool isKnown = hasRow(info.serial) || m_held.contains(info.serial);
    if (!isKnown && !m_observer.wants(info.name))
        return;
    const auto [place, isFirst] = m_held.try_emplace(info.serial, Held{info, !isKnown});
    if (std::optional<ServiceInfo> &latest = place->second.latest;
        !isFirst && latest && latest->revision < info.revision) {
        latest = info;
    }
    catchUpSoon();
}

// Of a child that comes and goes meanwhile nothing is kept, so what is held stays bounded.
void Follower::hearDeparture(quint64 serial)
{
    m_held.erase(serial);
    if (!hasRow(serial))
        return;
    m_held[serial] = {};
    catchUpSoon();
}

void Follower::catchUpSoon()
{
    if (!std::exchange(m_isCatchingUp, true))
        makeChange(&Follower::catchUp);
}

// By serial, so a child leaves before a later one takes its name.
void Follower::catchUp()
{
    const QPointer alive(m_receiver.get());
    const auto done = qScopeGuard([&] {
        if (alive)
            m_isCatchingUp = false;
    });
    while (alive && !m_held.empty()) {
        const auto next = m_held.extract(m_held.begin());
        const auto &[latest, isNew] = next.mapped();
        if (!latest)
            depart(next.key());
        else if (isNew)
            insert(*latest);
        else
            update(*latest);
    }
}

void Follower::insert(const ServiceInfo &info)
{
    if (info.serial <= m_newestInSnapshot)
        return;
    // Usually the end, but a nested event loop in another receiver can reorder signals.
    const int row = placeOf(info.serial);
    // If a later child has the same name, this one has already been removed.
    const auto tookItsName = [&info](const auto &later) { return later->name == info.name; };
    if (std::any_of(m_rows.begin() + row, m_rows.end(), tookItsName))
        return;
    if (row >= count() && waitForBatch()) {
        m_rows.insert(m_rows.begin() + row, std::make_unique<ServiceInfo>(info));
        ++m_arriving;
        return;
    }
    m_entering = info.serial;
    m_observer.aboutToInsert(row, row);
    m_entering = 0;
    m_rows.insert(m_rows.begin() + row, std::make_unique<ServiceInfo>(info));
    m_observer.inserted(row, row);
}

void Follower::update(const ServiceInfo &info)
{
    const int row = placeOf(info.serial);
    if (!holds(row, info.serial) || info.revision <= at(row).revision)
        return;
    const ServiceInfo before = std::exchange(*m_rows[row], info);
    if (row < count())
        m_observer.changed(row, before);
}

void Follower::depart(quint64 serial)
{
    const int row = placeOf(serial);
    if (!holds(row, serial))
        return;
    if (row >= count()) {
        m_rows.erase(m_rows.begin() + row);
        --m_arriving;
    } else if (waitForBatch()) {
        m_departed.insert(serial);
    } else {
        remove(row, row);
    }
}

// Whether a batch is to come. Begins one if the observer wants that.
bool Follower::waitForBatch()
{
    if (const Duration wait = m_observer.batchingTime(); !m_batchIsDue && wait > Duration::zero()) {
        m_batchIsDue = true;
        QTimer::singleShot(wait, m_receiver.get(), [this] { makeChange(&Follower::applyBatch); });
    }
    return m_batchIsDue;
}

void Follower::applyBatch()
{
    const QPointer alive(m_receiver.get());
    while (!m_departed.empty()) {
        const int first = placeOf(*m_departed.begin());
        int end = first;
        while (end < count() && m_departed.erase(at(end).serial) > 0)
            ++end;
        remove(first, end - 1);
        if (!alive)
            return;
    }
    m_batchIsDue = false;
    if (m_arriving == 0)
        return;
    const int first = count();
    const int last = first + m_arriving - 1;
    m_observer.aboutToInsert(first, last);
    m_arriving = 0;
    m_observer.inserted(first, last);
}

void Follower::remove(int first, int last)
{
    m_observer.aboutToRemove(first, last);
    m_rows.erase(m_rows.begin() + first, m_rows.begin() + last + 1);
    m_observer.removed();
}

void Follower::forbidRequests()
{
    const auto forbid = [](ServiceInfo &info) {
        const bool couldRestart = std::exchange(info.canRestart, false);
        return std::exchange(info.canSwitch, false) || couldRestart;
    };
    for (int row = count(); row < int(m_rows.size()); ++row)
        forbid(*m_rows[row]);
    // One call for each stretch of adjacent rows, as there may be many thousands.
    const QPointer alive(m_receiver.get());
    for (int row = 0; alive && row < count(); ++row) {
        const int first = row;
        while (row < count() && forbid(*m_rows[row]))
            ++row;
        if (row > first)
            m_observer.requestsForbidden(first, row - 1);
    }
}

void Follower::loseGroup()
{
    m_rows.resize(count());
    m_arriving = 0;
    m_departed.clear();
    if (count() > 0)
        remove(0, count() - 1);
}

int Follower::placeOf(quint64 serial) const
{
    const auto isEarlier = [serial](const auto &info) { return info->serial < serial; };
    return int(std::partition_point(m_rows.begin(), m_rows.end(), isEarlier) - m_rows.begin());
}

bool Follower::holds(int place, quint64 serial) const
{
    return place < int(m_rows.size()) && at(place).serial == serial;
}

bool Follower::hasRow(quint64 serial) const
{
    return serial == m_entering || holds(placeOf(serial), serial);
}

std::optional<int> Follower::rowOf(quint64 serial) const
{
    const int row = placeOf(serial);
    return row < count() && holds(row, serial) ? std::optional(row) : std::nullopt;
}

std::shared_ptr<Detail::GroupRef> Follower::supervisorAt(int row) const
{
    return m_group->supervisorOf(at(row).serial);
}

QString Follower::ask(Request request, const QString &name) const
{
    Error refusal;
    const auto send = [&](ServiceGroup &group) { refusal = refusalOf(request, group, name); };
    if (!m_group || !m_group->use(send))
        return ServiceModel::tr("the model has no source");
    return Detail::shortened(refusal.message());
}

} // namespace Steward
