#include "logbook/writer.h"

namespace Steward::Private {

Writer::Writer(Backlog &backlog, Chronicle &chronicle, const std::shared_ptr<LogbookFile> &file,
               Status &status, std::function<void()> wake)
    : m_backlog(backlog),
      m_chronicle(chronicle),
      m_status(status),
      m_file(file),
      m_store(std::make_shared<Store>(file)),
      m_spool(*file),
      m_errand(std::move(wake))
{
}

void Writer::proceed()
{
    if (const std::optional<Store::Written> written = m_errand.take())
        finishWrite(*written);
    spoolFresh();
    if (isBusy())
        return;

    const SteadyTime now = std::chrono::steady_clock::now();
    if (load() == Pace::Load::NewEntries)
        m_pace.gatherFrom(now);
    const bool fileNeedsCare =
        m_flush && load() == Pace::Load::Heartbeat && (m_file->needsCheck() || !m_file->exists());
    if (load() <= Pace::Load::Heartbeat && !fileNeedsCare)
        m_flush.reset();

    if (m_flush || now >= nextDue())
        beginWrite();
    else if (load() == Pace::Load::Nothing && !m_backlog.awaitsStacks()
             && !m_chronicle.mayReviseEnd())
        release();
}

SteadyTime Writer::nextDue() const
{
    // After the controller has stopped the process may be exiting, so nothing is retried unasked.
    if (isBusy() || (m_chronicle.hasEnded() && isFailing()))
        return SteadyTime::max();
    const bool isPressing = m_chronicle.hasEnded() || m_backlog.newBytes() >= mostBytesInWrite();
    return isPressing && !isFailing() && load() != Pace::Load::Nothing ? SteadyTime()
                                                                       : m_pace.dueAt(load());
}

void Writer::beginFlush()
{
    m_flush = {.isAsked = true};
    proceed();
}

Pace::Load Writer::load() const
{
    if (m_backlog.newBytes() > 0 || m_fileSaysRunning != m_chronicle.isRunning() || isFailing())
        return Pace::Load::NewEntries;
    if (!m_backlog.isEmpty())
        return Pace::Load::GrownFolds;
    return m_chronicle.isRunning() ? Pace::Load::Heartbeat : Pace::Load::Nothing;
}

// A write is kept small, because its journal counts towards maxBytes.
qint64 Writer::mostBytesInWrite() const
{
    return std::min<qint64>(m_file->maxBytes() / 32, 1 << 20);
}

void Writer::beginWrite()
{
    Backlog::Part part = m_backlog.firstPart(mostBytesInWrite());
    if (!part.isAll && !m_flush)
        m_flush = Flush(); // the rest follows at once
    if (m_flush) {
        if (m_flush->progress == Flush::Progress::Waiting)
            m_flush->upToTurn = m_backlog.latestTurn();
        const bool isLast = part.isAll || part.drafts.back().turn >= m_flush->upToTurn;
        m_flush->progress = isLast ? Flush::Progress::InLastWrite : Flush::Progress::InWrite;
    }
    if (!m_spool.isOpen()) {
        if (const Error refusal = m_spool.open())
            return fail(refusal);
        spoolAll();
    }

    const bool isRunning = m_chronicle.isRunning() || !part.isAll;
    const Moment now = Moment::now();
    Store::Batch batch{.inherited = m_spool.inherited(),
                       .drafts = part.drafts,
                       .isRunning = isRunning,
                       .time = now.wall,
                       .waitsForLock = !isFailing()};
    m_write = {std::move(part), load(), isRunning, now};
    m_errand.begin([store = m_store, batch = std::move(batch)] { return store->write(batch); });
}

void Writer::finishWrite(const Store::Written &written)
{
    const Write write = *std::exchange(m_write, {});
    if (written.damage)
        m_status.noteSetAside(written.damage);
    if (written.error) {
        if (written.error.kind() == Error::Kind::InvalidConfiguration)
            m_spool.closeWithoutOwnEntries();
        return fail(written.error);
    }
    if (written.lacksEarlierEntries) {
        m_chronicle.beginAfresh();
        m_spool.forgetIdOffset();
        spoolAll();
        m_flush = {.isAsked = isFlushing()};
        return;
    }

    m_pace.noteSuccess(write.load, write.began.steady);
    m_fileSaysRunning = write.isRunning;
    m_backlog.markWritten(write.part, write.began.wall);
    m_spool.noteWritten(written.idOffset);
    spoolAll();
    if (m_flush && m_flush->progress == Flush::Progress::InLastWrite)
        m_flush.reset();
    m_pace.endGathering();
    m_status.noteWrite({});
    if (written.hasNewEntries)
        m_status.noteNewEntries();
}

void Writer::fail(const Error &why)
{
    m_pace.noteFailure(std::chrono::steady_clock::now());
    if (m_flush && m_flush->progress != Flush::Progress::Waiting)
        m_flush.reset();
    m_status.noteWrite(why);
}

void Writer::spoolFresh()
{
    const Backlog::Drafts fresh = m_backlog.takeFresh();
    if (fresh.empty())
        return;
    // The end takes the grown folds with it.
    if (m_chronicle.hasEnded())
        spoolAll();
    else if (m_spool.isOpen())
        m_spool.append(fresh);
}

void Writer::spoolAll()
{
    m_backlog.takeFresh();
    if (m_spool.isOpen())
        m_spool.replaceOwnEntries(m_backlog.drafts(), m_chronicle.hasEnded());
}

} // namespace Steward::Private
