#pragma once

#include <Steward/Error>

#include <QSqlDatabase>
#include <QSqlQuery>
#include <QVariantList>

// One SQLite connection, for the thread that makes it.
class Database
{
public:
    Database();
    ~Database();
    Q_DISABLE_COPY_MOVE(Database)

    Steward::Error open(const QString &file);
    // Throws if the statement fails. In a callback or a guarded slot, that fails the run.
    QSqlQuery execute(const QString &statement, const QVariantList &values = {});
    void rollBack();

private:
    QSqlDatabase m_connection;
};
