#pragma once

#include "logbook/entries/draft.h"
#include "logbook/file/database.h"

#include <optional>

// The file's format, which docs/logbook.md describes. Users keep these files, so every later
// release has to read what this one writes.

namespace Steward::Private::Format {

inline constexpr qint32 ApplicationId = 0x53747764; // "Stwd"
// Small pages keep a write down to a few blocks.
inline constexpr qint32 PageSize = 1'024;

Error refusalOfVersion(qint64 version);
// Whether the database has its tables. It fails if it has others.
bool checkTables(Database &database);
// Fails the database if it is damaged anywhere.
void checkEveryPage(Database &database);
void createTables(Database &database);

// The places in a Row of `entries`.
enum Column {
    Id,
    Time,
    KindName,
    ServiceName,
    Message,
    StateName,
    HealthName,
    Count,
    Until,
    Uptime,
    ErrorKindName,
    Causes,
    Stack,
    OutcomeJson,
    ColumnCount,
};

Row rowOf(const Draft &draft);
// For a row that may be garbled.
bool isEntry(const Row &row);
// For two versions of an entry: whether the first has been folded further, has gained its stack,
// or has been put right.
bool supersedes(const Row &row, const Row &other);
QDateTime timeOf(qint64 milliseconds);

qint64 latestId(Database &database);
// Adds the entry, or replaces the one with that id.
void store(Database &database, const Row &row,
           QLatin1StringView table = QLatin1StringView("entries"));
// `condition` is the rest of the statement, after WHERE.
void forEachEntry(Database &database, const QString &condition, const Row &values,
                  const std::function<bool(const Row &)> &visit);
// Leaves out the kinds that this release does not know.
QList<LogbookEntry> load(Database &database, const QString &condition, const Row &values);

// The row of `recorder`.
struct Writer
{
    qint64 token = 0;
    bool isRunning = false; // whether an end of its process would be unclean
    qint64 lastAlive = 0;
};

std::optional<Writer> lastWriter(Database &database);
void setLastWriter(Database &database, const Writer &writer);

// Conditions on a row of `entries`.
inline constexpr QLatin1StringView OpensSpan("kind IN ('Started', 'Resumed')");
inline constexpr QLatin1StringView
    BoundsSpan("kind IN ('Started', 'Resumed', 'Stopped', 'EndedUncleanly', 'Interrupted')");
inline constexpr QLatin1StringView
    TellsState("kind IN ('ServiceChanged', 'ServiceRemoved', 'CheckChanged')");
inline constexpr QLatin1StringView
    IsBadEnd("(kind = 'EndedUncleanly' OR (kind = 'Stopped' AND health IS 'Unhealthy'))");
inline constexpr QLatin1StringView IsRoutine("NOT (kind IN ('ServiceFailed', 'EndedUncleanly') OR "
                                             "(kind = 'Stopped' AND health IS 'Unhealthy'))");

} // namespace Steward::Private::Format
