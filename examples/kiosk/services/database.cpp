#include "database.h"

#include <QSqlError>
#include <QUuid>

#include <stdexcept>

namespace {

// A lock, a full disk or a directory that is not mounted yet may pass. A damaged file will not.
bool isBeyondRepair(const QSqlError &error)
{
    constexpr int Corrupt = 11;
    constexpr int NotADatabase = 26;
    const int code = error.nativeErrorCode().toInt() & 0xff; // SQLite's primary result code
    return code == Corrupt || code == NotADatabase;
}

} // namespace

Database::Database()
    : m_connection(QSqlDatabase::addDatabase("QSQLITE", QUuid::createUuid().toString()))
{
}

Database::~Database()
{
    const QString name = m_connection.connectionName();
    m_connection = {};
    QSqlDatabase::removeDatabase(name);
}

Steward::Error Database::open(const QString &file)
{
    using Kind = Steward::Error::Kind;
    const auto refusal = [&](const QSqlError &error) {
        const bool isPermanent = !m_connection.isValid() || isBeyondRepair(error);
        return Steward::Error(isPermanent ? Kind::Permanent : Kind::Failure, "cannot open " + file,
                              Steward::Error(error.databaseText()));
    };

    m_connection.setDatabaseName(file);
    if (!m_connection.open())
        return refusal(m_connection.lastError());

    // With a write-ahead log, the uploader reads while the journal writes.
    QSqlQuery query(m_connection);
    if (!query.exec("PRAGMA journal_mode"))
        return refusal(query.lastError());
    if (query.next() && query.value(0) == "wal")
        return {};
    // The change of mode does not wait for another writer. An empty transaction does, for 5 s.
    for (const char *statement : {"BEGIN IMMEDIATE", "COMMIT", "PRAGMA journal_mode = WAL"}) {
        if (!query.exec(statement))
            return refusal(query.lastError());
    }
    return {};
}

QSqlQuery Database::execute(const QString &statement, const QVariantList &values)
{
    QSqlQuery query(m_connection);
    const bool prepared = query.prepare(statement);
    for (const QVariant &value : values)
        query.addBindValue(value);
    if (!prepared || !query.exec())
        throw std::runtime_error(query.lastError().databaseText().toStdString());
    return query;
}

void Database::rollBack()
{
    m_connection.rollback();
}
