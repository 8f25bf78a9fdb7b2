#include "logbook/file/format.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QMetaEnum>

using namespace Qt::StringLiterals;

namespace Steward::Private::Format {

namespace {

constexpr qint32 Version = 1;
// Anything above these is garbage.
constexpr qint64 HighestVersion = 255;
constexpr qint64 HighestCount = qint64(1) << 48;
constexpr qint64 MillisecondsInDay = 86'400'000; // from `until` back to `time`

constexpr QLatin1StringView
    Columns("id, time, kind, service, message, state, health, count, until, "
            "uptime, error_kind, causes, stack, outcome");

QVariant textValue(const QString &text)
{
    return text.isEmpty() ? QVariant() : text;
}

template <class Json>
QVariant jsonValue(const Json &json)
{
    return json.isEmpty() ? QVariant()
                          : QString::fromUtf8(QJsonDocument(json).toJson(QJsonDocument::Compact));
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
        QMetaEnum::fromType<Enum>().keyToValue(name.toString().toLatin1().constData(), &isKnown);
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

QJsonDocument readJson(const QVariant &json)
{
    return json.isNull() ? QJsonDocument() : QJsonDocument::fromJson(json.toString().toUtf8());
}

QStringList readList(const QVariant &json)
{
    QStringList texts;
    const QJsonArray items = readJson(json).array();
    for (qsizetype index = 0; index < items.size(); ++index)
        texts.append(items.at(index).toString());
    return texts;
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

Error refusalOfVersion(qint64 version)
{
    if (version <= Version || version > HighestVersion)
        return {};
    return {Error::Kind::InvalidConfiguration,
            u"it has format %1, from a newer Steward"_s.arg(version)};
}

bool checkTables(Database &database)
{
    // Asking SQLite comes first, as that replays the journal of a first write that was cut off.
    if (database.number(u"PRAGMA page_count"_s) <= 1 && database.fileSize() == 0)
        return false;
    const qint64 version = database.number(u"PRAGMA user_version"_s);
    database.fail(refusalOfVersion(version));
    if (version != Version || database.number(u"PRAGMA application_id"_s) != ApplicationId)
        database.failAsDamaged(u"its header is garbled"_s);
    return !database.error();
}

void checkEveryPage(Database &database)
{
    constexpr qsizetype WriteVersionOffset = 18; // above 2, SQLite only reads
    if (const QByteArray header = database.firstBytes(PageSize);
        header.size() > WriteVersionOffset && quint8(header[WriteVersionOffset]) > 2) {
        database.failAsDamaged(u"its header is garbled"_s);
    }
    if (database.fileSize()
        < database.number(u"PRAGMA page_count"_s) * database.number(u"PRAGMA page_size"_s)) {
        database.failAsDamaged(u"its end is missing"_s);
    }
    const QString finding = database.row(u"PRAGMA quick_check(1)"_s).value(0).toString();
    // A page that could not be fetched, as for want of memory, may be good. 11 is SQLITE_CORRUPT.
    if (finding.contains(u"unable to get the page") && !finding.endsWith(u"=11"))
        database.fail(Error(finding.section(u'\n', -1)));
    if (finding != u"ok")
        database.failAsDamaged(finding.section(u'\n', -1));
    // What isEntry() asks, without the cost of fetching each row.
    const QString garbled = u"SELECT %1 FROM entries WHERE id < 1 OR typeof(kind) != 'text' OR "
                            "max(id, time, count, until, uptime) >= %2 OR "
                            "min(time, count, until, uptime) <= -%2 OR until <= time - %3 OR "
                            "substr(CAST(causes AS BLOB), -1) != CAST(']' AS BLOB) OR "
                            "substr(CAST(stack AS BLOB), -1) != CAST(']' AS BLOB) OR "
                            "substr(CAST(outcome AS BLOB), -1) != CAST('}' AS BLOB)"_s;
    if (!database.row(garbled.arg(Columns).arg(HighestCount).arg(MillisecondsInDay)).isEmpty())
        database.failAsDamaged(u"an entry is garbled"_s);
    lastWriter(database);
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

Row rowOf(const Draft &draft)
{
    using Kind = LogbookEntry::Kind;
    const LogbookEntry &entry = draft.entry;
    const bool hasState = entry.kind == Kind::ServiceChanged || entry.kind == Kind::ServiceFailed
                          || entry.kind == Kind::ServiceRemoved;
    const bool hasHealth =
        hasState || entry.kind == Kind::CheckChanged || entry.kind == Kind::Stopped;
    return {entry.id,
            entry.time.toMSecsSinceEpoch(),
            nameValue(entry.kind),
            textValue(entry.service),
            textValue(entry.message),
            nameValue(entry.state, hasState),
            nameValue(entry.health, hasHealth),
            entry.count,
            std::max(entry.time, entry.until).toMSecsSinceEpoch(), // the clock may have gone back
            qint64(entry.uptime.count()),
            nameValue(entry.errorKind, entry.errorKind != Error::Kind::NoError),
            jsonValue(QJsonArray::fromStringList(entry.causes)),
            jsonValue(QJsonArray::fromStringList(entry.stack)),
            jsonValue(draft.outcome)};
}

bool isEntry(const Row &row)
{
    const auto isCount = [&row](Column column) {
        const qint64 value = row[column].toLongLong();
        return row[column].typeId() == QMetaType::LongLong && value > -HighestCount
               && value < HighestCount;
    };
    // Unlike any other page, the last of a long entry has no structure for SQLite to check.
    const auto isWhole = [&row](Column column) {
        const QString json = row[column].toString();
        return row[column].isNull() || json.endsWith(column == OutcomeJson ? u'}' : u']');
    };
    return row.size() == ColumnCount && row[KindName].typeId() == QMetaType::QString
           && std::ranges::all_of(std::array{Id, Time, Count, Until, Uptime}, isCount)
           && std::ranges::all_of(std::array{Causes, Stack, OutcomeJson}, isWhole)
           && row[Id].toLongLong() > 0
           && row[Until].toLongLong() > row[Time].toLongLong() - MillisecondsInDay;
}

bool supersedes(const Row &row, const Row &other)
{
    const auto progressOf = [](const Row &version) {
        return std::tuple(version[Count].toLongLong(), !version[Stack].isNull(),
                          !readJson(version[OutcomeJson]).object().contains(Draft::ProvisionalKey));
    };
    // A fold of changes has the kind of the latest, which may be a removal.
    const auto sortOf = [](const Row &version) {
        const QString kind = version[KindName].toString();
        return kind == u"ServiceRemoved" ? u"ServiceChanged"_s : kind;
    };
    return sortOf(row) == sortOf(other) && progressOf(row) > progressOf(other);
}

// The constructors that take a time zone use Qt's statics, which may be gone.
QDateTime timeOf(qint64 milliseconds)
{
    QDateTime time = QDateTime::currentDateTimeUtc();
    time.setMSecsSinceEpoch(milliseconds);
    return time;
}

qint64 latestId(Database &database)
{
    return database.number(u"SELECT max(id) FROM entries"_s);
}

void store(Database &database, const Row &row, QLatin1StringView table)
{
    database.execute(u"INSERT OR REPLACE INTO %1 (%2) VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?)"_s.arg(
                         table, Columns),
                     row);
}

void forEachEntry(Database &database, const QString &condition, const Row &values,
                  const std::function<bool(const Row &)> &visit)
{
    database.forEachRow(u"SELECT %1 FROM entries WHERE %2"_s.arg(Columns, condition), values,
                        visit);
}

QList<LogbookEntry> load(Database &database, const QString &condition, const Row &values)
{
    QList<LogbookEntry> entries;
    const auto read = [&](const Row &row) {
        if (!isEntry(row)) {
            database.failAsDamaged(u"an entry is garbled"_s);
            return false;
        }
        LogbookEntry &entry = entries.emplace_back();
        entry.id = row[Id].toLongLong();
        entry.time = timeOf(row[Time].toLongLong());
        readName(row[KindName], entry.kind);
        entry.service = row[ServiceName].toString();
        entry.message = row[Message].toString();
        readName(row[StateName], entry.state);
        readName(row[HealthName], entry.health);
        entry.count = row[Count].toLongLong();
        entry.until = timeOf(row[Until].toLongLong());
        entry.uptime = Duration(row[Uptime].toLongLong());
        if (!row[ErrorKindName].isNull() && !readName(row[ErrorKindName], entry.errorKind))
            entry.errorKind = Error::Kind::Failure;
        entry.causes = readList(row[Causes]);
        entry.stack = readList(row[Stack]);
        entry.unfinished = readUnfinished(row[OutcomeJson]);
        return true;
    };
    forEachEntry(database, hasKnownKind() + u" AND "_s + condition, values, read);
    return entries;
}

std::optional<Writer> lastWriter(Database &database)
{
    const Row row = database.row(u"SELECT token, running, last_alive FROM recorder"_s);
    if (row.isEmpty())
        return {};
    return Writer{row[0].toLongLong(), row[1].toLongLong() != 0, row[2].toLongLong()};
}

void setLastWriter(Database &database, const Writer &writer)
{
    database.execute(u"INSERT OR REPLACE INTO recorder (rowid, token, running, last_alive) "
                     "VALUES (1, ?, ?, ?)"_s,
                     {writer.token, int(writer.isRunning), writer.lastAlive});
}

} // namespace Steward::Private::Format
