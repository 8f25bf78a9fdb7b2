#pragma once

#include <Steward/error.h>

namespace Steward::Private {

// The readable name of the type of the exception being handled, whatever it derives from. The
// platform defines it.
QString currentExceptionType();

// Whether Error::stack() has frames to give. It looks no names up.
bool hasStack(const Error &error);

} // namespace Steward::Private
