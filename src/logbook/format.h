#pragma once

#include "logbook/database.h"
#include "logbook/draft.h"

// The file's format, which docs/logbook.md describes. Users keep these files, so every later
// release has to read what this one writes.

namespace Steward::Private::Format {

// Judges a file by its header, because SQLite may write to a file that it opens as usual. An
// empty file passes.
Error checkHeader(const QString &file);
// Whether the database has its tables. One that is no logbook of this format fails.
bool checkTables(Database &database);
void createTables(Database &database);

// Adds the entry, or replaces the one with that id.
void store(Database &database, const Draft &draft, qint64 id);
// `condition` is the rest of the statement, after WHERE and AND. Unknown kinds are left out.
QList<LogbookEntry> load(Database &database, const QString &condition, const QVariantList &values);

// Conditions on a row of `entries`.
inline constexpr QLatin1StringView OpensSpan("kind IN ('Started', 'Resumed')");
inline constexpr QLatin1StringView
    BoundsSpan("kind IN ('Started', 'Resumed', 'Stopped', 'EndedUncleanly', 'Interrupted')");
inline constexpr QLatin1StringView
    TellsState("kind IN ('ServiceChanged', 'ServiceRemoved', 'CheckChanged')");

} // namespace Steward::Private::Format
