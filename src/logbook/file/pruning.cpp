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

// Deletes old entries in steps. The journal counts towards maxBytes, and takes the neighbours of
// each changed row too, so a step may take many transactions. What each of them leaves is true.
class Pruner
{
public:
    Pruner(Database &database, qint64 maxBytes)
        : m_database(database),
          m_maxBytes(maxBytes),
          m_stepBytes(std::max(maxBytes, usedBytes(database)) / 24),
          m_mostJournal(std::max(m_stepBytes, database.number(u"PRAGMA journal_size_limit"_s)))
    {
    }

    bool isCrowded() { return usedBytes(m_database) > m_maxBytes / 16 * 13; }

    void deleteOldest(QLatin1StringView goes, qint64 lastCut)
    {
        for (qint64 cut = 0; isCrowded();) {
            const qint64 next = std::min(nextCut(cut, goes), lastCut);
            if (next <= std::exchange(cut, next))
                return;
            deleteBefore(cut, goes);
        }
    }

private:
    // It is never past the newest entry, so an id is never used twice.
    qint64 nextCut(qint64 cut, QLatin1StringView goes)
    {
        qint64 bytes = m_stepBytes;
        m_database.forEachRow(
            u"SELECT id, %1, %2 FROM entries WHERE id >= ? ORDER BY id"_s.arg(RowBytes, goes),
            {cut}, [&](const Row &row) {
                cut = row[0].toLongLong();
                if (bytes <= 0)
                    return false;
                if (row[2].toBool())
                    bytes -= row[1].toLongLong();
                return true;
            });
        return cut;
    }

    // If the cut is in the middle of a span, the span's opening and the latest state of each
    // service stay, moved up to the cut. Otherwise a service that has long been running would
    // vanish from the timeline.
    void deleteBefore(qint64 cut, QLatin1StringView goes)
    {
        const Row bound = m_database.row(
            u"SELECT id, %1 FROM entries WHERE id < ? AND %2 ORDER BY id DESC LIMIT 1"_s.arg(
                Format::OpensSpan, Format::BoundsSpan),
            {cut});
        if (!bound.value(1).toBool())
            return deleteWhere(u"id < ? AND %1"_s.arg(goes), {cut});

        // First, so that the timeline never covers a time whose entries are partly gone.
        const QVariant &opening = bound.front();
        const qint64 time = m_database.number(u"SELECT max(time) FROM entries WHERE id IN (?, ?)"_s,
                                              {cut, opening});
        change(u"UPDATE entries SET kind = 'Resumed', time = ?2, until = ?2, count = 1, "
               "message = 'older entries were deleted' WHERE id = ?1"_s,
               {opening, time});

        deleteWhere(
            u"id < ?1 AND id != ?2 AND %1 AND "
            "(kind = 'ServiceRemoved' OR id NOT IN (SELECT max(id) FROM entries "
            "WHERE id > ?2 AND id < ?1 AND %2 GROUP BY service))"_s.arg(goes, Format::TellsState),
            {cut, opening});
        const QString isKeptState = u"id < ?1 AND "_s + Format::TellsState;
        if (m_database.number(
                u"SELECT total(%1) FROM entries WHERE %2"_s.arg(RowBytes, isKeptState), {cut})
            > m_maxBytes / 2) {
            deleteWhere(isKeptState, {cut});
        }

        for (const qint64 id : idsWhere(u"until <= ?2 AND "_s + isKeptState, {cut, time})) {
            change(
                u"UPDATE entries SET time = ?2, until = ?2, count = 0, uptime = 0 WHERE id = ?1"_s,
                {id, time});
        }
    }

    // Oldest first, so that a removal outlasts the states that it ends.
    std::vector<qint64> idsWhere(const QString &condition, const Row &values)
    {
        std::vector<qint64> ids;
        m_database.forEachRow(u"SELECT id FROM entries WHERE %1 ORDER BY id"_s.arg(condition),
                              values, [&ids](const Row &row) {
                                  ids.push_back(row[0].toLongLong());
                                  return true;
                              });
        return ids;
    }

    void deleteWhere(const QString &condition, const Row &values)
    {
        for (const qint64 id : idsWhere(condition, values))
            change(u"DELETE FROM entries WHERE id = ?"_s, {id});
    }

    void change(const QString &statement, const Row &values)
    {
        if (m_database.journalSize() > m_mostJournal) {
            m_database.execute(u"COMMIT"_s);
            m_database.execute(u"BEGIN IMMEDIATE"_s);
        }
        m_database.execute(statement, values);
    }

    Database &m_database;
    const qint64 m_maxBytes;
    const qint64 m_stepBytes;
    const qint64 m_mostJournal;
};

} // namespace

void prune(Database &database, qint64 maxBytes)
{
    // The last eighth is for the companions, and for the write that crosses the line.
    if (usedBytes(database) <= maxBytes / 8 * 7)
        return;
    Pruner pruner(database, maxBytes);
    database.execute(u"BEGIN IMMEDIATE"_s);
    foldRepeatedRuns(database, [&pruner] { return pruner.isCrowded(); });
    // Years of failures still leave room for the story around the latest ones.
    pruner.deleteOldest(Format::IsRoutine, latestRoutineFrom(database, maxBytes / 16));
    pruner.deleteOldest("TRUE"_L1, Format::latestId(database));
    database.execute(u"COMMIT"_s);
}

} // namespace Steward::Private
