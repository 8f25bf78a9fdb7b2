#include "logbook/recorder.h"

#include "platform/sleeping.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

// The least time between two looks at the news, so that a busy controller seldom wakes this thread.
constexpr Duration LookInterval{5};
// The spool takes well under a millisecond. The rest is for a busy processor.
constexpr Duration PatienceWithSpool{150};
// A process that has left entries behind may have crashed as it started, and so may this one. That
// is the time to look with other tools, which know only the database.
constexpr Duration PatienceWithInheritance{30};
// At the end nothing else is left to do.
constexpr Duration PatienceWithStacks{200};
constexpr Duration LastPatienceWithStacks{5'000};

SteadyTime steadyNow()
{
    return std::chrono::steady_clock::now();
}

bool isFailure(const News &news)
{
    return std::holds_alternative<ServiceEvent>(news.what)
           || std::holds_alternative<News::Hang>(news.what);
}

std::function<void()> wakerOf(const std::shared_ptr<NewsFeed> &feed)
{
    return [feed] { feed->wake(); };
}

} // namespace

Recorder::Recorder(const Controller &controller, const std::shared_ptr<LogbookFile> &file,
                   std::shared_ptr<Status> status)
    : m_feed(std::make_shared<NewsFeed>(controller)),
      m_status(std::move(status)),
      m_backlog(wakerOf(m_feed)),
      m_writer(m_backlog, m_chronicle, file, *m_status, wakerOf(m_feed))
{
}

void Recorder::run()
{
    Platform::surviveFileSizeLimit();
    // Made now, as the only exception to expect leaves no memory for it.
    const Error outOfMemory(u"memory has run out"_s);
    try {
        record();
        giveUp({});
    } catch (const std::exception &) {
        giveUp(outOfMemory);
    }
}

void Recorder::giveUp(const Error &why)
{
    try {
        if (why)
            m_status->noteWrite(why);
    } catch (const std::bad_alloc &) {
    }
    const std::lock_guard lock(m_mutex);
    m_hasFinished = true;
    m_changed.notify_all();
}

void Recorder::record()
{
    for (;;) {
        std::unique_lock lock(m_mutex);
        const Requests requests = m_requests;
        lock.unlock();

        const bool hadNews = takeNews(requests);
        m_backlog.collectStacks();
        m_writer.proceed();
        resumeIfCaughtUp();
        attendToFlush(requests);
        if (m_flushed.close && !m_writer.isBusy())
            return m_writer.release();

        lock.lock();
        if (requests.start) {
            const bool isSettling = m_writer.hasInheritance() && !m_writer.isFailing();
            m_startTrace = isSettling ? StartTrace::Spooled : StartTrace::Settled;
        }
        m_spooledSignOfLife = requests.signOfLife;
        m_flushesDone = m_flushed.flushes;
        m_changed.notify_all();
        lock.unlock();
        awaitWork(requests, hadNews);
    }
}

// What waits in memory is the oldest, which has the first failure.
qint64 Recorder::mostBytesWaiting() const
{
    return m_writer.isFailing() ? 1 << 20 : 4 << 20;
}

bool Recorder::takeNews(const Requests &requests)
{
    m_chronicle.noteSignOfLife(requests.signOfLife);
    const QList<News> taken = m_feed->take();
    const qint64 mostBytes = mostBytesWaiting();
    for (const News &news : taken) {
        // Failures are still recorded during an interruption, for as much again.
        if (m_backlog.newBytes() < 2 * mostBytes || !isFailure(news))
            m_chronicle.note(news);
        if (m_backlog.newBytes() >= mostBytes) {
            m_chronicle.interrupt({news.time, news.steadyTime},
                                  m_writer.isFailing() ? u"the file could not be written"_s
                                                       : Chronicle::tooMuchAtOnce());
        }
    }
    const Moment now = Moment::now();
    m_chronicle.noteTime(now);
    if (requests.start)
        m_chronicle.start(now);
    if (requests.close)
        m_chronicle.close(now);
    return !taken.isEmpty();
}

void Recorder::resumeIfCaughtUp()
{
    if (m_writer.isFailing() || m_backlog.newBytes() > mostBytesWaiting() / 4)
        return;
    if (m_chronicle.resume(Moment::now()))
        m_writer.proceed();
}

void Recorder::attendToFlush(const Requests &requests)
{
    for (;;) {
        if (!m_flush) {
            if (requests.flushes == m_flushed.flushes)
                return;
            const Duration patience =
                m_chronicle.hasEnded() ? LastPatienceWithStacks : PatienceWithStacks;
            m_flush = {requests, steadyNow() + patience};
        }
        if (m_flush->awaitsStacksUntil) {
            if (m_backlog.awaitsStacks() && steadyNow() < m_flush->awaitsStacksUntil)
                return;
            m_flush->awaitsStacksUntil.reset();
            m_writer.beginFlush();
        }
        if (m_writer.isFlushing())
            return;
        m_flushed = std::exchange(m_flush, {})->answers;
    }
}

void Recorder::awaitWork(const Requests &requests, bool hadNews)
{
    if (hadNews) {
        std::unique_lock lock(m_mutex);
        m_changed.wait_for(lock, LookInterval, [&] { return m_requests != requests; });
    }
    SteadyTime due = m_writer.nextDue();
    if (m_flush && m_flush->awaitsStacksUntil)
        due = std::min(due, *m_flush->awaitsStacksUntil);
    // Even behind a disk that hangs, so that the wait is not taken for a sleep of the system.
    if (m_chronicle.isRunning())
        due = std::min(due, steadyNow() + Chronicle::LongestQuiet);
    m_feed->wait(due == SteadyTime::max() ? QDeadlineTimer(QDeadlineTimer::Forever)
                                          : QDeadlineTimer(due, Qt::PreciseTimer));
}

void Recorder::request(const std::function<void(Requests &)> &change)
{
    const std::lock_guard lock(m_mutex);
    change(m_requests);
    m_changed.notify_all();
    m_feed->wake();
}

void Recorder::noteStart()
{
    request([](Requests &requests) { requests.start = true; });
    std::unique_lock lock(m_mutex);
    const auto await = [&](StartTrace trace, Duration patience) {
        return m_changed.wait_for(lock, patience,
                                  [&] { return m_hasFinished || m_startTrace >= trace; });
    };
    if (await(StartTrace::Spooled, PatienceWithSpool))
        await(StartTrace::Settled, PatienceWithInheritance);
}

void Recorder::noteSignOfLife()
{
    request([](Requests &requests) {
        requests.signOfLife = std::max(requests.signOfLife, steadyNow());
    });
}

void Recorder::noteLastSignOfLife(SteadyTime deadline)
{
    SteadyTime before;
    request([&](Requests &requests) {
        before = std::exchange(requests.signOfLife, SteadyTime::max());
    });
    if (before == SteadyTime::max()) // a disk that hangs is waited for only once
        return;
    std::unique_lock lock(m_mutex);
    Platform::waitUntil(m_changed, lock, deadline, [this] {
        return m_hasFinished || m_spooledSignOfLife == SteadyTime::max();
    });
}

bool Recorder::flush(SteadyTime deadline)
{
    quint64 flush = 0;
    request([&flush](Requests &requests) { flush = ++requests.flushes; });
    std::unique_lock lock(m_mutex);
    return Platform::waitUntil(m_changed, lock, deadline,
                               [&] { return m_hasFinished || m_flushesDone >= flush; });
}

void Recorder::close()
{
    request([](Requests &requests) {
        requests.signOfLife = SteadyTime::max();
        requests.close = true;
        ++requests.flushes;
    });
}

} // namespace Steward::Private
