#pragma once

#include <QtCore/QObject>
#include <QtQml/qqmlregistration.h>

namespace Steward::Qml {

// How the QML files put health into words. No text is longer than 4,096 characters.
class HealthWords : public QObject
{
    Q_OBJECT
    QML_ELEMENT
    QML_SINGLETON

public:
    using QObject::QObject;

    // Takes a ServiceState and a Health. True if it is not at work, and nothing is wrong with it.
    Q_INVOKABLE static bool isInactive(int state, int health, bool isReady);
    Q_INVOKABLE static QString withoutHealthWord(const QString &message);
    Q_INVOKABLE static QString shortened(const QString &text);
    // The parts that are not empty, with a dot between them.
    Q_INVOKABLE static QString join(QStringList parts);
};

} // namespace Steward::Qml
