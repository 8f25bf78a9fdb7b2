#include "logbook/store.h"

#include "logbook/format.h"
#include "logbook/pruning.h"

#include <QDir>
#include <QRandomGenerator>

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

constexpr qint64 SmallestMaxBytes = 64 << 10;
constexpr Duration PatienceWithLocks{250};
// A recorder that lives writes once a minute.
constexpr Duration LongestSilence = std::chrono::minutes(3);
constexpr QFile::Permissions OwnerOnly = QFile::ReadOwner | QFile::WriteOwner;

void configureForWriting(Database &database)
{
    // Small pages, and a journal that is reused, keep a write down to a few blocks.
    database.execute(u"PRAGMA page_size = 1024"_s);
    database.execute(u"PRAGMA journal_mode = PERSIST"_s);
    database.execute(u"PRAGMA journal_size_limit = 8192"_s);
    database.execute(u"PRAGMA synchronous = FULL"_s);
    database.execute(u"PRAGMA secure_delete = OFF"_s);
    database.execute(u"PRAGMA temp_store = MEMORY"_s);
}

qint64 latestId(Database &database)
{
    return database.number(u"SELECT max(id) FROM entries"_s);
}

// The entry that is due if the recorder that wrote last has gone.
std::optional<Draft> uncleanEnd(Database &database)
{
    const QVariantList lastAlive = database.row(u"SELECT last_alive FROM recorder WHERE running"_s);
    if (lastAlive.isEmpty())
        return {};
    const QDateTime time = QDateTime::fromMSecsSinceEpoch(lastAlive.front().toLongLong()).toUTC();
    Draft end = Draft::of(LogbookEntry::Kind::EndedUncleanly, time, {},
                          u"the process ended without stopping"_s);
    end.entry.id = latestId(database) + 1;
    return end;
}

// Returns whether the previous recorder's end was unclean.
bool noteUncleanEnd(Database &database)
{
    const std::optional<Draft> end = uncleanEnd(database);
    if (end)
        Format::store(database, *end, end->entry.id);
    return end.has_value();
}

QString lockNameOf(const QString &file)
{
    return QFileInfo(file).canonicalFilePath() + u".lock"_s;
}

} // namespace

Store::Store(const LogbookOptions &options)
    : m_file(options.file.isEmpty() ? QString() : QDir::current().absoluteFilePath(options.file)),
      m_maxBytes(std::max(options.maxBytes, SmallestMaxBytes)),
      m_token(qint64(QRandomGenerator::system()->generate64() | 1))
{
}

Store::Written Store::write(const Batch &batch)
{
    const std::unique_lock turn = takeTurn();
    if (Error refusal = acquire())
        return {refusal};

    Database database(m_file, batch.waitsForLock ? PatienceWithLocks : Duration::zero());
    configureForWriting(database);
    database.execute(u"BEGIN IMMEDIATE"_s);
    if (!Format::checkTables(database))
        Format::createTables(database);

    Written written{.hasNewEntries = !batch.drafts.empty()};
    std::optional<qint64> idOffset = m_idOffset;
    if (idOffset && database.number(u"SELECT token FROM recorder"_s) != m_token
        && !database.error()) {
        m_idOffset.reset();
        return {.lacksEarlierEntries = true};
    }
    if (!idOffset) {
        written.hasNewEntries |= noteUncleanEnd(database);
        idOffset = latestId(database);
    }
    for (const auto &[id, draft] : batch.drafts)
        Format::store(database, *draft, *idOffset + id);
    database.execute(u"INSERT OR REPLACE INTO recorder (rowid, token, running, last_alive) "
                     "VALUES (1, ?, ?, ?)"_s,
                     {m_token, int(batch.isRunning), batch.time.toMSecsSinceEpoch()});
    prune(database, m_maxBytes);
    database.execute(u"COMMIT"_s);
    if (database.error())
        return {database.error()};

    m_idOffset = idOffset;
    // Freed pages are used again, and shrinking rewrites the whole file. So that is only for a file
    // that is well over the limit, as when maxBytes was lowered.
    if (QFileInfo(m_file).size() - m_maxBytes > m_maxBytes / 8
        && database.number(u"PRAGMA freelist_count"_s) > 0)
        database.execute(u"VACUUM"_s);
    return written;
}

Error Store::inspect()
{
    const std::unique_lock turn = takeTurn();
    return QFile::exists(m_file) ? Format::checkHeader(m_file) : Error();
}

bool Store::read(const std::function<void(Database &)> &reader)
{
    const std::unique_lock turn = takeTurn();
    if (Format::checkHeader(m_file))
        return false;
    Database database(m_file, PatienceWithLocks);
    database.execute(u"BEGIN"_s);
    if (!Format::checkTables(database))
        return false;
    reader(database);
    return !database.error();
}

std::optional<LogbookEntry> Store::unrecordedEnd(Database &database) const
{
    std::optional<Draft> end = uncleanEnd(database);
    if (!end || database.number(u"SELECT token FROM recorder"_s) == m_token)
        return {};
    if (!QFile::exists(lockNameOf(m_file)))
        return end->entry;
    // A crash leaves the lock file behind, and only taking it would tell whether its owner lives.
    if (Duration(end->entry.time.msecsTo(QDateTime::currentDateTimeUtc())) < LongestSilence)
        return {};
    end->entry.message = u"the process has given no sign of life since"_s;
    return end->entry;
}

std::unique_lock<std::mutex> Store::takeTurn()
{
    const std::lock_guard place(m_queue);
    return std::unique_lock(m_turn);
}

// SQLite gives the journal the same permissions.
Error Store::createIfMissing() const
{
    if (m_file.isEmpty())
        return {Error::Kind::InvalidConfiguration, u"LogbookOptions::file is empty"_s};
    if (QFile::exists(m_file))
        return {};
    QDir().mkpath(QFileInfo(m_file).path());
    QFile file(m_file);
    return file.open(QIODevice::Append, OwnerOnly) ? Error() : Error(file.errorString());
}

Error Store::acquire()
{
    if (Error refusal = createIfMissing())
        return refusal;
    if (Error refusal = Format::checkHeader(m_file)) {
        release();
        return refusal;
    }
    if (m_lockFile)
        return {};

    const QString lockName = lockNameOf(m_file);
    auto lockFile = std::make_unique<QLockFile>(lockName);
    // The number of a process that is gone may be in use again, so Qt is to try removing any lock
    // that is not brand new. The system does not let it while the owner lives.
    lockFile->setStaleLockTime(200);
    if (!lockFile->tryLock()) {
        return lockFile->error() == QLockFile::LockFailedError
                   ? Error(Error::Kind::Unavailable, u"another logbook is recording in it"_s)
                   : Error(u"its lock file cannot be written"_s);
    }
    QFile::setPermissions(lockName, OwnerOnly);
    m_lockFile = std::move(lockFile);
    return {};
}

} // namespace Steward::Private
