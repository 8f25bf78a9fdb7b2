#include "logbook/file/store.h"

#include "logbook/file/logbookdatabase.h"
#include "logbook/file/pruning.h"
#include "logbook/file/unwritten.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

constexpr Duration PatienceWithLocks{500};

// WAL would let readers in during a write, but it maps a file into memory. On a card that fails,
// that is a SIGBUS.
void configureForWriting(Database &database, qint64 maxBytes)
{
    constexpr qint64 UsualJournal = 32 << 10;
    database.execute(u"PRAGMA page_size = %1"_s.arg(Format::PageSize));
    // A journal that is reused spares the file system's own records.
    database.execute(u"PRAGMA journal_mode = PERSIST"_s);
    database.execute(u"PRAGMA journal_size_limit = %1"_s.arg(std::min(UsualJournal, maxBytes / 8)));
    database.execute(u"PRAGMA synchronous = FULL"_s);
    database.execute(u"PRAGMA secure_delete = OFF"_s);
}

// Freed pages are used again, and shrinking rewrites the whole file. So that is only for a file
// that is well over the limit, as when maxBytes was lowered.
void shrink(Database &database, qint64 maxBytes)
{
    if (database.fileSize() - maxBytes > maxBytes / 8
        && database.number(u"PRAGMA freelist_count"_s) > 0) {
        database.execute(u"VACUUM"_s);
    }
}

bool isLimitBelow(qint64 maxBytes)
{
    const std::optional<qint64> limit = Platform::fileSizeLimit();
    return limit && *limit < maxBytes;
}

Store::Written failureOf(const Database &database)
{
    return {database.error(), database.isDamaged() ? database.error() : Error()};
}

} // namespace

Store::Written Store::write(const Batch &batch)
{
    const std::unique_lock turn = m_file->takeTurn();
    Written first = attempt(batch);
    if (!first.damage)
        return first;
    if (const Error failure = setAside())
        return {.error = Error(first.damage.message() + u", and cannot be renamed"_s, failure)};
    Written second = attempt(batch);
    second.damage = first.damage;
    return second;
}

Store::Written Store::attempt(const Batch &batch)
{
    if (const Error refusal = m_file->createIfMissing())
        return {refusal};
    const Duration patience = batch.waitsForLock ? PatienceWithLocks : Duration::zero();
    if (Written checked = check(patience); checked.error)
        return checked;

    LogbookDatabase database(*m_file, Database::Purpose::Writing, patience);
    const qint64 maxBytes = m_file->maxBytes();
    configureForWriting(database, maxBytes);
    prune(database, maxBytes);
    Written written = add(database, batch);
    if (database.error() && !database.isDamaged() && isLimitBelow(maxBytes))
        return {
            Error(u"this process may write only very small files (ulimit -f)"_s, database.error())};
    if (database.error())
        return failureOf(database);
    if (!written.lacksEarlierEntries)
        shrink(database, maxBytes);
    return written;
}

// Reading also replays the journal of a write that was cut off.
Store::Written Store::check(Duration patience)
{
    LogbookDatabase database(*m_file, Database::Purpose::Reading, patience);
    if (const auto limit = Platform::fileSizeLimit(); limit && database.fileSize() > *limit)
        database.fail(Error(u"it is larger than this process may write (ulimit -f)"_s));
    database.execute(u"BEGIN"_s);
    if (Format::checkTables(database) && m_file->needsCheck())
        Format::checkEveryPage(database);
    if (!database.error())
        m_file->setNeedsCheck(false);
    return failureOf(database);
}

Store::Written Store::add(Database &database, const Batch &batch)
{
    database.execute(u"BEGIN IMMEDIATE"_s);
    if (!Format::checkTables(database))
        Format::createTables(database);
    const std::optional<Format::Writer> lastWriter = Format::lastWriter(database);
    if (database.error())
        return {};

    Written written{.hasNewEntries = !batch.drafts.empty()};
    if (!m_idOffset || !lastWriter || lastWriter->token != m_file->token()) {
        if (std::exchange(m_hasWritten, false)) {
            m_file->setNeedsCheck(true);
            return {.lacksEarlierEntries = true};
        }
        Unwritten earlier = Unwritten::of(database, batch.inherited);
        if (const std::optional<Row> end = earlier.uncleanEnd())
            earlier.rows.append(*end);
        for (const Row &row : std::as_const(earlier.rows))
            Format::store(database, row);
        written.hasNewEntries |= !earlier.rows.isEmpty();
        m_idOffset = Format::latestId(database);
    }

    written.idOffset = *m_idOffset;
    for (const Draft &draft : batch.drafts) {
        Row row = Format::rowOf(draft);
        row[Format::Id] = *m_idOffset + draft.entry.id;
        if (!m_remark.isEmpty() && &draft == batch.drafts.data())
            row[Format::Message] = m_remark;
        Format::store(database, row);
    }
    Format::setLastWriter(database,
                          {m_file->token(), batch.isRunning, batch.time.toMSecsSinceEpoch()});
    database.execute(u"COMMIT"_s);
    if (!database.error()) {
        m_hasWritten = true;
        m_remark.clear();
    }
    return written;
}

Error Store::setAside()
{
    std::error_code failure;
    std::filesystem::rename(m_file->database(), m_file->damagedCopy(), failure);
    if (failure)
        return errorOf(failure);
    // SQLite has had its chance to replay the journal.
    std::filesystem::remove(m_file->journal(), failure);
    m_remark = u"the earlier entries are in a damaged file, kept as %1"_s.arg(
        QString::fromStdU16String(m_file->damagedCopy().filename().u16string()));
    return {};
}

} // namespace Steward::Private
