#include "logbook/file/queries.h"

#include "logbook/file/format.h"

using namespace Qt::StringLiterals;

namespace Steward::Private::Queries {

namespace {

using Limits = std::numeric_limits<qint64>;

// A long answer is read in parts, so that a write never waits for more than one.
constexpr qint64 EntriesInPart = 8'000;

qint64 millisecondsOr(const QDateTime &time, qint64 ifInvalid)
{
    return time.isValid() ? time.toMSecsSinceEpoch() : ifInvalid;
}

} // namespace

QList<LogbookEntry> entries(Reading &reading, const QDateTime &from, const QDateTime &to)
{
    QList<LogbookEntry> entries;
    for (bool hasMore = true; hasMore;) {
        QList<LogbookEntry> part;
        const bool isRead = reading.read([&](Database &database) {
            part = Format::load(
                database, u"id > ? AND until >= ? AND time <= ? ORDER BY id LIMIT ?"_s,
                {entries.isEmpty() ? 0 : entries.back().id, millisecondsOr(from, Limits::min()),
                 millisecondsOr(to, Limits::max()), EntriesInPart});
        });
        if (!isRead)
            break;
        entries += part;
        hasMore = part.size() == EntriesInPart;
    }
    return entries;
}

QList<LogbookEntry> stateAt(Reading &reading, const QDateTime &time)
{
    const qint64 moment = millisecondsOr(time, Limits::min());
    QList<LogbookEntry> state;
    const auto read = [&](Database &database) {
        state.clear();
        // If the clock was set back, several spans may hold the moment. The latest counts.
        const Row span = database.row(
            u"SELECT id, next_id FROM (SELECT id, kind, time, lead(id, 1, ?) OVER byId AS next_id, "
            "lead(time) OVER byId AS next_time FROM entries WHERE %1 WINDOW byId AS (ORDER BY id)) "
            "WHERE %2 AND time <= ? AND (next_time IS NULL OR next_time > ?) "
            "ORDER BY id DESC LIMIT 1"_s.arg(Format::BoundsSpan, Format::OpensSpan),
            {Limits::max(), moment, moment});
        if (span.isEmpty())
            return;
        state = Format::load(database, u"id = ?"_s, {span.front()});
        state += Format::load(
            database,
            u"id IN (SELECT max(id) FROM entries WHERE id > ? AND id < ? AND time <= ? AND %1 "
            "GROUP BY service) AND (kind != 'ServiceRemoved' OR until > ?) ORDER BY id"_s.arg(
                Format::TellsState),
            {span.front(), span.back(), moment, moment});
    };
    return reading.read(read) ? state : QList<LogbookEntry>();
}

int crashesInARow(Reading &reading)
{
    // A clean end is routine, and is deleted long before a bad one. So nothing counts that is older
    // than the oldest span.
    const QString statement =
        u"SELECT sum(count) FROM entries WHERE %1 "
        "AND id > (SELECT min(id) FROM entries WHERE %2) "
        "AND id > (SELECT ifnull(max(id), 0) FROM entries WHERE (kind = 'Stopped' AND NOT %1) "
        "OR (kind = 'Interrupted' AND message = ?))"_s.arg(Format::IsBadEnd, Format::OpensSpan);
    qint64 count = 0;
    const bool isRead = reading.read(
        [&](Database &database) { count = database.number(statement, {QString(ClosingMessage)}); });
    return isRead ? int(std::clamp<qint64>(count, 0, std::numeric_limits<int>::max())) : 0;
}

} // namespace Steward::Private::Queries
