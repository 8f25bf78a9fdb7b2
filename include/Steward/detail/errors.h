#pragma once

#include <Steward/error.h>

namespace Steward::Detail {

// For the error of a function that did run. Unavailable would tell its caller that it is safe to
// try again, so each link of that kind becomes a Failure. The texts and the exception stay.
STEWARD_CORE_EXPORT Error asHavingRun(const Error &error);

} // namespace Steward::Detail
