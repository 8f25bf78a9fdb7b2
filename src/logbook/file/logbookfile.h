#pragma once

#include <Steward/error.h>

#include <atomic>
#include <filesystem>
#include <mutex>
#include <system_error>

namespace Steward::Private {

// Where a logbook is kept, and what its writing and reading threads share. Safe on any thread.
class LogbookFile
{
public:
    using Path = std::filesystem::path;

    // `name` is absolute, or empty.
    LogbookFile(QString name, qint64 maxBytes, qint64 token);

    const QString &name() const { return m_name; }
    // Tells this logbook's writes from any other's.
    qint64 token() const { return m_token; }
    // As asked for, unless the process may not write that much.
    qint64 maxBytes() const;

    // These ask the disk. Companions lie beside the file itself, and not beside a link to it.
    Path database() const;
    Path journal() const { return database() += "-journal"; }
    Path spool() const { return database() += ".lock"; }
    Path damagedCopy() const { return database() += ".damaged"; }
    bool isDamagedCopy() const { return database().extension() == ".damaged"; }
    bool exists() const;
    Error createIfMissing() const;

    // One thread at a time has the database open.
    std::unique_lock<std::mutex> takeTurn();

    // Whether every page should be checked before the file is trusted: at first, and after damage.
    bool needsCheck() const { return m_needsCheck; }
    void setNeedsCheck(bool needsCheck) { m_needsCheck = needsCheck; }

private:
    const QString m_name;
    const qint64 m_maxBytes;
    const qint64 m_token;
    std::atomic<bool> m_needsCheck = true;

    std::mutex m_queue; // held while waiting for m_turn, so that no thread can starve another
    std::mutex m_turn;
};

Error errorOf(std::error_code code);

} // namespace Steward::Private
