#pragma once

#include <Steward/error.h>

namespace Steward::Detail {

// An Error that a caller may leave unread, as a base class does not pass [[nodiscard]] on.
struct IgnorableError : Error
{
};

// For the error of a function that did run. Unavailable would tell its caller that it is safe to
// try again, so each link of that kind becomes a Failure. The texts and the exception stay.
STEWARD_CORE_EXPORT Error asHavingRun(const Error &error);

// Whether Error::stack() has frames to give. It looks no names up.
STEWARD_CORE_EXPORT bool hasStack(const Error &error);

} // namespace Steward::Detail
