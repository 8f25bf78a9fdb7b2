#pragma once

#include <QtCore/QObject>
#include <QtQml/qqmlregistration.h>

namespace Steward::Qml {

// Keeps the texts that the parts put together within the length that a view shows.
class HealthWords : public QObject
{
    Q_OBJECT
    QML_ELEMENT
    QML_SINGLETON

public:
    using QObject::QObject;

    Q_INVOKABLE static QString shortened(const QString &text);
    // The parts that are not empty, with a dot between them.
    Q_INVOKABLE static QString join(QStringList parts);
};

} // namespace Steward::Qml
