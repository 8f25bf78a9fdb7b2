#pragma once

#include <Steward/error.h>

#include <QSqlQuery>
#include <QVariant>

#include <functional>
#include <map>
#include <memory>

namespace Steward::Private {

Error notALogbook();

// A short-lived connection to an SQLite file, for one thread. After the first error every statement
// does nothing and gives no rows, so a sequence of them needs one check, at its end. What has not
// been committed is rolled back at destruction.
class Database
{
public:
    // `patience` is how long a statement waits for another program's lock.
    Database(const QString &file, Duration patience);
    // Reads the file as it lies. It takes no lock, replays no journal and writes nothing.
    static Database asItLies(const QString &file);
    ~Database();
    Q_DISABLE_COPY_MOVE(Database)

    void execute(const QString &statement, const QVariantList &values = {});
    void forEachRow(const QString &statement, const QVariantList &values,
                    const std::function<void(const QSqlQuery &)> &visit);
    // For a statement that gives one row at most.
    QVariantList row(const QString &statement, const QVariantList &values = {});
    // The first value of such a row, or 0.
    qint64 number(const QString &statement, const QVariantList &values = {});

    void fail(const Error &error);
    const Error &error() const { return m_error; }

private:
    Database(const QString &name, const QString &options);

    QSqlQuery *run(const QString &statement, const QVariantList &values);

    QString m_connection;
    std::map<QString, std::unique_ptr<QSqlQuery>> m_prepared;
    Error m_error;
};

} // namespace Steward::Private
