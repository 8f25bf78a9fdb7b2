#include "logbook/file/pruning.h"

#include "logbook/file/format.h"
#include "logbook/file/runfolding.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

// Roughly what a row takes in the file.
constexpr QLatin1StringView RowBytes("64 + ifnull(length(service), 0) + ifnull(length(message), 0) "
                                     "+ ifnull(length(causes), 0) + ifnull(length(stack), 0) "
                                     "+ ifnull(length(outcome), 0)");

qint64 usedBytes(Database &database)
{
    return (database.number(u"PRAGMA page_count"_s) - database.number(u"PRAGMA freelist_count"_s))
           * database.number(u"PRAGMA page_size"_s);
}

// The id from which on the routine entries take `bytes`, or else the first of them.
qint64 latestRoutineFrom(Database &database, qint64 bytes)
{
    qint64 id = 0;
    database.forEachRow(
        u"SELECT id, %1 FROM entries WHERE %2 ORDER BY id DESC"_s.arg(RowBytes, Format::IsRoutine),
        {}, [&](const Row &row) {
            id = row[0].toLongLong();
            return (bytes -= row[1].toLongLong()) > 0;
        });
    return id;
}

// How far from `cut` the entries that meet the condition can be deleted, for a journal of about
// `bytes`. It is never past the newest entry, so an id is never used twice.
qint64 nextCut(Database &database, qint64 cut, QLatin1StringView goes, qint64 bytes)
{
    constexpr qint64 Sector = 4'096; // the journal takes the neighbours of each changed row too
    qint64 passed = 0;
    database.forEachRow(
        u"SELECT id, %1, %2 FROM entries WHERE id >= ? ORDER BY id"_s.arg(RowBytes, goes), {cut},
        [&](const Row &row) {
            cut = row[0].toLongLong();
            if (bytes <= 0)
                return false;
            if (row[2].toBool())
                bytes -= row[1].toLongLong() + std::min(std::exchange(passed, 0), Sector);
            else
                passed += row[1].toLongLong();
            return true;
        });
    return cut;
}

// Deletes the entries before `cut` that meet the condition. If that is in the middle of a span, the
// span's opening and the latest state of each service stay, moved up to the cut. Otherwise a
// service that has long been running would vanish from the timeline.
void deleteBefore(Database &database, qint64 cut, QLatin1StringView goes, qint64 mostBytesKept)
{
    const Row bound = database.row(
        u"SELECT id, %1 FROM entries WHERE id < ? AND %2 ORDER BY id DESC LIMIT 1"_s.arg(
            Format::OpensSpan, Format::BoundsSpan),
        {cut});
    if (!bound.value(1).toBool()) {
        database.execute(u"DELETE FROM entries WHERE id < ? AND %1"_s.arg(goes), {cut});
        return;
    }

    const QVariant &opening = bound.front();
    database.execute(
        u"DELETE FROM entries WHERE id < ?1 AND id != ?2 AND %1 AND "
        "(kind = 'ServiceRemoved' OR id NOT IN (SELECT max(id) FROM entries "
        "WHERE id > ?2 AND id < ?1 AND %2 GROUP BY service))"_s.arg(goes, Format::TellsState),
        {cut, opening});
    const QString isKeptState = u"id < ?1 AND "_s + Format::TellsState;
    if (database.number(u"SELECT total(%1) FROM entries WHERE %2"_s.arg(RowBytes, isKeptState),
                        {cut})
        > mostBytesKept) {
        database.execute(u"DELETE FROM entries WHERE "_s + isKeptState, {cut});
    }

    const qint64 time =
        database.number(u"SELECT max(time) FROM entries WHERE id IN (?, ?)"_s, {cut, opening});
    database.execute(u"UPDATE entries SET time = ?2, until = ?2, count = 0, uptime = 0 "
                     "WHERE until <= ?2 AND "_s
                         + isKeptState,
                     {cut, time});
    database.execute(u"UPDATE entries SET kind = 'Resumed', time = ?2, until = ?2, count = 1, "
                     "message = 'older entries were deleted' WHERE id = ?1"_s,
                     {opening, time});
}

} // namespace

void prune(Database &database, qint64 maxBytes)
{
    // The last eighth is for the companions, and for the write that crosses the line.
    if (usedBytes(database) <= maxBytes / 8 * 7)
        return;
    const auto isCrowded = [&] { return usedBytes(database) > maxBytes / 16 * 13; };
    database.execute(u"BEGIN IMMEDIATE"_s);
    foldRepeatedRuns(database, isCrowded);
    database.execute(u"COMMIT"_s);

    // Each step is a transaction, which keeps the journal small.
    const qint64 stepBytes = std::max(maxBytes, usedBytes(database)) / 24;
    const auto deleteOldest = [&](QLatin1StringView goes, qint64 lastCut) {
        for (qint64 cut = 0; isCrowded();) {
            const qint64 next = std::min(nextCut(database, cut, goes, stepBytes), lastCut);
            if (next <= std::exchange(cut, next))
                return;
            database.execute(u"BEGIN IMMEDIATE"_s);
            deleteBefore(database, cut, goes, maxBytes / 2);
            database.execute(u"COMMIT"_s);
        }
    };
    // Years of failures still leave room for the story around the latest ones.
    deleteOldest(Format::IsRoutine, latestRoutineFrom(database, maxBytes / 16));
    deleteOldest("TRUE"_L1, Format::latestId(database));
}

} // namespace Steward::Private
