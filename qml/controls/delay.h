#pragma once

#include <QtCore/QTimer>
#include <QtQml/qqmlregistration.h>

namespace Steward::Qml {

// A single-shot timer. QML's own is described in the module QtQml, which Debian packages apart, so
// qmllint may not know it.
class Delay : public QObject
{
    Q_OBJECT
    QML_ELEMENT
    // In milliseconds. It counts from the next start.
    Q_PROPERTY(int interval MEMBER m_interval NOTIFY intervalChanged)

public:
    explicit Delay(QObject *parent = nullptr) : QObject(parent)
    {
        m_timer.setSingleShot(true);
        m_timer.callOnTimeout(this, &Delay::triggered);
    }

    Q_INVOKABLE bool isRunning() const { return m_timer.isActive(); }
    Q_INVOKABLE void restart() { m_timer.start(m_interval); }
    // Does nothing while it is running.
    Q_INVOKABLE void start()
    {
        if (!isRunning())
            restart();
    }

Q_SIGNALS:
    void intervalChanged();
    void triggered();

private:
    int m_interval = 0;
    QTimer m_timer{this};
};

} // namespace Steward::Qml
