#pragma once

#include "logbook/backlog.h"
#include "logbook/database.h"

#include <Steward/logbook.h>

#include <QLockFile>

#include <mutex>

namespace Steward::Private {

// The file. It is opened anew for each write and read, so whatever has become of it meanwhile is
// noticed. One thread writes and another reads, in turns.
class Store
{
public:
    struct Batch
    {
        const Backlog::Drafts &drafts;
        bool isRunning; // whether an end of the process would now be unclean
        QDateTime time;
        bool waitsForLock;
    };

    struct Written
    {
        Error error{};
        bool hasNewEntries = false;
        // The file was deleted or replaced since the last write, so nothing was written. The next
        // write goes into the file as it is now.
        bool lacksEarlierEntries = false;
    };

    explicit Store(const LogbookOptions &options);

    // All of it or nothing.
    Written write(const Batch &batch);
    // Why the file, if there is one, cannot be read. It changes nothing.
    Error inspect();
    // Lets another logbook record in the file.
    void release() { m_lockFile.reset(); }
    // Calls `reader`, unless the file has no tables. False if that or anything else has failed.
    bool read(const std::function<void(Database &)> &reader);
    // For a reader: the EndedUncleanly of another process, which no later run has written yet.
    std::optional<LogbookEntry> unrecordedEnd(Database &database) const;

    const QString &file() const { return m_file; }
    qint64 maxBytes() const { return m_maxBytes; }

private:
    std::unique_lock<std::mutex> takeTurn();
    Error createIfMissing() const;
    Error acquire();

    const QString m_file;
    const qint64 m_maxBytes;
    const qint64 m_token; // tells this logbook's writes from any other's

    std::mutex
        m_queue; // held while waiting for m_turn, so that neither thread can starve the other
    std::mutex m_turn;

    // The writing thread's.
    std::unique_ptr<QLockFile> m_lockFile;
    std::optional<qint64> m_idOffset; // from a draft's id to the file's; set by the first write
};

} // namespace Steward::Private
