#pragma once

#include <QString>

namespace Steward::Platform {

// The readable name of the type of the exception being handled, whatever it derives from.
QString currentExceptionType();

} // namespace Steward::Platform
