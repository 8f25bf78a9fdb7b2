#include "history/historyrows.h"

namespace Steward::Qml {

void HistoryRows::replace(int count, int prepended, Describe describe)
{
    if (const int kept = count - prepended; kept < m_count) {
        beginRemoveRows({}, kept, m_count - 1);
        m_count = kept;
        endRemoveRows();
    }
    if (prepended > 0)
        beginInsertRows({}, 0, prepended - 1);
    m_describe = std::move(describe);
    m_count += prepended;
    if (prepended > 0)
        endInsertRows();
    if (m_count < count) {
        beginInsertRows({}, m_count, count - 1);
        m_count = count;
        endInsertRows();
    }
    if (count > 0)
        Q_EMIT dataChanged(index(0), index(count - 1));
}

int HistoryRows::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : m_count;
}

QVariant HistoryRows::data(const QModelIndex &index, int role) const
{
    if (role != Qt::UserRole || !index.isValid() || index.row() >= m_count)
        return {};
    return m_describe(index.row());
}

QHash<int, QByteArray> HistoryRows::roleNames() const
{
    return {{Qt::UserRole, "values"}};
}

} // namespace Steward::Qml
