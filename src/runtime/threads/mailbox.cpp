#include "runtime/threads/mailbox.h"

#include "runtime/threads/published.h"

#include <QCoreApplication>

namespace Steward::Private {

namespace {
// Each ordinary job has an event of its own, which keeps its place among the thread's queued calls.
constexpr auto OrdinaryEvent = QEvent::User;
constexpr auto UrgentEvent = QEvent::Type(QEvent::User + 1);
} // namespace

class Mailbox::Receiver final : public QObject // clazy:exclude=missing-qobject-macro
{
public:
    explicit Receiver(std::shared_ptr<Mailbox> mailbox) : m_mailbox(std::move(mailbox)) { }

    ~Receiver() override
    {
        std::deque<Job> dropped;
        std::deque<Job> droppedUrgent;
        Mailbox &mailbox = **m_mailbox;
        const std::scoped_lock lock(mailbox.m_jobsMutex, mailbox.m_receiverMutex);
        dropped.swap(mailbox.m_jobs);
        droppedUrgent.swap(mailbox.m_urgentJobs);
        mailbox.m_closed = true;
        mailbox.m_receiver = nullptr;
    }

protected:
    void customEvent(QEvent *event) override
    {
        const std::shared_ptr<Mailbox> mailbox = *m_mailbox; // a job may delete this receiver
        if (event->type() == UrgentEvent)
            mailbox->runUrgent();
        else
            mailbox->runOne();
    }

private:
    const Published<std::shared_ptr<Mailbox>> m_mailbox;
};

std::unique_ptr<QObject> Mailbox::open()
{
    auto receiver = std::make_unique<Receiver>(shared_from_this());
    const std::lock_guard lock(m_receiverMutex);
    m_receiver = receiver.get();
    return receiver;
}

void Mailbox::post(Job job)
{
    push(std::move(job));
    wake();
}

void Mailbox::push(Job job, Priority priority)
{
    const std::lock_guard lock(m_jobsMutex);
    if (!m_closed)
        (priority == Priority::Urgent ? m_urgentJobs : m_jobs).push_back(std::move(job));
}

void Mailbox::wake(Priority priority)
{
    const std::lock_guard lock(m_receiverMutex);
    if (m_receiver)
        QCoreApplication::postEvent(
            m_receiver, new QEvent(priority == Priority::Urgent ? UrgentEvent : OrdinaryEvent));
}

bool Mailbox::runOne()
{
    const bool ranUrgent = runUrgent();
    return runFirstOf(m_jobs) || ranUrgent;
}

// No more than wait now, so that they cannot starve the others.
bool Mailbox::runUrgent()
{
    std::unique_lock lock(m_jobsMutex);
    const std::size_t waiting = m_urgentJobs.size();
    lock.unlock();
    for (std::size_t left = waiting; left > 0 && runFirstOf(m_urgentJobs); --left) { }
    return waiting > 0;
}

bool Mailbox::runFirstOf(std::deque<Job> &jobs)
{
    std::unique_lock lock(m_jobsMutex);
    if (jobs.empty())
        return false;
    const Job job = std::move(jobs.front());
    jobs.pop_front();
    lock.unlock();
    job();
    return true;
}

} // namespace Steward::Private
