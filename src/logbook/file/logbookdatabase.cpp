#include "logbook/file/logbookdatabase.h"

#include "logbook/file/format.h"

#include <QtEndian>

#include <fstream>

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

// The offsets are those of SQLite's "Database File Format".
constexpr QByteArrayView DatabaseMagic("SQLite format 3\0", 16);
constexpr QByteArrayView JournalMagic("\xd9\xd5\x05\xf9\x20\xa1\x63\xd7");
constexpr qsizetype VersionOffset = 60;
constexpr qsizetype ApplicationIdOffset = 68;
constexpr qsizetype JournalPageSizeOffset = 24;

// From the schema, which is on the first page.
constexpr QByteArrayView SchemaMark("last_alive INTEGER NOT NULL");
constexpr qint64 MostBytesSearched = 256 << 10;

Error notALogbook()
{
    return {Error::Kind::InvalidConfiguration, u"it is not a logbook"_s};
}

qint32 numberAt(const QByteArray &bytes, qsizetype offset)
{
    return offset + 4 <= bytes.size() ? qFromBigEndian<qint32>(bytes.constData() + offset) : 0;
}

bool isBlank(QByteArrayView bytes)
{
    return bytes.count('\0') == bytes.size() || bytes.count('\xff') == bytes.size();
}

bool hasSoundHeader(const QByteArray &page)
{
    const QByteArray payloadFractions = page.mid(21, 3);
    const QByteArray reserved = page.mid(72, 20);
    return page.startsWith(DatabaseMagic) && payloadFractions == "\x40\x20\x20"
           && reserved == QByteArray(20, '\0');
}

// A leaf of a table, with fewer than 256 cells. No text file has that zero.
bool holdsEntries(const QByteArray &page)
{
    return page.size() == Format::PageSize && page[0] == '\x0d' && page[3] == '\0'
           && (page.contains("ServiceChanged") || page.contains("ServiceFailed")
               || page.contains("EndedUncleanly") || page.contains("stopped on request"));
}

bool hasRemainsOfLogbook(Database &database, const LogbookFile &file)
{
    const QByteArray bytes = database.firstBytes(MostBytesSearched);
    for (qsizetype offset = 0; offset < bytes.size(); offset += Format::PageSize) {
        if (holdsEntries(bytes.mid(offset, Format::PageSize)))
            return true;
    }
    // Another file that was put in a logbook's place is unlikely to pass this.
    const bool isInPages = database.fileSize() % Format::PageSize == 0;
    if (!isInPages && !DatabaseMagic.startsWith(bytes.left(DatabaseMagic.size())))
        return false;
    // It is new, or the power failed during its first write.
    if (database.fileSize() < MostBytesSearched && isBlank(bytes))
        return true;

    const QByteArray journal = firstBytesOf(file.journal(), MostBytesSearched);
    const bool canRepair = journal.startsWith(JournalMagic)
                           && numberAt(journal, JournalPageSizeOffset) == Format::PageSize;
    return canRepair || journal.contains(SchemaMark);
}

Error judge(Database &database, const LogbookFile &file)
{
    std::error_code ignored;
    if (const auto status = std::filesystem::status(file.database(), ignored);
        exists(status) && !is_regular_file(status)) {
        return notALogbook();
    }
    const QByteArray page = database.firstBytes(Format::PageSize);
    if (database.error())
        return database.error();
    if (numberAt(page, ApplicationIdOffset) == Format::ApplicationId)
        return Format::refusalOfVersion(numberAt(page, VersionOffset));
    const bool isOurs =
        hasSoundHeader(page) ? page.contains(SchemaMark) : hasRemainsOfLogbook(database, file);
    return isOurs ? Error() : notALogbook();
}

} // namespace

LogbookDatabase::LogbookDatabase(const LogbookFile &file, Purpose purpose, Duration patience)
    : Database(file.database(), purpose, patience)
{
    fail(judge(*this, file));
    execute(u"PRAGMA cell_size_check = ON"_s);
    execute(u"PRAGMA temp_store = MEMORY"_s);
    // On macOS, a plain sync leaves the data in the disk's cache. A reader syncs when it repairs.
    execute(u"PRAGMA fullfsync = ON"_s);
}

Error LogbookDatabase::refusalOf(const LogbookFile &file)
{
    Database database(file.database(), Purpose::Reading, Duration::zero());
    return judge(database, file);
}

QByteArray firstBytesOf(const LogbookFile::Path &path, qint64 most)
{
    std::error_code isMissing;
    const auto size = qint64(std::filesystem::file_size(path, isMissing));
    if (isMissing || size == 0)
        return {};
    QByteArray bytes(std::min(size, most), '\0');
    std::ifstream file(path, std::ios::binary);
    bytes.truncate(file.read(bytes.data(), bytes.size()).gcount());
    return bytes;
}

} // namespace Steward::Private
