#include "database.h"

#include <QSqlError>
#include <QSqlQuery>

namespace {

Steward::Error sqlError(const QString &what, const QSqlError &cause)
{
    return Steward::Error(what, Steward::Error(cause.databaseText()));
}

} // namespace

Database::Database(const QString &file) : m_connection(QSqlDatabase::addDatabase("QSQLITE", "log"))
{
    m_connection.setDatabaseName(file);
}

Database::~Database()
{
    m_connection = {};
    QSqlDatabase::removeDatabase("log");
}

Steward::Error Database::start(Steward::Context)
{
    const QString what = "cannot open " + m_connection.databaseName();
    if (!m_connection.open())
        return sqlError(what, m_connection.lastError());

    // With a write-ahead log, another program can read the file without holding up the logger.
    const QStringList statements{
        "PRAGMA journal_mode = WAL",
        "CREATE TABLE IF NOT EXISTS samples (number INTEGER PRIMARY KEY, id TEXT, sensor TEXT, "
        "value REAL, UNIQUE (id, sensor, value))",
        "CREATE TABLE IF NOT EXISTS totals (sensor TEXT PRIMARY KEY, count INTEGER, latest REAL, "
        "last_number INTEGER)"};
    QSqlQuery query(m_connection);
    for (const QString &statement : statements) {
        if (!query.exec(statement))
            return sqlError(what, query.lastError());
    }
    return {};
}

Steward::Error Database::insert(const QList<Sample> &samples)
{
    const QString what = "cannot store samples";
    if (!m_connection.transaction())
        return fail(what, m_connection.lastError());

    // A field that the sender left out is stored as empty, because NULLs never count as equal.
    QSqlQuery query(m_connection);
    bool inserted =
        query.prepare("INSERT INTO samples (id, sensor, value) "
                      "VALUES (?, ifnull(?, ''), ifnull(?, '')) ON CONFLICT DO NOTHING");
    for (auto sample = samples.begin(); inserted && sample != samples.end(); ++sample) {
        query.bindValue(0, sample->id);
        query.bindValue(1, sample->sensor);
        query.bindValue(2, sample->value);
        inserted = query.exec();
    }
    if (inserted && m_connection.commit())
        return {};

    const QSqlError cause = inserted ? m_connection.lastError() : query.lastError();
    m_connection.rollback();
    return fail(what, cause);
}

Steward::Error Database::updateTotals()
{
    // Beside max(), SQLite takes `value` from the row that has the maximum.
    QSqlQuery query(m_connection);
    if (!query.exec("INSERT INTO totals SELECT sensor, count(*), value, max(number) FROM samples "
                    "WHERE number > (SELECT ifnull(max(last_number), 0) FROM totals) "
                    "GROUP BY sensor ON CONFLICT (sensor) DO UPDATE SET "
                    "count = count + excluded.count, latest = excluded.latest, "
                    "last_number = excluded.last_number")) {
        return fail("cannot store the totals", query.lastError());
    }
    return {};
}

QList<SensorTotal> Database::totals()
{
    QList<SensorTotal> totals;
    QSqlQuery query("SELECT sensor, count, latest FROM totals ORDER BY sensor", m_connection);
    while (query.next()) {
        totals.append(
            {query.value(0).toString(), query.value(1).toLongLong(), query.value(2).toString()});
    }
    if (query.lastError().isValid())
        (void)fail("cannot read the totals", query.lastError());
    return totals;
}

Steward::Error Database::fail(const QString &what, const QSqlError &cause)
{
    Steward::Error error = sqlError(what, cause);
    context().fail(error);
    return error;
}
