#pragma once

#include <QtCore/QTimer>
#include <QtCore/QVariant>
#include <QtQml/qqmlregistration.h>

namespace Steward::Qml {

// The time until a moment, in words. It wakes once a second, while it is active and time is left.
class RetryCountdown : public QObject
{
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(QVariant due READ due WRITE setDue NOTIFY dueChanged)
    Q_PROPERTY(bool active READ isActive WRITE setActive NOTIFY activeChanged)
    Q_PROPERTY(bool running READ isRunning NOTIFY refreshed)
    Q_PROPERTY(QString text READ text NOTIFY refreshed)

public:
    explicit RetryCountdown(QObject *parent = nullptr);

    QVariant due() const { return m_due; }
    void setDue(const QVariant &due);
    bool isActive() const { return m_active; }
    void setActive(bool active);
    bool isRunning() const { return m_timer.isActive(); }
    QString text() const;

Q_SIGNALS:
    void dueChanged();
    void activeChanged();
    void refreshed();

private:
    void refresh();

    QVariant m_due; // a QDeadlineTimer, or invalid for no countdown
    bool m_active = false;
    qint64 m_seconds = 0;
    QTimer m_timer{this};
};

} // namespace Steward::Qml
