#pragma once

#include "runtime/threads/helperpool.h"

#include <QPromise>
#include <QVarLengthArray>

namespace Steward::Private {

// Work for other threads that is decided on under a lock, and handed over once the lock is
// released. A thread that was woken sooner would only block on that lock.
class AfterUnlock
{
public:
    // `hold` is kept until every job given to answer() has run.
    explicit AfterUnlock(std::shared_ptr<const void> hold) : m_hold(std::move(hold)) { }

    // The job takes its place in the mailbox now. Only the wake-up is put off.
    void post(const std::shared_ptr<Mailbox> &mailbox, Closure job,
              Mailbox::Priority priority = Mailbox::Priority::Ordinary);
    void wake(const std::shared_ptr<Mailbox> &mailbox, Mailbox::Reach reach);
    // For a helper thread. A null job is ignored.
    void help(Closure job, HelperPool::Kind kind = HelperPool::Kind::UsersCode);
    void help(HelperPool::Poll poll);
    // For a helper thread: a job that gives a result to a user, and so may run a continuation.
    void answer(Closure job);
    template <class T, class... Result>
    void fulfil(std::shared_ptr<QPromise<T>> promise, const Result &...result)
    {
        answer([promise = std::move(promise), result...] {
            (promise->addResult(result), ...);
            promise->finish();
        });
    }
    // For this thread, in send(). Never for users' code.
    void later(Closure job);

    // Last thing under the lock, so that whoever sees the change can wait for its jobs.
    void announce(HelperPool &helpers) const;
    // After that, with no lock held.
    void send(HelperPool &helpers);

private:
    const std::shared_ptr<const void> m_hold;
    QVarLengthArray<std::pair<std::shared_ptr<Mailbox>, Mailbox::Reach>, 4> m_wakes;
    std::vector<Closure> m_laterJobs;
    std::vector<std::pair<Closure, HelperPool::Kind>> m_helperJobs;
    std::vector<HelperPool::Poll> m_polls;
};

} // namespace Steward::Private
