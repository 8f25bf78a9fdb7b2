#pragma once

// Short ways to read a logbook, through Steward and behind its back.

#include "files.h"
#include "services.h"
#include "testing.h"

#include <Steward/Logbook>

#include <QSqlDatabase>
#include <QSqlError>
#include <QSqlQuery>
#include <QTemporaryDir>

namespace Testing {

using Kind = LogbookEntry::Kind;
using Entries = QList<LogbookEntry>;

/// Another program's connection to the file.
class Sqlite
{
public:
    explicit Sqlite(const QString &file)
    {
        QSqlDatabase database = QSqlDatabase::addDatabase("QSQLITE", m_name);
        database.setDatabaseName(file);
        if (!database.open())
            qFatal("Cannot open %s", qPrintable(file));
    }
    ~Sqlite() { QSqlDatabase::removeDatabase(m_name); }
    Q_DISABLE_COPY_MOVE(Sqlite)

    /// The first column, joined by commas, or the error.
    QString operator()(const QString &statement) const
    {
        QSqlQuery query(QSqlDatabase::database(m_name));
        if (!query.exec(statement))
            return query.lastError().text();
        QStringList values;
        while (query.next())
            values.append(query.value(0).toString());
        return values.join(", ");
    }

private:
    const QString m_name = QString::number(quintptr(this));
};

/// Waits without delivering events.
inline Entries answerOf(const QFuture<Entries> &future)
{
    if (!blockUntil([&] { return future.isFinished(); }))
        qFatal("The logbook gave no answer");
    return future.result();
}

inline Entries entriesOf(const Logbook &logbook)
{
    return answerOf(logbook.entries({}, {}));
}

/// Opens the file as a viewer would.
inline Entries entriesIn(const QString &file)
{
    Controller controller;
    return entriesOf(Logbook(controller, {.file = file}));
}

/// Records a run with no services in the file, and gives the entries that come before that run.
inline Entries entriesAtNextStart(const QString &file)
{
    Controller controller;
    const Logbook logbook(controller, {.file = file});
    if (controller.start())
        qFatal("Cannot start");
    Entries entries;
    if (!blockUntil([&] { return entries = entriesOf(logbook), !logbook.error(); }))
        qFatal("Cannot record");
    while (!entries.isEmpty() && entries.takeLast().kind != Kind::Started) { }
    return entries;
}

inline Entries only(Kind kind, Entries entries)
{
    entries.removeIf([kind](const LogbookEntry &entry) { return entry.kind != kind; });
    return entries;
}

inline qint64 countOf(Kind kind, const Entries &entries)
{
    qint64 count = 0;
    for (const LogbookEntry &entry : entries)
        count += entry.kind == kind ? entry.count : 0;
    return count;
}

/// The entries that open and close spans, as in "Started, Stopped".
inline QString spansOf(const Entries &entries)
{
    QStringList kinds;
    for (const LogbookEntry &entry : entries) {
        if (entry.service.isEmpty() || entry.kind == Kind::Stopped)
            kinds.append(nameOf(entry.kind));
    }
    return kinds.join(", ");
}

/// For example "Started, db Running, disk Degraded, db failed".
inline QString storyOf(const Entries &entries)
{
    QStringList lines;
    for (const LogbookEntry &entry : entries) {
        lines.append(entry.kind == Kind::ServiceChanged ? entry.service + ' ' + nameOf(entry.state)
                     : entry.kind == Kind::CheckChanged ? entry.service + ' ' + nameOf(entry.health)
                     : entry.kind == Kind::ServiceFailed  ? entry.service + " failed"
                     : entry.kind == Kind::ServiceRemoved ? entry.service + " removed"
                                                          : nameOf(entry.kind));
    }
    return lines.join(", ");
}

} // namespace Testing
