#pragma once

#include "stewardctl/console.h"

namespace Steward::Ctl {

// Prints what `status --json` would, for people: the verdict, and then a table.
void printStatus(const QJsonObject &status, const Console &console);

} // namespace Steward::Ctl
