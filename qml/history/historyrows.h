#pragma once

#include <QtCore/QAbstractListModel>
#include <QtQml/qqmlregistration.h>

#include <functional>

namespace Steward::Qml {

// A list whose rows are put into words only when a view shows them. Its one role, `values`, is a
// map. It is never reset, so the view keeps its place.
class HistoryRows : public QAbstractListModel
{
    Q_OBJECT
    QML_ANONYMOUS

public:
    using Describe = std::function<QVariantMap(int row)>;
    using QAbstractListModel::QAbstractListModel;

    // The first `prepended` of the `count` rows are new, and push the present ones down.
    void replace(int count, int prepended, Describe describe);

    int rowCount(const QModelIndex &parent = {}) const override;
    QVariant data(const QModelIndex &index, int role) const override;
    QHash<int, QByteArray> roleNames() const override;

private:
    int m_count = 0;
    Describe m_describe;
};

} // namespace Steward::Qml
