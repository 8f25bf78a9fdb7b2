#pragma once

#include "logbook/file/format.h"
#include "logbook/file/logbookfile.h"
#include "platform/files.h"

#include <span>

namespace Steward::Private {

// The lock file, which also holds the entries that are on their way into the database. They are
// put here at once and without a sync, so they outlast a crash or an exit however slow the disk is.
// Whoever records next takes over what is left. For one thread.
class Spool
{
public:
    // What one logbook has left here.
    struct Run
    {
        qint64 token = 0;
        std::optional<qint64> idOffset{}; // from these ids to the database's, once it has written
        bool isRunning = true;
        std::map<qint64, Row> rows{}; // by id
    };
    using Runs = std::vector<Run>; // oldest first
    using Drafts = std::span<const std::shared_ptr<Draft>>;

    // On any thread, and without the lock.
    static Runs read(const LogbookFile &file);

    explicit Spool(const LogbookFile &file) : m_file(file) { }

    // Takes the lock, if the database is one to record in.
    Error open();
    bool isOpen() const { return m_lock.isOpen(); }
    // The file goes too, unless there are entries in it.
    void close();
    // For a database that has turned out to be none to record in.
    void closeWithoutOwnEntries();

    const Runs &inherited() const { return m_inherited; }
    // The database has taken the inherited runs, and numbers this one from `idOffset`.
    void noteWritten(qint64 idOffset);
    // The database is a new one.
    void forgetIdOffset() { m_idOffset.reset(); }

    // Both keep to a sixteenth of maxBytes, whose last quarter is for failures. The first entry
    // that is left out becomes an Interrupted.
    void append(Drafts drafts);
    // `hasEnded` says that the last of them is the last of all.
    void replaceOwnEntries(Drafts drafts, bool hasEnded);

private:
    qint64 mostBytes() const { return m_file.maxBytes() / 16; }
    void inherit();
    QByteArray linesThatFit(Drafts drafts, qint64 offset);
    QByteArray lineOf(const Draft &draft, bool isRunning) const;

    const LogbookFile &m_file;
    Platform::LockedFile m_lock;
    Runs m_inherited;
    QByteArray m_inheritedLines;
    std::optional<qint64> m_idOffset;
    qint64 m_size = 0;
    qint64 m_latestId = 0; // of the own entries that are here
    bool m_hasGap = false; // routine entries have been left out
    bool m_isTorn = false; // a write has failed, so only a whole new content may follow
};

} // namespace Steward::Private
