#pragma once

#include "logbook/file/spool.h"

namespace Steward::Private {

// Writes to the database, on one thread at a time. The file is opened anew for each write, so
// whatever has become of it meanwhile is noticed.
class Store
{
public:
    struct Batch
    {
        Spool::Runs inherited;
        std::vector<Draft> drafts;
        bool isRunning; // whether an end of the process would now be unclean
        QDateTime time;
        bool waitsForLock;
    };

    struct Written
    {
        Error error{};
        Error damage{}; // why the file was set aside, if it was
        qint64 idOffset = 0; // from a draft's id to the file's
        bool hasNewEntries = false;
        // The file is another than at the last write, so nothing was written. The next write goes
        // into the file as it is now.
        bool lacksEarlierEntries = false;
    };

    explicit Store(std::shared_ptr<LogbookFile> file) : m_file(std::move(file)) { }

    // All of it or nothing.
    Written write(const Batch &batch);

private:
    Written attempt(const Batch &batch);
    Written check(Duration patience);
    Written add(Database &database, const Batch &batch);
    Error setAside();

    const std::shared_ptr<LogbookFile> m_file;
    std::optional<qint64> m_idOffset; // of the latest attempt, which may have got through
    bool m_hasWritten = false;
    QString m_remark; // for the entry that a fresh file begins with
};

} // namespace Steward::Private
