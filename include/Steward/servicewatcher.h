#pragma once

#include <Steward/servicegroup.h>

#include <QtCore/QVariantMap>

namespace Steward {

class ServiceWatcherPrivate;

/// Follows one service by name, and mirrors the properties of its Worker.
///
/// Use the watcher only on its own thread, where all of its changes happen. The watcher, the group
/// and the Worker may each be destroyed at any moment.
class STEWARD_CORE_EXPORT ServiceWatcher : public QObject
{
    Q_OBJECT
    /// The Controller or Supervisor in which the name is looked for.
    Q_PROPERTY(Steward::ServiceGroup *source READ source WRITE setSource NOTIFY sourceChanged)
    /// The service's name, or "parent/child".
    Q_PROPERTY(QString name READ name WRITE setName NOTIFY nameChanged)
    /// The latest news of the service.
    Q_PROPERTY(Steward::ServiceInfo info READ info NOTIFY infoChanged)
    /// Whether the service is Running.
    Q_PROPERTY(bool running READ isRunning NOTIFY runningChanged)
    /// Whether the service can take work.
    Q_PROPERTY(bool ready READ isReady NOTIFY readyChanged)
    /// The Worker's notifying properties, by name. Declared as a QVariant, so that qmllint accepts
    /// any key.
    Q_PROPERTY(QVariant properties READ properties NOTIFY propertiesChanged)

public:
    /// A watcher that follows nothing.
    explicit ServiceWatcher(QObject *parent = nullptr);
    ~ServiceWatcher() override;

    /// The group in which the name is looked for, or null.
    ServiceGroup *source() const;
    /// Looks for the name in \a group, before or after its start. Null follows nothing.
    void setSource(ServiceGroup *group);

    /// The name that was set.
    QString name() const;
    /// Follows the service of this name, whenever there is one. "parent/child" names a child of the
    /// Supervisor that runs as the service "parent", to any depth.
    void setName(const QString &name);

    /// The latest news of the service. While there is no such service, its `name` is empty.
    ServiceInfo info() const;
    /// Whether the service is Running.
    bool isRunning() const;
    /// As ServiceInfo::ready.
    bool isReady() const;

    /// The values of the Q_PROPERTYs that have a NOTIFY signal, of the service's Worker or of the
    /// QObject that it drives through Hooks. Empty unless the service is Running, and also while it
    /// is Unhealthy and its thread does not answer.
    ///
    /// They are read together, from the event loop of the Worker's thread, at most 30 times a
    /// second. The latest values always arrive. A property that holds a pointer is left out. So is
    /// one whose getter throws, with a warning.
    QVariantMap properties() const;

    /// Switches the service on. Returns an empty string, or why it was refused.
    Q_INVOKABLE QString start();
    /// Switches the service off, and does not wait for it to end. Returns an empty string, or why
    /// it was refused.
    Q_INVOKABLE QString stop();
    /// Restarts the service. Returns an empty string, or why it was refused.
    Q_INVOKABLE QString restart();

Q_SIGNALS:
    /// The source was set or destroyed.
    void sourceChanged(QPrivateSignal);
    /// The name was set.
    void nameChanged(QPrivateSignal);
    /// info() changed.
    void infoChanged(QPrivateSignal);
    /// isRunning() changed.
    void runningChanged(QPrivateSignal);
    /// isReady() changed.
    void readyChanged(QPrivateSignal);
    /// properties() changed.
    void propertiesChanged(QPrivateSignal);

private:
    friend class ServiceWatcherPrivate;
    std::unique_ptr<ServiceWatcherPrivate> d;
};

} // namespace Steward
