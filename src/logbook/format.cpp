#include "logbook/format.h"

#include <QFileInfo>
#include <QJsonArray>
#include <QJsonDocument>
#include <QMetaEnum>
#include <QTimeZone>

using namespace Qt::StringLiterals;

namespace Steward::Private::Format {

namespace {

constexpr qint32 ApplicationId = 0x53747764; // "Stwd"
constexpr qint32 Version = 1;

Error checkMarks(qint64 applicationId, qint64 version)
{
    if (applicationId != ApplicationId || version < 1)
        return notALogbook();
    if (version > Version) {
        return {Error::Kind::InvalidConfiguration,
                u"it has format %1, from a newer Steward"_s.arg(version)};
    }
    return {};
}

// Texts go to SQLite as UTF-8. In UTF-16 it would take a first character for a byte order mark.
QVariant textValue(const QString &text)
{
    return text.isEmpty() ? QVariant() : QVariant(text.toUtf8());
}

template <class Json>
QVariant jsonValue(const Json &json)
{
    return json.isEmpty() ? QVariant() : QJsonDocument(json).toJson(QJsonDocument::Compact);
}

template <class Enum>
QVariant nameValue(Enum value, bool applies = true)
{
    return applies ? QString::fromLatin1(QMetaEnum::fromType<Enum>().valueToKey(int(value)))
                   : QVariant();
}

// Leaves the target alone if the name is null or unknown.
template <class Enum>
bool readName(const QVariant &name, Enum &target)
{
    bool isKnown = false;
    const int value =
        QMetaEnum::fromType<Enum>().keyToValue(name.toByteArray().constData(), &isKnown);
    if (isKnown)
        target = Enum(value);
    return isKnown;
}

// As a condition, so that a LIMIT counts only the rows that are given.
QString hasKnownKind()
{
    const QMetaEnum kinds = QMetaEnum::fromType<LogbookEntry::Kind>();
    QStringList names;
    for (int index = 0; index < kinds.keyCount(); ++index)
        names.append(QString::fromLatin1(kinds.key(index)));
    return u"kind IN ('%1')"_s.arg(names.join(u"', '"));
}

QDateTime readTime(const QVariant &milliseconds)
{
    static const QDateTime epoch = QDateTime::fromMSecsSinceEpoch(0, QTimeZone::utc()).toUTC();
    return epoch.addMSecs(milliseconds.toLongLong());
}

QJsonDocument readJson(const QVariant &json)
{
    return json.isNull() ? QJsonDocument() : QJsonDocument::fromJson(json.toByteArray());
}

QStringList readList(const QVariant &json)
{
    return readJson(json).toVariant().toStringList();
}

QStringList readUnfinished(const QVariant &outcome)
{
    QStringList lines;
    const QJsonArray unfinished = readJson(outcome).object().value(u"unfinished").toArray();
    for (qsizetype index = 0; index < unfinished.size(); ++index) {
        const QJsonObject left = unfinished.at(index).toObject();
        lines.append(left[u"service"].toString() + u": "_s + left[u"error"].toString());
    }
    return lines;
}

} // namespace

Error checkHeader(const QString &file)
{
    const QFileInfo info(file);
    if (!info.isFile())
        return notALogbook();
    if (info.size() == 0)
        return {};
    // Only SQLite may open the file. On POSIX, closing any other descriptor for it would drop every
    // lock that this process has on it.
    Database database = Database::asItLies(file);
    // A kill can leave fewer pages than the header counts, until the journal is replayed. This has
    // SQLite accept that.
    database.execute(u"PRAGMA writable_schema = ON"_s);
    const qint64 applicationId = database.number(u"PRAGMA application_id"_s);
    database.fail(checkMarks(applicationId, database.number(u"PRAGMA user_version"_s)));
    return database.error();
}

bool checkTables(Database &database)
{
    const qint64 applicationId = database.number(u"PRAGMA application_id"_s);
    if (applicationId == 0 && database.number(u"SELECT count(*) FROM sqlite_master"_s) == 0)
        return false;
    database.fail(checkMarks(applicationId, database.number(u"PRAGMA user_version"_s)));
    return !database.error();
}

void createTables(Database &database)
{
    database.execute(u"PRAGMA application_id = %1"_s.arg(ApplicationId));
    database.execute(u"PRAGMA user_version = %1"_s.arg(Version));
    // This one comes first, so that a heartbeat changes only the first block of the file.
    database.execute(uR"(CREATE TABLE recorder (
    token INTEGER NOT NULL,
    running INTEGER NOT NULL,
    last_alive INTEGER NOT NULL))"_s);
    database.execute(uR"(CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    time INTEGER NOT NULL,
    kind TEXT NOT NULL,
    service TEXT,
    message TEXT,
    state TEXT,
    health TEXT,
    count INTEGER NOT NULL,
    until INTEGER NOT NULL,
    uptime INTEGER NOT NULL,
    error_kind TEXT,
    causes TEXT,
    stack TEXT,
    outcome TEXT))"_s);
}

void store(Database &database, const Draft &draft, qint64 id)
{
    using Kind = LogbookEntry::Kind;
    const LogbookEntry &entry = draft.entry;
    const bool hasState = entry.kind == Kind::ServiceChanged || entry.kind == Kind::ServiceFailed
                          || entry.kind == Kind::ServiceRemoved;
    const bool hasHealth =
        hasState || entry.kind == Kind::CheckChanged || entry.kind == Kind::Stopped;
    database.execute(
        u"INSERT OR REPLACE INTO entries (id, time, kind, service, message, state, health, count, "
        "until, uptime, error_kind, causes, stack, outcome) VALUES (?, ?, ?, CAST(? AS TEXT), "
        "CAST(? AS TEXT), ?, ?, ?, ?, ?, ?, CAST(? AS TEXT), CAST(? AS TEXT), CAST(? AS TEXT))"_s,
        {id, entry.time.toMSecsSinceEpoch(), nameValue(entry.kind), textValue(entry.service),
         textValue(entry.message), nameValue(entry.state, hasState),
         nameValue(entry.health, hasHealth), entry.count, entry.until.toMSecsSinceEpoch(),
         qint64(entry.uptime.count()),
         nameValue(entry.errorKind, entry.errorKind != Error::Kind::NoError),
         jsonValue(QJsonArray::fromStringList(entry.causes)),
         jsonValue(QJsonArray::fromStringList(entry.stack)), jsonValue(draft.outcome)});
}

QList<LogbookEntry> load(Database &database, const QString &condition, const QVariantList &values)
{
    QList<LogbookEntry> entries;
    const auto read = [&entries](const QSqlQuery &row) {
        int column = 0;
        const auto next = [&] { return row.value(column++); };
        LogbookEntry entry;
        entry.id = next().toLongLong();
        entry.time = readTime(next());
        readName(next(), entry.kind);
        entry.service = next().toString();
        entry.message = next().toString();
        readName(next(), entry.state);
        readName(next(), entry.health);
        entry.count = next().toLongLong();
        entry.until = readTime(next());
        entry.uptime = Duration(next().toLongLong());
        if (const QVariant kind = next(); !kind.isNull() && !readName(kind, entry.errorKind))
            entry.errorKind = Error::Kind::Failure;
        entry.causes = readList(next());
        entry.stack = readList(next());
        entry.unfinished = readUnfinished(next());
        entries.append(std::move(entry));
    };
    database.forEachRow(u"SELECT id, time, kind, service, message, state, health, count, until, "
                        "uptime, error_kind, causes, stack, outcome FROM entries WHERE "_s
                            + hasKnownKind() + u" AND "_s + condition,
                        values, read);
    return entries;
}

} // namespace Steward::Private::Format
