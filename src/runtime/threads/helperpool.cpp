#include "runtime/threads/helperpool.h"

#include "runtime/threads/realtime.h"

namespace Steward::Private {

namespace {

constexpr int MostIdleThreads = 2;
// Nothing announces that the system has a thread to spare again.
constexpr Duration ShortageRecheck{10};
// A shutdown can leave thousands of calls to be answered just at its deadline.
constexpr Duration LongestBacklog{5'000};
thread_local const HelperPool *poolOfThisThread = nullptr;

} // namespace

bool HelperPool::open()
{
    const std::lock_guard lock(m_mutex);
    if (!m_opened && spawn()) {
        m_opened = true;
        spawn(); // for polls
    }
    return m_opened;
}

void HelperPool::close(Instant expectedBy)
{
    const std::lock_guard lock(m_mutex);
    m_closed = true;
    m_expectedBy = expectedBy;
    countUsersJobs(0);
    m_called.notify_all();
}

void HelperPool::submit(Closure job, Kind kind)
{
    std::unique_lock lock(m_mutex);
    if (!m_opened || (m_threads.empty() && !spawn())) {
        lock.unlock();
        job();
        return;
    }
    m_jobs.emplace_back(std::move(job), kind);
    countUsersJobs(int(kind == Kind::UsersCode));
    summon(lock);
}

void HelperPool::submit(Poll poll)
{
    std::unique_lock lock(m_mutex);
    if (m_threads.empty() && !spawn()) {
        lock.unlock();
        poll.call(false);
        return;
    }
    m_polls.push_back(std::move(poll));
    summon(lock);
}

void HelperPool::endHandover()
{
    const std::lock_guard lock(m_mutex);
    if (--m_handovers == 0)
        m_handedOver.notify_all();
}

void HelperPool::join(Instant deadline)
{
    if (poolOfThisThread == this)
        return;
    std::unique_lock lock(m_mutex);
    // Not for long: with no thread to be had, a job runs inside its handover, and may call this.
    Platform::waitUntil(m_handedOver, lock, std::min(deadline, realNow() + HelperPatience),
                        [this] { return m_handovers == 0; });
    if (!Platform::waitUntil(m_emptied, lock, deadline, [this] { return m_threads.empty(); }))
        return;
    const std::shared_ptr<Platform::Thread> last = std::move(m_lastToEnd);
    lock.unlock();
    if (!last || last->join(std::max(deadline, realNow() + HelperPatience)))
        return;
    const auto outstanding = std::make_shared<OutstandingWork>(
        QStringLiteral("the destructor of a thread_local object"));
    Platform::Thread::start([last, outstanding] { last->join(); });
}

// One thread is called at a time, and calls the next if it leaves jobs behind. So a stuck job holds
// up no other, and a burst of short ones does not start a thread each. Releases the lock.
void HelperPool::summon(std::unique_lock<std::mutex> &lock)
{
    const bool needed = (!m_jobs.empty() || !m_polls.empty()) && !m_summoned;
    const bool wakesOne = needed && m_idle > 0;
    if (wakesOne)
        m_summoned = true;
    else if (needed)
        spawn();
    lock.unlock();
    if (wakesOne)
        m_called.notify_one();
}

bool HelperPool::spawn()
{
    const auto self = m_threads.emplace(m_threads.end());
    *self = Platform::Thread::start([pool = shared_from_this(), self] { pool->work(self); });
    if (!*self) {
        m_threads.erase(self);
        return false;
    }
    m_summoned = true;
    return true;
}

void HelperPool::countUsersJobs(int change)
{
    m_usersJobs += change;
    if (change != 0)
        m_lastProgress = realNow();
    if (m_usersJobs == 0) {
        m_outstanding.reset();
    } else if (m_closed) {
        if (!m_outstanding)
            m_outstanding.emplace(QStringLiteral("a stop callback, continuation or destructor"));
        m_outstanding->expectBy(std::clamp(m_lastProgress + HelperPatience, m_expectedBy,
                                           after(m_expectedBy, LongestBacklog)));
    }
}

void HelperPool::work(Threads::iterator self)
{
    poolOfThisThread = this;
    std::unique_lock lock(m_mutex);
    m_summoned = false;
    while (!m_jobs.empty() || !m_polls.empty() || (!m_closed && m_idle < MostIdleThreads)) {
        if (!m_jobs.empty()) {
            runJob(lock);
        } else if (!m_polls.empty() && (m_closed || m_busy + 1 < m_threads.size() || spawn())) {
            runPoll(lock);
        } else if (!excuseMootPolls()) {
            ++m_idle;
            if (m_polls.empty())
                m_called.wait(lock);
            else
                m_called.wait_for(lock, ShortageRecheck);
            --m_idle;
            m_summoned = false;
        }
    }

    // Each thread joins the one that ended before it, and join() the last.
    const std::unique_ptr<Platform::Thread> previous = std::exchange(m_lastToEnd, std::move(*self));
    m_threads.erase(self);
    if (m_threads.empty())
        m_emptied.notify_all();
    lock.unlock();
    if (previous)
        previous->join();
}

void HelperPool::runJob(std::unique_lock<std::mutex> &lock)
{
    auto [job, kind] = std::move(m_jobs.front());
    m_jobs.pop_front();
    ++m_busy;
    summon(lock);
    job();
    job = nullptr;
    lock.lock();
    countUsersJobs(-int(kind == Kind::UsersCode));
    --m_busy;
}

void HelperPool::runPoll(std::unique_lock<std::mutex> &lock)
{
    Poll poll = std::move(m_polls.front());
    m_polls.pop_front();
    ++m_busy;
    summon(lock);
    poll.call(true);
    poll = {};
    lock.lock();
    --m_busy;
}

bool HelperPool::excuseMootPolls()
{
    const auto excuse = [this](Poll &poll) {
        const bool isMoot = poll.isMoot();
        if (isMoot)
            m_jobs.emplace_back([poll = std::move(poll)] { poll.call(false); }, Kind::Chore);
        return isMoot;
    };
    return m_polls.remove_if(excuse) > 0;
}

} // namespace Steward::Private
