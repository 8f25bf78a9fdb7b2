#pragma once

#include <Steward/Controller>
#include <Steward/ServiceModel>

#include <QtCore/QPointer>
#include <QtCore/QSet>
#include <QtQml/qqmlregistration.h>

namespace Steward::Qml {

// The rows of HealthDashboard: the services, then the checks, and which of them are open.
class DashboardModel : public QAbstractListModel
{
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(
        Steward::ServiceModel *services READ services WRITE setServices NOTIFY servicesChanged)

public:
    enum Role { IsCheckRole = Qt::UserRole + 100, IsPendingRole, ExpandedRole };

    using QAbstractListModel::QAbstractListModel;

    ServiceModel *services() const { return m_services; }
    void setServices(ServiceModel *services);

    Q_INVOKABLE void setExpanded(int row, bool expanded);

    int rowCount(const QModelIndex &parent = {}) const override;
    QVariant data(const QModelIndex &index, int role) const override;
    QHash<int, QByteArray> roleNames() const override;

Q_SIGNALS:
    void servicesChanged();

private:
    void mirrorServices();
    void followController();
    void updateChecks();
    int serviceCount() const { return m_services ? m_services->count() : 0; }
    QString nameAt(int row) const;
    QVariant checkData(const HealthEntry &check, int role) const;

    QPointer<ServiceModel> m_services;
    QPointer<Controller> m_controller; // null for a Supervisor, which has no checks
    QList<HealthEntry> m_checks; // with their texts already cut
    bool m_polling = false;
    QSet<QString> m_expanded;
};

} // namespace Steward::Qml
