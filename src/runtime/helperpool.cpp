#include "runtime/helperpool.h"

#include <system_error>

namespace Steward::Private {

namespace {

constexpr int MostIdleThreads = 2;
thread_local const HelperPool *poolOfThisThread = nullptr;

} // namespace

HelperPool::~HelperPool()
{
    if (m_lastToEnd.joinable())
        m_lastToEnd.detach();
}

bool HelperPool::open()
{
    const std::lock_guard lock(m_mutex);
    m_opened = m_opened || spawn();
    return m_opened;
}

void HelperPool::close()
{
    const std::lock_guard lock(m_mutex);
    m_closed = true;
    if (!m_threads.empty())
        m_lingering.emplace();
    m_called.notify_all();
}

void HelperPool::submit(Job job)
{
    std::unique_lock lock(m_mutex);
    if (!m_opened || (m_threads.empty() && !spawn())) {
        lock.unlock();
        job();
        return;
    }
    m_jobs.push_back(std::move(job));
    summon(lock);
}

void HelperPool::join(Instant deadline)
{
    if (poolOfThisThread == this)
        return;
    std::unique_lock lock(m_mutex);
    if (!m_emptied.wait_until(lock, deadline, [this] { return m_threads.empty(); }))
        return;
    std::thread last = std::move(m_lastToEnd);
    lock.unlock();
    if (last.joinable())
        last.join();
}

// One thread is called at a time, and calls the next if it leaves jobs behind. So a stuck job holds
// up no other, and a burst of short ones does not start a thread each. Releases the lock.
void HelperPool::summon(std::unique_lock<std::mutex> &lock)
{
    const bool needed = !m_jobs.empty() && !m_summoned;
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
    try {
        *self = std::thread(&HelperPool::work, shared_from_this(), self);
    } catch (const std::system_error &) {
        m_threads.erase(self);
        return false;
    }
    if (m_closed && !m_lingering)
        m_lingering.emplace();
    m_summoned = true;
    return true;
}

void HelperPool::work(Threads::iterator self)
{
    poolOfThisThread = this;
    std::unique_lock lock(m_mutex);
    m_summoned = false;
    while (!m_jobs.empty() || (!m_closed && m_idle < MostIdleThreads)) {
        if (m_jobs.empty()) {
            ++m_idle;
            m_called.wait(lock);
            --m_idle;
            m_summoned = false;
            continue;
        }
        Job job = std::move(m_jobs.front());
        m_jobs.pop_front();
        summon(lock);
        job();
        job = nullptr;
        lock.lock();
    }

    // Each thread joins the one that ended before it, and join() the last.
    std::thread previous = std::exchange(m_lastToEnd, std::move(*self));
    m_threads.erase(self);
    if (m_threads.empty()) {
        m_lingering.reset();
        m_emptied.notify_all();
    }
    lock.unlock();
    if (previous.joinable())
        previous.join();
}

} // namespace Steward::Private
