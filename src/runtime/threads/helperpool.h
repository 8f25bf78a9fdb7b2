#pragma once

#include "machine/time.h"
#include "platform/thread.h"
#include "runtime/threads/mailbox.h"
#include "runtime/threads/outstandingwork.h"

#include <atomic>
#include <condition_variable>
#include <list>
#include <optional>

namespace Steward::Private {

// Threads for users' code that belongs on no service's thread. Any job may be stuck for ever, so
// the pool grows as needed. Its threads have no event loop, and so need no descriptor.
class HelperPool : public std::enable_shared_from_this<HelperPool>
{
public:
    // A call of a probe or check. These never take the last thread, which their own tokens and
    // timeouts need. One that becomes moot while it waits for a thread is told so, and must not
    // call users' code.
    struct Poll
    {
        std::function<void(bool hasThread)> call;
        std::function<bool()> isMoot; // under the pool's lock
    };

    // Starts threads that stay, so that jobs get done even when the system refuses more.
    bool open();
    // Threads end when they find no work. Later jobs still run. From now on users' jobs count as
    // outstanding. After `expectedBy` they count as stuck, unless they are still being worked off.
    void close(Instant expectedBy);

    // A chore is Steward's own work, or users' code that something else accounts for.
    enum class Kind { UsersCode, Chore };
    // Before open(), the job runs on the calling thread.
    void submit(Closure job, Kind kind);
    void submit(Poll poll);

    // Jobs are decided on under another lock, and submitted after its release. Between these two
    // calls join() knows that some are coming. The first takes no lock.
    void beginHandover() { ++m_handovers; }
    void endHandover();

    // After close(): waits until every thread has ended. On one of them it returns at once.
    void join(Instant deadline);

private:
    using Threads = std::list<std::unique_ptr<Platform::Thread>>;

    void summon(std::unique_lock<std::mutex> &lock);
    bool spawn();
    void countUsersJobs(int change);
    void work(Threads::iterator self);
    void runJob(std::unique_lock<std::mutex> &lock);
    void runPoll(std::unique_lock<std::mutex> &lock);
    bool excuseMootPolls();

    std::atomic<int> m_handovers = 0;

    std::mutex m_mutex; // guards everything below
    std::condition_variable m_called;
    std::condition_variable m_handedOver;
    std::condition_variable m_emptied;
    std::deque<std::pair<Closure, Kind>> m_jobs;
    std::list<Poll> m_polls;
    Threads m_threads;
    std::unique_ptr<Platform::Thread> m_lastToEnd;
    std::optional<OutstandingWork> m_outstanding;
    Instant m_expectedBy{};
    Instant m_lastProgress{}; // when a users' job last came or went
    int m_usersJobs = 0; // waiting or under way
    int m_idle = 0;
    std::size_t m_busy = 0; // threads in a job or a poll
    bool m_summoned = false; // a thread is on its way to the queue
    bool m_opened = false;
    bool m_closed = false;
};

} // namespace Steward::Private
