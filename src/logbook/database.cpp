#include "logbook/database.h"

#include <QCoreApplication>
#include <QSqlDatabase>
#include <QSqlError>
#include <QSqlRecord>
#include <QUrl>

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

Error errorOf(const QSqlError &error)
{
    constexpr int NotADatabase = 26; // SQLITE_NOTADB
    if (error.nativeErrorCode().toInt() == NotADatabase)
        return notALogbook();
    return Error(error.databaseText().isEmpty() ? error.text() : error.databaseText());
}

} // namespace

Error notALogbook()
{
    return {Error::Kind::InvalidConfiguration, u"it is not a logbook"_s};
}

Database::Database(const QString &file, Duration patience)
    : Database(file, u"QSQLITE_BUSY_TIMEOUT=%1"_s.arg(patience.count()))
{
}

Database Database::asItLies(const QString &file)
{
    return {u"file:"_s + QString::fromLatin1(QUrl::toPercentEncoding(file)) + u"?immutable=1"_s,
            u"QSQLITE_OPEN_URI;QSQLITE_OPEN_READONLY"_s};
}

Database::Database(const QString &name, const QString &options)
{
    const QString driver = u"QSQLITE"_s;
    if (!QCoreApplication::instance()) {
        fail({Error::Kind::InvalidState, u"Qt SQL needs an application object"_s});
        return;
    }
    if (!QSqlDatabase::isDriverAvailable(driver)) {
        fail({Error::Kind::Unavailable, u"Qt's SQLite driver is not installed"_s});
        return;
    }
    m_connection = u"steward.logbook.%1"_s.arg(quintptr(this));
    QSqlDatabase connection = QSqlDatabase::addDatabase(driver, m_connection);
    connection.setDatabaseName(name);
    connection.setConnectOptions(options);
    if (!connection.open())
        fail(errorOf(connection.lastError()));
}

Database::~Database()
{
    m_prepared.clear();
    if (!m_connection.isEmpty())
        QSqlDatabase::removeDatabase(m_connection);
}

QSqlQuery *Database::run(const QString &statement, const QVariantList &values)
{
    if (m_error)
        return nullptr;
    std::unique_ptr<QSqlQuery> &query = m_prepared[statement];
    if (!query) {
        query = std::make_unique<QSqlQuery>(QSqlDatabase::database(m_connection, false));
        query->setForwardOnly(true);
        if (!query->prepare(statement)) {
            fail(errorOf(query->lastError()));
            return nullptr;
        }
    }
    for (int place = 0; place < values.size(); ++place)
        query->bindValue(place, values[place]);
    if (query->exec())
        return query.get();
    fail(errorOf(query->lastError()));
    return nullptr;
}

void Database::forEachRow(const QString &statement, const QVariantList &values,
                          const std::function<void(const QSqlQuery &)> &visit)
{
    QSqlQuery *query = run(statement, values);
    if (!query)
        return;
    while (query->next())
        visit(*query);
    if (query->lastError().isValid())
        fail(errorOf(query->lastError()));
    query->finish();
}

void Database::execute(const QString &statement, const QVariantList &values)
{
    if (QSqlQuery *query = run(statement, values))
        query->finish();
}

QVariantList Database::row(const QString &statement, const QVariantList &values)
{
    QVariantList row;
    forEachRow(statement, values, [&row](const QSqlQuery &query) {
        for (int column = 0; column < query.record().count(); ++column)
            row.append(query.value(column));
    });
    return row;
}

qint64 Database::number(const QString &statement, const QVariantList &values)
{
    return row(statement, values).value(0).toLongLong();
}

void Database::fail(const Error &error)
{
    if (!m_error)
        m_error = error;
}

} // namespace Steward::Private
