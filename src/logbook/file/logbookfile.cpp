#include "logbook/file/logbookfile.h"

#include "platform/files.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

LogbookFile::LogbookFile(QString name, qint64 maxBytes, qint64 token)
    : m_name(std::move(name)),
      m_maxBytes(maxBytes),
      m_token(token)
{
}

qint64 LogbookFile::maxBytes() const
{
    constexpr qint64 Smallest = 64 << 10;
    // The write that fills the file goes a little over, and the limit is a hard one.
    const std::optional<qint64> limit = Platform::fileSizeLimit();
    return std::max(Smallest, limit ? std::min(m_maxBytes, *limit / 4 * 3) : m_maxBytes);
}

LogbookFile::Path LogbookFile::database() const
{
    constexpr int MostLinks = 8;
    Path path(m_name.toStdU16String());
    std::error_code isNoLink;
    for (int links = 0; links < MostLinks; ++links) {
        const Path target = std::filesystem::read_symlink(path, isNoLink);
        if (isNoLink)
            break;
        path = path.parent_path() / target;
    }
    return path;
}

bool LogbookFile::exists() const
{
    std::error_code ignored;
    return std::filesystem::status(database(), ignored).type()
           != std::filesystem::file_type::not_found;
}

// SQLite gives the journal the same permissions.
Error LogbookFile::createIfMissing() const
{
    if (m_name.isEmpty())
        return {Error::Kind::InvalidConfiguration, u"LogbookOptions::file is empty"_s};
    if (exists())
        return {};
    std::error_code failure;
    std::filesystem::create_directories(database().parent_path(), failure);
    return errorOf(failure ? failure : Platform::createPrivateFile(database()));
}

std::unique_lock<std::mutex> LogbookFile::takeTurn()
{
    const std::lock_guard place(m_queue);
    return std::unique_lock(m_turn);
}

Error errorOf(std::error_code code)
{
    return code ? Error(QString::fromLocal8Bit(code.message())) : Error();
}

} // namespace Steward::Private
