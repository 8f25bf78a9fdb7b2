#include "runtime/threads/afterunlock.h"

#include "runtime/threads/guarded.h"

namespace Steward::Private {

void AfterUnlock::post(const std::shared_ptr<Mailbox> &mailbox, Closure job,
                       Mailbox::Priority priority)
{
    wake(mailbox, mailbox->push(std::move(job), priority));
}

void AfterUnlock::wake(const std::shared_ptr<Mailbox> &mailbox, Mailbox::Reach reach)
{
    // Thousands of jobs may be for a few shared threads, or each for a thread of its own.
    constexpr qsizetype MostCompared = 16;
    for (qsizetype i = std::max<qsizetype>(0, m_wakes.size() - MostCompared); i < m_wakes.size();
         ++i) {
        if (m_wakes[i].first == mailbox) {
            m_wakes[i].second = std::max(m_wakes[i].second, reach);
            return;
        }
    }
    m_wakes.append({mailbox, reach});
}

void AfterUnlock::help(Closure job, HelperPool::Kind kind)
{
    if (job)
        m_helperJobs.emplace_back(std::move(job), kind);
}

void AfterUnlock::help(HelperPool::Poll poll)
{
    m_polls.push_back(std::move(poll));
}

void AfterUnlock::answer(Closure job)
{
    if (m_hold)
        help([hold = m_hold, job = std::move(job)] { job(); });
    else
        help(std::move(job));
}

void AfterUnlock::later(Closure job)
{
    m_laterJobs.push_back(std::move(job));
}

void AfterUnlock::announce(HelperPool &helpers) const
{
    if (!m_helperJobs.empty())
        helpers.beginHandover();
}

void AfterUnlock::send(HelperPool &helpers)
{
    Q_ASSERT(!GuardedLocks::areHeld());
    for (const auto &[mailbox, reach] : std::as_const(m_wakes))
        mailbox->wake(reach);
    for (const Closure &job : m_laterJobs)
        job();
    for (auto &[job, kind] : m_helperJobs)
        helpers.submit(std::move(job), kind);
    if (!m_helperJobs.empty())
        helpers.endHandover();
    for (HelperPool::Poll &poll : m_polls)
        helpers.submit(std::move(poll));
}

} // namespace Steward::Private
