#pragma once

#include "dashboard/branch.h"
#include "model/changequeue.h"

#include <Steward/Controller>
#include <Steward/ServiceModel>

#include <QtCore/QPointer>
#include <QtCore/QSet>
#include <QtQml/qqmlregistration.h>

namespace Steward::Qml {

// The rows of HealthDashboard: the services, then the checks, and which of them are open. An open
// supervisor is followed by its children.
class DashboardModel : public QAbstractListModel
{
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(
        Steward::ServiceModel *services READ services WRITE setServices NOTIFY servicesChanged)

public:
    enum Role {
        IsCheckRole = Qt::UserRole + 100,
        IsPendingRole,
        ExpandedRole,
        DepthRole, // how many supervisors' rows it is under
        OwnerRole, // the ServiceModel that the row comes from
    };

    using QAbstractListModel::QAbstractListModel;

    ServiceModel *services() const { return m_root->model(); }
    void setServices(ServiceModel *model);

    Q_INVOKABLE void setExpanded(int row, bool expanded);

    int rowCount(const QModelIndex &parent = {}) const override;
    QVariant data(const QModelIndex &index, int role) const override;
    QHash<int, QByteArray> roleNames() const override;

Q_SIGNALS:
    void servicesChanged();

private:
    void replaceRoot(ServiceModel *model);
    void expand(int row, bool expanded);
    void followRoot(const ServiceModel *model);
    void mirror(Branch &branch);
    void showChildren(Branch &branch, int row);
    void hideChildren(Branch &branch, int row);
    void followController();
    void updateChecks();
    void readChecks();
    int serviceCount() const { return m_root->size(); }
    QVariant checkData(const HealthEntry &check, int role) const;

    Detail::ChangeQueue m_changes; // shared with the model of every branch
    std::unique_ptr<Branch> m_root = std::make_unique<Branch>();
    QPointer<Controller> m_controller; // null for a Supervisor, which has no checks
    QList<HealthEntry> m_checks; // with their texts already cut
    bool m_willReadChecks = false;
    bool m_polling = false;
    QSet<QString> m_expandedChecks;
};

} // namespace Steward::Qml
