#pragma once

#include <QtCore/QObject>
#include <QtQml/qqmlregistration.h>

namespace Steward::Qml {

// Joins and cuts texts for the QML files, so that none is longer than 4,096 characters.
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
