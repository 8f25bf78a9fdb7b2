#include "logbook/file/unwritten.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

// The ids of the entries that opened the latest spans, by time.
using Openings = std::map<qint64, qint64>;

Openings latestOpenings(Database &database, qint64 most)
{
    Openings openings;
    database.forEachRow(
        u"SELECT time, id FROM entries WHERE %1 ORDER BY id DESC LIMIT ?"_s.arg(Format::OpensSpan),
        {most}, [&openings](const Row &row) {
            openings.emplace(row[0].toLongLong(), row[1].toLongLong());
            return true;
        });
    return openings;
}

bool opensSpan(const Row &row)
{
    const QString kind = row[Format::KindName].toString();
    return kind == u"Started" || kind == u"Resumed";
}

qint64 countOpenings(const Spool::Runs &runs)
{
    qint64 count = 0;
    for (const Spool::Run &run : runs) {
        for (const auto &[id, row] : run.rows)
            count += int(opensSpan(row));
    }
    return count;
}

// A process may end between a write and hearing that it has succeeded. The run is then known by
// the entry that it begins with.
std::optional<qint64> idOffsetOf(const Spool::Run &run, const Openings &openings)
{
    if (run.idOffset)
        return run.idOffset;
    const auto &[id, first] = *run.rows.begin();
    const auto opening = openings.find(first[Format::Time].toLongLong());
    return opening == openings.end() ? std::nullopt : std::optional(opening->second - id);
}

bool supersedesStored(Database &database, const Row &row)
{
    bool supersedes = false;
    Format::forEachEntry(database, u"id = ?"_s, {row[Format::Id]}, [&](const Row &stored) {
        supersedes = Format::supersedes(row, stored);
        return false;
    });
    return supersedes;
}

} // namespace

Unwritten Unwritten::of(Database &database, const Spool::Runs &runs)
{
    const std::optional<Format::Writer> lastWriter = Format::lastWriter(database);
    const qint64 latestStored = Format::latestId(database);
    const bool areAllNumbered =
        std::ranges::all_of(runs, [](const Spool::Run &run) { return run.idOffset.has_value(); });
    const Openings openings =
        areAllNumbered ? Openings() : latestOpenings(database, countOpenings(runs) + 2);

    Unwritten unwritten{.latestId = latestStored, .latest = lastWriter};
    for (const Spool::Run &run : runs) {
        std::optional<qint64> idOffset = lastWriter ? idOffsetOf(run, openings) : std::nullopt;
        if (idOffset && run.token != unwritten.latest->token)
            continue; // another has written since, and has taken it over

        const auto &[firstId, first] = *run.rows.begin();
        if (!idOffset && lastWriter && !opensSpan(first))
            continue; // the remains of lines that were being replaced

        if (!idOffset) {
            if (const std::optional<Row> end = unwritten.uncleanEnd()) {
                unwritten.rows.append(*end);
                ++unwritten.latestId;
            }
            idOffset = unwritten.latestId + 1 - firstId;
            unwritten.latest = {run.token, true, std::numeric_limits<qint64>::min()};
            unwritten.launches = opensSpan(first) ? first[Format::Count].toLongLong() : 1;
        }

        Format::Writer &writer = *unwritten.latest;
        writer.isRunning &= run.isRunning;
        for (const auto &[id, spooled] : run.rows) {
            Row row = spooled;
            row[Format::Id] = *idOffset + id;
            if (*idOffset + id <= latestStored && !supersedesStored(database, row))
                continue;
            unwritten.latestId = std::max(unwritten.latestId, *idOffset + id);
            writer.lastAlive = std::max(writer.lastAlive, row[Format::Until].toLongLong());
            unwritten.rows.append(row);
        }
    }
    return unwritten;
}

std::optional<Row> Unwritten::uncleanEnd() const
{
    if (!latest || !latest->isRunning)
        return {};
    Draft end = Draft::of(LogbookEntry::Kind::EndedUncleanly, Format::timeOf(latest->lastAlive), {},
                          u"the process ended without stopping"_s);
    end.entry.id = latestId + 1;
    end.entry.count = launches;
    Row row = Format::rowOf(end);
    // The row of `recorder` has nothing to check it by.
    return Format::isEntry(row) ? std::optional(std::move(row)) : std::nullopt;
}

} // namespace Steward::Private
