#pragma once

#include "stewardctl/arguments.h"
#include "stewardctl/console.h"
#include "stewardctl/failure.h"

// Each of these may throw a Failure.

namespace Steward::Ctl {

ExitCode showStatus(const Arguments &arguments, const Console &console);
// For restart, start and stop.
ExitCode giveOrder(const Arguments &arguments, const Console &console);
ExitCode watch(const Arguments &arguments, const Console &console);
ExitCode showStacks(const Arguments &arguments, const Console &console);
// Only in a build with Steward::Logbook.
ExitCode showLog(const Arguments &arguments, const Console &console);

} // namespace Steward::Ctl
