#include "dashboard/faultindex.h"

#include "health/condition.h"

#include <Steward/ServiceModel>

#include <algorithm>

namespace Steward::Qml {

FaultIndex::FaultIndex(QObject *parent) : QObject(parent)
{
    m_announcement.setSingleShot(true);
    m_announcement.callOnTimeout(this, [this] {
        if (std::exchange(m_hasWorsened, false))
            Q_EMIT worsened();
        Q_EMIT changed();
    });
}

void FaultIndex::setModel(QAbstractItemModel *model)
{
    if (m_model)
        m_model->disconnect(this);
    m_model = model;
    readAll();
    if (!model)
        return;
    connect(model, &QAbstractItemModel::modelReset, this, &FaultIndex::readAll);
    connect(model, &QAbstractItemModel::rowsInserted, this,
            [this](const QModelIndex &, int first, int last) { insert(first, last); });
    connect(model, &QAbstractItemModel::rowsRemoved, this,
            [this](const QModelIndex &, int first, int last) {
                m_faults.erase(m_faults.begin() + first, m_faults.begin() + last + 1);
                announceSoon();
            });
    connect(model, &QAbstractItemModel::dataChanged, this,
            [this](const QModelIndex &first, const QModelIndex &last) {
                update(first.row(), last.row());
            });
}

int FaultIndex::count(int first, int last) const
{
    const std::span<const Fault> faults = within(first, last);
    return int(std::ssize(faults) - std::ranges::count(faults, Fault::None));
}

int FaultIndex::nearest(int from, int to) const
{
    const int step = from <= to ? 1 : -1;
    for (int row = from; row != to + step; row += step) {
        if (count(row, row) > 0)
            return row;
    }
    return -1;
}

int FaultIndex::worstOutside(int first, int last) const
{
    const auto worst = std::ranges::max_element(m_faults);
    if (worst == m_faults.end() || *worst == Fault::None
        || std::ranges::count(within(first, last), *worst) > 0) {
        return -1;
    }
    return int(worst - m_faults.begin());
}

// One that only waits for another is not at fault.
FaultIndex::Fault FaultIndex::read(int row) const
{
    using Private::Condition;
    const QModelIndex index = m_model->index(row, 0);
    const auto health = index.data(ServiceModel::HealthRole).value<Health>();
    if (health == Health::Ok)
        return Fault::None;
    const auto state = index.data(ServiceModel::StateRole).value<ServiceState>();
    switch (Private::conditionOf(state, health)) {
    case Condition::Unhealthy:
        return Fault::Major;
    case Condition::Degraded:
    case Condition::SlowToStart:
    case Condition::Off: // it is Degraded only if the application needs it
        return Fault::Minor;
    case Condition::Stopped: // after a shutdown, they all are
        return index.data(ServiceModel::CanRestartRole).toBool() ? Fault::Minor : Fault::None;
    default:
        return Fault::None;
    }
}

std::span<const FaultIndex::Fault> FaultIndex::within(int first, int last) const
{
    const int size = int(m_faults.size());
    const int begin = std::clamp(first, 0, size);
    return std::span(m_faults).subspan(begin, std::clamp(last + 1, begin, size) - begin);
}

void FaultIndex::readAll()
{
    m_faults.clear();
    insert(0, (m_model ? m_model->rowCount() : 0) - 1);
}

void FaultIndex::insert(int first, int last)
{
    m_faults.insert(m_faults.begin() + first, last + 1 - first, Fault::None);
    update(first, last);
    announceSoon();
}

void FaultIndex::update(int first, int last)
{
    for (int row = first; row <= last; ++row) {
        const Fault before = std::exchange(m_faults[row], read(row));
        m_hasWorsened |= m_faults[row] > before;
        if (m_faults[row] != before)
            announceSoon();
    }
}

void FaultIndex::announceSoon()
{
    if (!m_announcement.isActive())
        m_announcement.start(std::chrono::milliseconds(50));
}

} // namespace Steward::Qml
