#pragma once

#include <Steward/serviceinfo.h>

#include <QHash>
#include <QVariant>

// The roles of ServiceModel, which ServiceTreeModel has too.
namespace Steward::Roles {

// Invalid for any other role.
QVariant value(const ServiceInfo &info, int role);
// The roles whose values differ.
QList<int> changed(const ServiceInfo &before, const ServiceInfo &after);
// Their names in QML, with `display`.
QHash<int, QByteArray> names();

} // namespace Steward::Roles
