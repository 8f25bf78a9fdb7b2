#pragma once

#include <Steward/global.h>

#include <QtCore/QAbstractListModel>

#include <memory>

namespace Steward {

class ServiceModelPrivate;

/// One row for each service of a Controller or a Supervisor, in the order of adding.
///
/// Use the model only on its own thread, where all of its changes happen. It is reset only when its
/// source changes, and becomes empty if the source is destroyed. Texts are cut at 4,096 characters,
/// with a note that says so.
///
/// It makes one change at a time. If a slot runs an event loop during one, later changes wait until
/// that is complete, and so does a setSource().
class STEWARD_CORE_EXPORT ServiceModel : public QAbstractListModel
{
    Q_OBJECT
    /// The Controller or Supervisor whose services are listed.
    Q_PROPERTY(QObject *source READ source WRITE setSource NOTIFY sourceChanged)
    /// The number of rows.
    Q_PROPERTY(int count READ count NOTIFY countsChanged)
    /// How many rows are Degraded.
    Q_PROPERTY(int degradedCount READ degradedCount NOTIFY countsChanged)
    /// How many rows are Unhealthy.
    Q_PROPERTY(int unhealthyCount READ unhealthyCount NOTIFY countsChanged)

public:
    /// The roles. In QML, NameRole is `name`, StateTextRole is `stateText`, and so on.
    enum Role {
        NameRole = Qt::UserRole + 1, ///< QString; also `Qt::DisplayRole`.
        StateRole, ///< ServiceState.
        StateTextRole, ///< The state as a translated word.
        HealthRole, ///< Health.
        HealthMessageRole, ///< QString.
        RestartCountRole, ///< int.
        TotalRestartsRole, ///< qint64.
        ErrorTextRole, ///< The message of the latest failure.
        LastStartedRole, ///< QDateTime.
        LastStoppedRole, ///< QDateTime.
        NextRestartRole, ///< QDateTime.
        CanRestartRole, ///< bool.
        ErrorChainRole, ///< QStringList: the latest failure, and then each of its causes.
        StopErrorTextRole, ///< The message of the latest error that a run gave while ending.
        HistoryRole, ///< A QVariantList of HistoryEntry, oldest first.
        RestartDeadlineRole, ///< A QDeadlineTimer in Backoff, and otherwise invalid.
        DependsOnRole, ///< QStringList.
        BlockedByRole, ///< QString: the root cause, as in ServiceInfo::blockedBy.
        SwitchedOffRole, ///< bool.
        CanSwitchRole, ///< bool.
        ProgressTextRole, ///< QString.
        ProgressRole, ///< double: from 0 to 1, or negative if unknown.
        ProgressReportsRole, ///< quint64: rises with each report.
        ReadyRole, ///< bool.
    };
    Q_ENUM(Role)

    /// An empty model.
    explicit ServiceModel(QObject *parent = nullptr);
    ~ServiceModel() override;

    /// The object whose services are listed, or null.
    QObject *source() const;
    /// Follows \a controllerOrSupervisor, before or after its start. Null empties the model.
    /// Any other object is refused with a warning, and the source stays as it was.
    void setSource(QObject *controllerOrSupervisor);

    /// The number of rows.
    int count() const;
    /// The number of rows whose health is Degraded.
    int degradedCount() const;
    /// The number of rows whose health is Unhealthy.
    int unhealthyCount() const;

    /// Restarts the named service. Returns an empty string, or why it was refused.
    Q_INVOKABLE QString restart(const QString &name);
    /// Switches the named service on. Returns an empty string, or why it was refused.
    Q_INVOKABLE QString start(const QString &name);
    /// Switches the named service off, and does not wait for it to end. Returns an empty string, or
    /// why it was refused. An error from its `stop` appears later, in StopErrorTextRole.
    Q_INVOKABLE QString stop(const QString &name);

    /// A new model of the children of the Supervisor in \a row, which follows that supervisor from
    /// then on. Null if the row is any other service.
    std::unique_ptr<ServiceModel> childrenOf(int row) const;

    /// The number of services.
    int rowCount(const QModelIndex &parent = {}) const override;
    /// The value of one Role; invalid for a row that does not exist.
    QVariant data(const QModelIndex &index, int role) const override;
    /// The roles' names in QML.
    QHash<int, QByteArray> roleNames() const override;

Q_SIGNALS:
    /// The source was set or destroyed.
    void sourceChanged(QPrivateSignal);
    /// count(), degradedCount() or unhealthyCount() changed.
    void countsChanged(QPrivateSignal);

private:
    friend class ServiceModelPrivate;
    std::unique_ptr<ServiceModelPrivate> d;
};

} // namespace Steward
