#include "logbook/file/database.h"

#include <QScopeGuard>

#include <sqlite3.h>

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

// Texts go in as UTF-8 and come out as UTF-16. The other way round, a first character could be
// taken for a byte order mark.
int bindValue(sqlite3_stmt *statement, int place, const QVariant &value)
{
    if (value.isNull())
        return sqlite3_bind_null(statement, place);
    if (value.typeId() != QMetaType::QString)
        return sqlite3_bind_int64(statement, place, value.toLongLong());
    const QByteArray text = value.toString().toUtf8();
    return sqlite3_bind_text(statement, place, text.constData(), int(text.size()),
                             SQLITE_TRANSIENT);
}

QVariant columnValue(sqlite3_stmt *statement, int column)
{
    switch (sqlite3_column_type(statement, column)) {
    case SQLITE_NULL:
        return {};
    case SQLITE_INTEGER:
    case SQLITE_FLOAT:
        return qint64(sqlite3_column_int64(statement, column));
    default:
        const auto *text = static_cast<const QChar *>(sqlite3_column_text16(statement, column));
        return QString(text, sqlite3_column_bytes16(statement, column) / qsizetype(sizeof(QChar)));
    }
}

// Null unless it is open.
sqlite3_file *fileOf(sqlite3 *connection, int which = SQLITE_FCNTL_FILE_POINTER)
{
    sqlite3_file *file = nullptr;
    sqlite3_file_control(connection, "main", which, &file);
    return file && file->pMethods ? file : nullptr;
}

} // namespace

void Database::Finalizer::operator()(sqlite3_stmt *statement) const
{
    sqlite3_finalize(statement);
}

Database::Database(const std::filesystem::path &file, Purpose purpose, Duration patience)
{
    const QByteArray name = QString::fromStdU16String(file.u16string()).toUtf8();
    // A flash card that loses power can garble the pages beside the one being written. Without
    // "powersafe overwrite", SQLite journals those too. But it then discards a journal that is
    // shorter than such a sector, as release 0.2 wrote them. So a file is always read first.
    open("file:" + name.toPercentEncoding()
         + (purpose == Purpose::Writing ? "?psow=0" : "?psow=1"));
    if (!m_error)
        sqlite3_busy_timeout(m_connection, int(patience.count()));
}

Database::Database()
{
    open(":memory:");
}

Database::~Database()
{
    m_prepared.clear();
    sqlite3_close(m_connection);
}

void Database::open(const QByteArray &uri)
{
    constexpr int Flags =
        SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_PRIVATECACHE;
    check(sqlite3_open_v2(uri.constData(), &m_connection, Flags, nullptr));
}

bool Database::check(int result)
{
    switch (result) {
    case SQLITE_OK:
    case SQLITE_DONE:
        return true;
    // The statements are fixed, so if one does not fit the tables, those have changed.
    case SQLITE_ERROR:
    case SQLITE_CONSTRAINT:
    case SQLITE_MISMATCH:
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        failAsDamaged(QString::fromUtf8(sqlite3_errmsg(m_connection)));
        return false;
    default:
        fail(Error(QString::fromUtf8(sqlite3_errstr(result))));
        return false;
    }
}

sqlite3_stmt *Database::prepare(const QString &statement, const Row &values)
{
    if (m_error)
        return nullptr;
    auto &prepared = m_prepared[statement];
    if (!prepared) {
        sqlite3_stmt *made = nullptr;
        check(sqlite3_prepare_v2(m_connection, statement.toUtf8().constData(), -1, &made, nullptr));
        prepared.reset(made);
    }
    for (int place = 0; place < values.size() && !m_error; ++place)
        check(bindValue(prepared.get(), place + 1, values[place]));
    return m_error ? nullptr : prepared.get();
}

void Database::forEachRow(const QString &statement, const Row &values,
                          const std::function<bool(const Row &)> &visit)
{
    sqlite3_stmt *prepared = prepare(statement, values);
    if (!prepared)
        return;
    const auto reset = qScopeGuard([prepared] { sqlite3_reset(prepared); });
    Row row;
    int result = SQLITE_OK;
    while ((result = sqlite3_step(prepared)) == SQLITE_ROW) {
        row.resize(sqlite3_column_count(prepared));
        for (int column = 0; column < row.size(); ++column)
            row[column] = columnValue(prepared, column);
        if (!visit(row))
            return;
    }
    check(result);
}

void Database::execute(const QString &statement, const Row &values)
{
    forEachRow(statement, values, [](const Row &) { return true; });
}

Row Database::row(const QString &statement, const Row &values)
{
    Row first;
    forEachRow(statement, values, [&first](const Row &row) {
        first = row;
        return false;
    });
    return first;
}

qint64 Database::number(const QString &statement, const Row &values)
{
    return row(statement, values).value(0).toLongLong();
}

qint64 Database::sizeOf(int which)
{
    sqlite3_int64 size = 0;
    if (sqlite3_file *file = m_error ? nullptr : fileOf(m_connection, which))
        check(file->pMethods->xFileSize(file, &size));
    return size;
}

qint64 Database::journalSize()
{
    return sizeOf(SQLITE_FCNTL_JOURNAL_POINTER);
}

qint64 Database::fileSize()
{
    return sizeOf(SQLITE_FCNTL_FILE_POINTER);
}

QByteArray Database::firstBytes(qint64 most)
{
    constexpr qsizetype Block = 4'096; // a VFS need not read much more at once
    QByteArray bytes(std::min(most, fileSize()), '\0');
    for (qsizetype offset = 0; offset < bytes.size() && !m_error; offset += Block) {
        sqlite3_file *file = fileOf(m_connection);
        const int size = int(std::min(Block, bytes.size() - offset));
        // Another process may have shortened the file, and the rest then reads as zeros.
        const int result = file->pMethods->xRead(file, bytes.data() + offset, size, offset);
        if (result != SQLITE_IOERR_SHORT_READ)
            check(result);
    }
    return bytes;
}

void Database::fail(const Error &error)
{
    if (!m_error)
        m_error = error;
}

void Database::failAsDamaged(const QString &how)
{
    if (m_error)
        return;
    m_error = Error(u"it is damaged"_s, Error(how));
    m_isDamaged = true;
}

void Database::forgetError()
{
    m_error = {};
    m_isDamaged = false;
}

} // namespace Steward::Private
