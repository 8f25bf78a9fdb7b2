#pragma once

#include "logbook/store.h"

// What AbstractLogbook's functions of the same names give. These block.

namespace Steward::Private::Queries {

QList<LogbookEntry> entries(Store &store, const QDateTime &from, const QDateTime &to);
QList<LogbookEntry> stateAt(Store &store, const QDateTime &time);

} // namespace Steward::Private::Queries
