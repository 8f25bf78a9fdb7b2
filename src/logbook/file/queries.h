#pragma once

#include "logbook/file/reading.h"

// What Logbook's functions of the same names give. These block.

namespace Steward::Private::Queries {

QList<LogbookEntry> entries(Reading &reading, const QDateTime &from, const QDateTime &to);
QList<LogbookEntry> stateAt(Reading &reading, const QDateTime &time);
int crashesInARow(Reading &reading);

} // namespace Steward::Private::Queries
