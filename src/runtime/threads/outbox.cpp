#include "runtime/threads/outbox.h"

#include "runtime/threads/guarded.h"

namespace Steward::Private {

void Outbox::post(const std::shared_ptr<Mailbox> &mailbox, Job job, Mailbox::Priority priority)
{
    mailbox->push(std::move(job), priority);
    m_wakes.append({mailbox, priority});
}

void Outbox::help(Job job, HelperPool::Kind kind)
{
    if (job)
        m_helperJobs.emplace_back(std::move(job), kind);
}

void Outbox::help(HelperPool::Poll poll)
{
    m_polls.push_back(std::move(poll));
}

void Outbox::answer(Job job)
{
    if (m_hold)
        help([hold = m_hold, job = std::move(job)] { job(); });
    else
        help(std::move(job));
}

void Outbox::later(Job job)
{
    m_laterJobs.push_back(std::move(job));
}

void Outbox::send(HelperPool &helpers)
{
    Q_ASSERT(!GuardedLocks::areHeld());
    for (const auto &[mailbox, priority] : std::as_const(m_wakes))
        mailbox->wake(priority);
    for (const Job &job : m_laterJobs)
        job();
    for (auto &[job, kind] : m_helperJobs)
        helpers.submit(std::move(job), kind);
    for (HelperPool::Poll &poll : m_polls)
        helpers.submit(std::move(poll));
}

} // namespace Steward::Private
