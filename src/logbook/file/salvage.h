#pragma once

#include "logbook/file/database.h"

namespace Steward::Private {

// Copies what can still be read of a damaged logbook into another, which has empty tables.
void salvage(Database &damaged, Database &copy);

} // namespace Steward::Private
