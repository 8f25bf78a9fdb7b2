#include "runtime/threads/mailbox.h"

#include "values/published.h"

#include <QCoreApplication>

#include <limits>

namespace Steward::Private {

namespace {

class WakeUp final : public QEvent
{
public:
    explicit WakeUp(Mailbox::Reach reach) : QEvent(QEvent::User), reach(reach) { }

    const Published<Mailbox::Reach> reach;
};

} // namespace

class Mailbox::Receiver final : public QObject // clazy:exclude=missing-qobject-macro
{
public:
    explicit Receiver(std::shared_ptr<Mailbox> mailbox) : m_mailbox(std::move(mailbox)) { }

    ~Receiver() override
    {
        std::deque<Closure> dropped;
        std::deque<Closure> droppedUrgent;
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
        mailbox->runUpTo(*static_cast<WakeUp *>(event)->reach);
    }

private:
    const Published<std::shared_ptr<Mailbox>> m_mailbox;
};

std::unique_ptr<QObject> Mailbox::open()
{
    auto receiver = std::make_unique<Receiver>(shared_from_this());
    const std::lock_guard lock(m_receiverMutex);
    m_receiver = receiver.get();
    if (m_reachBeforeOpen > 0)
        QCoreApplication::postEvent(m_receiver, new WakeUp(m_reachBeforeOpen));
    return receiver;
}

void Mailbox::post(Closure job)
{
    wake(push(std::move(job)));
}

Mailbox::Reach Mailbox::push(Closure job, Priority priority)
{
    const std::lock_guard lock(m_jobsMutex);
    if (m_closed)
        return 0;
    if (priority == Priority::Urgent) {
        m_urgentJobs.push_back(std::move(job));
        m_mayHaveUrgentJobs = true;
        return 0;
    }
    m_jobs.push_back(std::move(job));
    return ++m_pushed;
}

void Mailbox::wake(Reach reach)
{
    const std::lock_guard lock(m_receiverMutex);
    if (m_receiver)
        QCoreApplication::postEvent(m_receiver, new WakeUp(reach));
    else
        m_reachBeforeOpen = std::max(m_reachBeforeOpen, reach);
}

bool Mailbox::runOne()
{
    const bool ranUrgent = runUrgent();
    const Closure job = takeOrdinary(std::numeric_limits<Reach>::max()).first;
    if (job)
        job();
    return job || ranUrgent;
}

// No more than wait now, so that they cannot starve the others.
bool Mailbox::runUrgent()
{
    if (!m_mayHaveUrgentJobs)
        return false;
    std::unique_lock lock(m_jobsMutex);
    const std::size_t waiting = m_urgentJobs.size();
    for (std::size_t left = waiting; left > 0 && !m_urgentJobs.empty(); --left) {
        Closure job = std::move(m_urgentJobs.front());
        m_urgentJobs.pop_front();
        lock.unlock();
        std::exchange(job, nullptr)();
        lock.lock();
    }
    m_mayHaveUrgentJobs = !m_urgentJobs.empty();
    return waiting > 0;
}

void Mailbox::runUpTo(Reach reach)
{
    for (bool isFirst = true;; isFirst = false) {
        runUrgent();
        const auto [job, moreFollow] = takeOrdinary(reach);
        // A job may run an event loop of its own, and the rest must not wait for that to end.
        if (isFirst && moreFollow)
            wake(reach);
        if (job)
            job();
        if (!moreFollow)
            return;
    }
}

// Also gives whether another job is within reach.
std::pair<Closure, bool> Mailbox::takeOrdinary(Reach reach)
{
    const std::lock_guard lock(m_jobsMutex);
    const Reach first = m_pushed - m_jobs.size() + 1;
    if (m_jobs.empty() || first > reach)
        return {};
    Closure job = std::move(m_jobs.front());
    m_jobs.pop_front();
    return {std::move(job), !m_jobs.empty() && first < reach};
}

} // namespace Steward::Private
