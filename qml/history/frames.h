#pragma once

#include <QtCore/QStringList>

namespace Steward::Qml {

// The frames of a stack that are not those of Steward, Qt, the standard library or the system, with
// their template arguments left out. Each frame is "function at place", as in Error::stack().
QStringList applicationFrames(const QStringList &stack);

} // namespace Steward::Qml
