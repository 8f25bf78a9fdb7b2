#include "logbook/file/reading.h"

#include "logbook/file/logbookdatabase.h"
#include "logbook/file/salvage.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

// Long enough for another process's write to a slow card.
constexpr Duration PatienceWithWriters{4'000};
// A recorder that lives writes once a minute.
constexpr Duration LongestSilence = std::chrono::minutes(3);

} // namespace

bool Reading::read(const std::function<void(Database &)> &query)
{
    if (!m_copy && readFile(query))
        return true;
    if (!m_copy)
        return false;
    query(*m_copy);
    return !m_copy->error();
}

bool Reading::readFile(const std::function<void(Database &)> &query)
{
    const std::unique_lock turn = m_file.takeTurn();
    if (!m_file.exists()) {
        makeCopy();
        return false;
    }
    {
        LogbookDatabase database(m_file, Database::Purpose::Reading, PatienceWithWriters);
        database.execute(u"BEGIN"_s);
        const bool hasTables = Format::checkTables(database);
        if (hasTables) {
            if (m_file.needsCheck())
                Format::checkEveryPage(database);
            addUnwritten(database);
            query(database);
        }
        m_error = database.error();
        if (!m_error && !hasTables) {
            makeCopy();
            return false;
        }
        if (!m_error)
            m_file.setNeedsCheck(false);
        if (!database.isDamaged())
            return !m_error;
    }
    m_file.setNeedsCheck(true);
    if (LogbookDatabase damaged(m_file, Database::Purpose::Reading, PatienceWithWriters);
        !damaged.error() || damaged.isDamaged())
        makeCopy(&damaged);
    return false;
}

void Reading::makeCopy(Database *damaged)
{
    m_copy = std::make_unique<Database>();
    Format::createTables(*m_copy);
    if (damaged)
        salvage(*damaged, *m_copy);
    addUnwritten(*m_copy);
}

// A temporary view hides the table of the same name, so queries need not know of this.
void Reading::addUnwritten(Database &database) const
{
    Unwritten unwritten = Unwritten::of(database, m_spooled);
    if (const std::optional<Row> end = presumedEnd(unwritten))
        unwritten.rows.append(*end);
    if (unwritten.rows.isEmpty())
        return;
    database.execute(u"CREATE TEMP TABLE unwritten AS SELECT * FROM entries LIMIT 0"_s);
    for (const Row &row : std::as_const(unwritten.rows))
        Format::store(database, row, "unwritten"_L1);
    database.execute(u"CREATE TEMP VIEW entries AS SELECT * FROM main.entries WHERE id NOT IN "
                     "(SELECT id FROM unwritten) UNION ALL SELECT * FROM unwritten"_s);
}

std::optional<Row> Reading::presumedEnd(const Unwritten &unwritten) const
{
    std::optional<Row> end = unwritten.uncleanEnd();
    if (!end || unwritten.latest->token == m_file.token())
        return {};
    if (m_file.isDamagedCopy()) // its recorder went on in another file
        return {};
    if (std::error_code failure; !std::filesystem::exists(m_file.spool(), failure) && !failure)
        return end;
    // A crash leaves the lock file behind, and only taking it would tell whether its owner lives.
    if (m_evidence == Evidence::Lock && !Platform::LockedFile().open(m_file.spool()))
        return end;
    if (Duration(QDateTime::currentMSecsSinceEpoch() - unwritten.latest->lastAlive)
        < LongestSilence)
        return {};
    (*end)[Format::Message] = u"the process has given no sign of life since"_s;
    return end;
}

} // namespace Steward::Private
