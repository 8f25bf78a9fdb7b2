#pragma once

#include "model/treeaccess.h"

#include <Steward/Controller>
#include <Steward/ServiceTreeModel>

#include <QtCore/QPointer>
#include <QtCore/QSet>
#include <QtQml/qqmlregistration.h>

namespace Steward::Qml {

// The rows of HealthDashboard: a ServiceTreeModel laid flat, then the checks, and which of them are
// open. An open supervisor is followed by its children. A "row" counts under its parent in the
// tree, and a "place" within the whole list.
class DashboardModel : public QAbstractListModel
{
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(Steward::ServiceTreeModel *tree READ tree CONSTANT)

public:
    enum Role {
        IsCheckRole = Qt::UserRole + 100,
        IsPendingRole,
        ExpandedRole,
        DepthRole, // how many supervisors' rows it is under
        TreeIndexRole,
    };

    explicit DashboardModel(QObject *parent = nullptr);

    ServiceTreeModel *tree() { return &m_tree; }

    Q_INVOKABLE void setExpanded(int place, bool expanded);

    int rowCount(const QModelIndex &parent = {}) const override;
    QVariant data(const QModelIndex &index, int role) const override;
    QHash<int, QByteArray> roleNames() const override;

private:
    void followRows();
    bool showsRowsOf(const QModelIndex &parent) const;
    int placesBefore(int row, const QModelIndex &parent) const;
    int placesUnder(const QModelIndex &parent) const;
    int placeOf(int row, const QModelIndex &parent) const;
    int placeOf(const QModelIndex &service) const;
    QModelIndex serviceAt(int offset, const QModelIndex &parent = {}) const;
    void expand(int place, bool expanded);
    void open(const QModelIndex &service);
    void close(const QModelIndex &service);
    void followController();
    void updateChecks();
    void readChecks();
    int serviceCount() const { return placesUnder({}); }
    QVariant checkData(const HealthEntry &check, int role) const;

    ServiceTreeModel m_tree{this};
    const Detail::ChangeQueue m_changes = Detail::changeQueueOf(m_tree);
    QList<QPersistentModelIndex> m_open; // in the tree, by place; all of them are shown
    QPointer<Controller> m_controller; // null for a Supervisor, which has no checks
    QList<HealthEntry> m_checks; // with their texts already cut
    bool m_willReadChecks = false;
    bool m_polling = false;
    QSet<QString> m_expandedChecks;
};

} // namespace Steward::Qml
