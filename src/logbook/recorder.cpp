#include "logbook/recorder.h"

#include "platform/sleeping.h"

#include <Steward/detail/text.h>

#include <QFile>
#include <QLoggingCategory>

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

// How long news is gathered for one write. The rest of the second is for the disk.
constexpr Duration GatheringTime{400};
// The least time between two looks at the news, so that a busy controller seldom wakes this thread.
constexpr Duration LookInterval{5};
// How long the recording waits for stacks at a time. At the end nothing else is left to do.
constexpr Duration PatienceWithStacks{200};
constexpr Duration LastPatienceWithStacks{5'000};
// Each waits for a lock, and together they fit in the time that the process waits for its Outcome.
constexpr int AttemptsAtOutcome = 3;
// What is kept while the file cannot be written. It is the oldest, which has the first failure.
constexpr qint64 MostBytesWaiting = 1 << 20;
// A disk that is nearly full may fail and recover all day.
constexpr Duration WarningInterval = std::chrono::hours(1);

const QLoggingCategory &lcLogbook()
{
    static const QLoggingCategory category("steward.logbook", QtInfoMsg);
    return category;
}

} // namespace

Recorder::Recorder(const Controller &controller, const LogbookOptions &options, Listener listener)
    : m_feed(controller),
      m_store(options),
      m_listener(std::move(listener))
{
}

void Recorder::run()
{
    std::unique_lock lock(m_mutex);
    while (!m_hasFinished) {
        const quint64 flushes = m_flushesAsked;
        const bool isClosing = m_isClosing;
        const bool isAsked = isClosing || flushes > m_flushesDone;
        lock.unlock();

        takeNews();
        if (isClosing)
            m_chronicle.close(Moment::now());
        if (m_chronicle.hasStarted())
            record(isAsked);
        else if (isAsked && !isClosing)
            setError(m_store.inspect());
        if (m_chronicle.hasEnded() && (isClosing || load() == Pace::Load::Nothing))
            m_store.release();

        lock.lock();
        m_flushesDone = flushes;
        m_hasFinished = isClosing;
        m_changed.notify_all();
        const auto isWanted = [this] { return m_isClosing || m_flushesAsked > m_flushesDone; };
        if (isWanted() || (m_backlog.awaitsStacks() && !m_chronicle.hasEnded()))
            continue;
        lock.unlock();
        // After the controller has stopped the process may be exiting, so nothing is retried
        // unasked.
        const SteadyTime due = m_chronicle.hasEnded()
                                   ? SteadyTime::max()
                                   : m_gatheringEnds.value_or(m_pace.dueAt(load()));
        const SteadyTime nextLook = std::chrono::steady_clock::now() + LookInterval;
        const bool hasNews =
            m_feed.wait(due == SteadyTime::max() ? QDeadlineTimer(QDeadlineTimer::Forever)
                                                 : QDeadlineTimer(due, Qt::PreciseTimer));
        lock.lock();
        if (hasNews)
            m_changed.wait_until(lock, nextLook, isWanted);
    }
}

void Recorder::record(bool isAsked)
{
    const bool wasWell = !m_pace.isFailing();
    // A process that is about to crash has no time to gather.
    if (m_chronicle.takeUrgency() && wasWell && m_pace.takeHaste(std::chrono::steady_clock::now()))
        m_gatheringEnds.reset();
    if (isAsked || m_chronicle.hasEnded() || m_gatheringEnds <= std::chrono::steady_clock::now())
        m_gatheringEnds.reset();

    const bool lacksFile = isAsked && m_chronicle.isRunning() && !QFile::exists(m_store.file());
    if (!m_gatheringEnds && (isDue() || lacksFile || (isAsked && load() > Pace::Load::Heartbeat)))
        write();
    for (int attempt = 1;
         attempt < AttemptsAtOutcome && wasWell && m_chronicle.hasEnded() && m_pace.isFailing();
         ++attempt)
        write(Lock::Await);
    // Stacks follow in a write of their own.
    m_backlog.lookUpStacks(
        std::chrono::steady_clock::now()
        + (m_chronicle.hasEnded() ? LastPatienceWithStacks : PatienceWithStacks));
    if (!m_gatheringEnds && !m_pace.isFailing() && m_backlog.newBytes() > 0)
        write();
}

void Recorder::takeNews()
{
    // A write is kept small, because its journal counts towards maxBytes.
    const qint64 mostBytesInWrite = std::min(m_store.maxBytes() / 16, MostBytesWaiting);
    const QList<News> taken = m_feed.take();
    for (const News &news : taken) {
        m_chronicle.note(news);
        if (!m_gatheringEnds && m_chronicle.hasStarted())
            m_gatheringEnds = std::chrono::steady_clock::now() + GatheringTime;
        if (!m_pace.isFailing() && m_backlog.newBytes() >= mostBytesInWrite)
            write();
        if (m_pace.isFailing() && m_backlog.newBytes() >= MostBytesWaiting)
            m_chronicle.interrupt({news.time, news.steadyTime}, u"the file could not be written"_s);
    }
    m_chronicle.noteTime(Moment::now());
}

Pace::Load Recorder::load() const
{
    if (m_backlog.newBytes() > 0 || m_fileSaysRunning != m_chronicle.isRunning()
        || m_pace.isFailing()) {
        return Pace::Load::NewEntries;
    }
    if (!m_backlog.drafts().empty())
        return Pace::Load::GrownFolds;
    return m_chronicle.isRunning() ? Pace::Load::Heartbeat : Pace::Load::Nothing;
}

bool Recorder::isDue() const
{
    return std::chrono::steady_clock::now() >= m_pace.dueAt(load());
}

void Recorder::write(Lock lock)
{
    const Moment now = Moment::now();
    const bool wasFailing = m_pace.isFailing();
    const Store::Batch batch{.drafts = m_backlog.drafts(),
                             .isRunning = m_chronicle.isRunning(),
                             .time = now.wall,
                             .waitsForLock = !wasFailing || lock == Lock::Await};
    Store::Written written = m_store.write(batch);
    if (written.lacksEarlierEntries) {
        m_chronicle.beginAfresh();
        written = m_store.write(batch);
    }
    if (written.error) {
        m_pace.noteFailure(std::chrono::steady_clock::now());
        setError(written.error);
        return;
    }
    m_pace.noteSuccess(load(), now.steady);
    m_fileSaysRunning = m_chronicle.isRunning();
    m_backlog.markWritten(now.wall);
    m_gatheringEnds.reset();
    if (wasFailing)
        m_chronicle.resume(now);
    setError({});
    if (written.hasNewEntries)
        tell(Change::Entries);
}

void Recorder::setError(const Error &cause)
{
    const Error before = error();
    const Error after =
        cause ? Error(cause.kind(), u"cannot record in \"%1\""_s.arg(m_store.file()), cause)
              : Error();
    if (after == before)
        return;

    const SteadyTime now = std::chrono::steady_clock::now();
    if (!before && (after.message() != m_latestWarning || now - m_warnedAt >= WarningInterval)) {
        m_latestWarning = after.message();
        m_warnedAt = now;
        qCWarning(lcLogbook) << "The logbook is not recording:"
                             << Detail::shortened(m_latestWarning);
    }
    {
        const std::lock_guard lock(m_mutex);
        m_error = after;
    }
    tell(Change::Error);
}

void Recorder::tell(Change change)
{
    const std::lock_guard lock(m_mutex);
    if (m_listener)
        m_listener(change);
}

void Recorder::giveUp(const Error &why)
{
    setError(why);
    const std::lock_guard lock(m_mutex);
    m_hasFinished = true;
    m_changed.notify_all();
}

void Recorder::flush(SteadyTime deadline)
{
    std::unique_lock lock(m_mutex);
    const quint64 flush = ++m_flushesAsked;
    m_changed.notify_all();
    m_feed.wake();
    Platform::waitUntil(m_changed, lock, deadline,
                        [&] { return m_hasFinished || m_flushesDone >= flush; });
}

void Recorder::close()
{
    const std::lock_guard lock(m_mutex);
    m_listener = nullptr;
    m_isClosing = true;
    m_changed.notify_all();
    m_feed.wake();
}

Error Recorder::error() const
{
    const std::lock_guard lock(m_mutex);
    return m_error;
}

} // namespace Steward::Private
