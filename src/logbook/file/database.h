#pragma once

#include <Steward/error.h>

#include <QVariant>

#include <filesystem>
#include <functional>
#include <map>
#include <memory>

struct sqlite3;
struct sqlite3_stmt;

namespace Steward::Private {

// Each value is null, a qint64 or a QString.
using Row = QVariantList;

// A short-lived connection to an SQLite file, for one thread. After the first error every statement
// does nothing and gives no rows, so a sequence of them needs one check, at its end. What has not
// been committed is rolled back at destruction.
//
// It does without Qt SQL, which closes every connection as the application object is destroyed.
class Database
{
public:
    enum class Purpose { Reading, Writing };

    // Neither creates the file nor, before the first statement, locks or repairs it. `patience` is
    // how long a statement waits for another program's lock.
    Database(const std::filesystem::path &file, Purpose purpose, Duration patience);
    // An empty one, in memory.
    Database();
    ~Database();
    Q_DISABLE_COPY_MOVE(Database)

    void execute(const QString &statement, const Row &values = {});
    // Stops when `visit` returns false.
    void forEachRow(const QString &statement, const Row &values,
                    const std::function<bool(const Row &)> &visit);
    // The first row, or an empty one.
    Row row(const QString &statement, const Row &values = {});
    // The first value of that row, or 0.
    qint64 number(const QString &statement, const Row &values = {});

    // The file as it lies. Only SQLite may open it: on POSIX, closing any other descriptor for it
    // would drop every lock that this process has on it.
    qint64 fileSize();
    QByteArray firstBytes(qint64 most);
    qint64 journalSize();

    void fail(const Error &error);
    void failAsDamaged(const QString &how);
    const Error &error() const { return m_error; }
    // Whether the error is one that trying again will not cure.
    bool isDamaged() const { return m_isDamaged; }
    void forgetError();

private:
    struct Finalizer
    {
        void operator()(sqlite3_stmt *statement) const;
    };

    void open(const QByteArray &uri);
    sqlite3_stmt *prepare(const QString &statement, const Row &values);
    bool check(int result);
    qint64 sizeOf(int which);

    sqlite3 *m_connection = nullptr;
    std::map<QString, std::unique_ptr<sqlite3_stmt, Finalizer>> m_prepared;
    Error m_error;
    bool m_isDamaged = false;
};

} // namespace Steward::Private
