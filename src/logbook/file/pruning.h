#pragma once

#include "logbook/file/database.h"

namespace Steward::Private {

// Outside a transaction. If the entries come near `maxBytes`, this makes room for many more.
void prune(Database &database, qint64 maxBytes);

} // namespace Steward::Private
