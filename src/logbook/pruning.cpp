#include "logbook/pruning.h"

#include "logbook/format.h"
#include "logbook/runfolding.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

qint64 usedBytes(Database &database)
{
    return (database.number(u"PRAGMA page_count"_s) - database.number(u"PRAGMA freelist_count"_s))
           * database.number(u"PRAGMA page_size"_s);
}

// Deletes the entries before `cut`. If that is in the middle of a span, the span's opening and the
// latest state of each service stay, moved up to the cut. Otherwise a service that has long been
// running would vanish from the timeline.
void deleteBefore(Database &database, qint64 cut, qint64 mostBytesKept)
{
    const QVariantList bound = database.row(
        u"SELECT id, %1 FROM entries WHERE id < ? AND %2 ORDER BY id DESC LIMIT 1"_s.arg(
            Format::OpensSpan, Format::BoundsSpan),
        {cut});
    if (!bound.value(1).toBool()) {
        database.execute(u"DELETE FROM entries WHERE id < ?"_s, {cut});
        return;
    }

    const QVariant &opening = bound.front();
    database.execute(u"DELETE FROM entries WHERE id < ? AND id != ? AND (kind = 'ServiceRemoved' "
                     "OR id NOT IN (SELECT max(id) FROM entries WHERE id > ? AND id < ? AND %1 "
                     "GROUP BY service))"_s.arg(Format::TellsState),
                     {cut, opening, opening, cut});
    const qint64 bytesKept = database.number(
        u"SELECT total(64 + length(service) + ifnull(length(message), 0)) FROM entries "
        "WHERE id < ?"_s,
        {cut});
    if (bytesKept > mostBytesKept)
        database.execute(u"DELETE FROM entries WHERE id > ? AND id < ?"_s, {opening, cut});

    const qint64 time = database.number(u"SELECT time FROM entries WHERE id = ?"_s, {cut});
    database.execute(u"UPDATE entries SET time = ?, until = ?, count = 0, uptime = 0 "
                     "WHERE id < ? AND until <= ?"_s,
                     {time, time, cut, time});
    database.execute(u"UPDATE entries SET kind = 'Resumed', time = ?, until = ?, count = 1, "
                     "message = 'older entries were deleted' WHERE id = ?"_s,
                     {time, time, opening});
}

} // namespace

void prune(Database &database, qint64 maxBytes)
{
    // The last eighth is for the journal, and for the write that crosses the line.
    if (usedBytes(database) <= maxBytes / 8 * 7)
        return;
    const auto isCrowded = [&] { return usedBytes(database) > maxBytes / 16 * 13; };
    foldRepeatedRuns(database, isCrowded);

    constexpr qint64 Steps = 32;
    const qint64 step = database.number(u"SELECT count(*) FROM entries"_s) / Steps + 1;
    // The newest entry always stays, so an id is never used twice.
    for (qint64 cut = 0; isCrowded();) {
        const qint64 next = database.number(
            u"SELECT max(id) FROM (SELECT id FROM entries WHERE id > ? ORDER BY id LIMIT ?)"_s,
            {cut, step});
        if (next == 0)
            return;
        cut = next;
        deleteBefore(database, cut, maxBytes / 2);
    }
}

} // namespace Steward::Private
