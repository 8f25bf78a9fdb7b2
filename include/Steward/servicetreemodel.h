#pragma once

#include <Steward/servicegroup.h>
#include <Steward/servicemodel.h>

#include <QtCore/QAbstractItemModel>

namespace Steward {

class ServiceTreeModelPrivate;

/// The services of a Controller or a Supervisor, in columns, for a QTreeView. The row of a service
/// from Supervisor::asService() has that supervisor's children under it, to any depth.
///
/// Each cell has its text on one line as `Qt::DisplayRole`, and in full as `Qt::ToolTipRole`,
/// escaped so that a tool tip shows it as it is. Each also has every ServiceModel::Role of its row.
///
/// Use the model only on its own thread, where all of its changes happen. It is reset only when its
/// source changes. A group's rows are removed if it is destroyed, on whichever thread.
///
/// A QTreeView lays out every row again whenever one comes or goes. So in a group of hundreds, rows
/// come and go in batches, up to 200 ms late for 10,000.
///
/// It makes one change at a time. If a slot runs an event loop during one, later changes wait until
/// that is complete, and so does a setSource().
class STEWARD_CORE_EXPORT ServiceTreeModel : public QAbstractItemModel
{
    Q_OBJECT
    /// The Controller or Supervisor whose services are the top rows.
    Q_PROPERTY(Steward::ServiceGroup *source READ source WRITE setSource NOTIFY sourceChanged)

public:
    /// The columns, in order.
    enum Column {
        NameColumn,
        StateColumn,
        HealthColumn, ///< Empty for a service that is not running, if nothing is wrong with it.
        RestartsColumn, ///< All its restarts, as a number.
        MessageColumn, ///< Its progress and its health message, or else its latest failure.
    };
    Q_ENUM(Column)

    /// An empty model.
    explicit ServiceTreeModel(QObject *parent = nullptr);
    ~ServiceTreeModel() override;

    /// The group whose services are the top rows, or null.
    ServiceGroup *source() const;
    /// Follows \a group, before or after its start. Null empties the model.
    void setSource(ServiceGroup *group);

    /// Restarts the service in the row of \a index. Returns an empty string, or why it was refused.
    Q_INVOKABLE QString restart(const QModelIndex &index);
    /// Switches that service on. Returns an empty string, or why it was refused.
    Q_INVOKABLE QString start(const QModelIndex &index);
    /// Switches that service off, and does not wait for it to end. Returns an empty string, or why
    /// it was refused.
    Q_INVOKABLE QString stop(const QModelIndex &index);

    /// The index of a cell; invalid for one that does not exist.
    QModelIndex index(int row, int column, const QModelIndex &parent = {}) const override;
    /// The row of the supervisor that \a child belongs to; invalid for a top row.
    QModelIndex parent(const QModelIndex &child) const override;
    using QObject::parent;
    /// The number of services under \a parent.
    int rowCount(const QModelIndex &parent = {}) const override;
    /// The number of columns, which is the same everywhere.
    int columnCount(const QModelIndex &parent = {}) const override;
    /// The value of one role; invalid for a cell that does not exist.
    QVariant data(const QModelIndex &index, int role = Qt::DisplayRole) const override;
    /// The translated title of a column.
    QVariant headerData(int section, Qt::Orientation orientation,
                        int role = Qt::DisplayRole) const override;
    /// The roles' names in QML.
    QHash<int, QByteArray> roleNames() const override;

Q_SIGNALS:
    /// The source was set or destroyed.
    void sourceChanged(QPrivateSignal);

private:
    friend class ServiceTreeModelPrivate;
    std::unique_ptr<ServiceTreeModelPrivate> d;
};

} // namespace Steward
