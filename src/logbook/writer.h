#pragma once

#include "logbook/entries/chronicle.h"
#include "logbook/entries/errand.h"
#include "logbook/file/store.h"
#include "logbook/pace.h"
#include "logbook/status.h"

namespace Steward::Private {

// Takes the backlog to the file: to the spool at once, and to the database when the pace says so.
// It belongs to the recording thread, and leaves the waiting for syncs to another.
class Writer
{
public:
    // `wake` is called on that other thread, when proceed() has something to do.
    Writer(Backlog &backlog, Chronicle &chronicle, const std::shared_ptr<LogbookFile> &file,
           Status &status, std::function<void()> wake);

    // Does what is due now.
    void proceed();
    SteadyTime nextDue() const;

    // Has everything so far written without delay, or at least attempted.
    void beginFlush();
    bool isFlushing() const { return m_flush && m_flush->isAsked; }
    // Lets another logbook record. Not during a write.
    void release() { m_spool.close(); }

    bool isBusy() const { return m_errand.isBusy(); }
    bool isFailing() const { return m_pace.isFailing(); }
    // Whether entries of an earlier process have yet to reach the database.
    bool hasInheritance() const { return !m_spool.inherited().empty(); }

private:
    // One pass over all that waits, in as many writes as it takes.
    struct Flush
    {
        enum class Progress { Waiting, InWrite, InLastWrite };
        bool isAsked = false;
        quint64 upToTurn = 0; // set as its first write begins
        Progress progress = Progress::Waiting;
    };

    // The write that is under way.
    struct Write
    {
        Backlog::Part part;
        Pace::Load load;
        bool isRunning;
        Moment began;
    };

    Pace::Load load() const;
    qint64 mostBytesInWrite() const;
    void beginWrite();
    void finishWrite(const Store::Written &written);
    void fail(const Error &why);
    void spoolFresh();
    void spoolAll();

    Backlog &m_backlog;
    Chronicle &m_chronicle;
    Status &m_status;
    const std::shared_ptr<LogbookFile> m_file;
    const std::shared_ptr<Store> m_store; // the errand's, while that is busy
    Spool m_spool;
    Errand<Store::Written> m_errand;
    Pace m_pace;
    std::optional<Write> m_write;
    std::optional<Flush> m_flush;
    bool m_fileSaysRunning = false;
};

} // namespace Steward::Private
