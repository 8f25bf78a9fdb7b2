#include "database.h"

#include <QSqlError>
#include <QUuid>

#include <stdexcept>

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
    const auto refusal = [&file](const QSqlError &error) {
        // Trying again will not cure a wrong path.
        return Steward::Error(Steward::Error::Kind::Permanent, "cannot open " + file,
                              Steward::Error(error.databaseText()));
    };

    m_connection.setDatabaseName(file);
    if (!m_connection.open())
        return refusal(m_connection.lastError());

    // With a write-ahead log, the uploader reads while the journal writes.
    QSqlQuery query(m_connection);
    return query.exec("PRAGMA journal_mode = WAL") ? Steward::Error() : refusal(query.lastError());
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
