#pragma once

#include <Steward/error.h>

namespace Steward::Private {

// In a catch block: Error::fromCurrentException(), given the name of the exception's type. Only the
// platform can find that out.
Error describeCurrentException(const QString &thrower, QString (*typeName)());

// Whether Error::stack() has frames to give. It looks no names up.
bool hasStack(const Error &error);

} // namespace Steward::Private
