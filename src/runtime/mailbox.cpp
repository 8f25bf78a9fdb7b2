#include "runtime/mailbox.h"

#include <QCoreApplication>

namespace Steward::Private {

class Mailbox::Receiver final : public QObject // clazy:exclude=missing-qobject-macro
{
public:
    explicit Receiver(std::shared_ptr<Mailbox> mailbox) : m_mailbox(std::move(mailbox)) { }

    ~Receiver() override
    {
        std::deque<Job> dropped;
        const std::scoped_lock lock(m_mailbox->m_jobsMutex, m_mailbox->m_receiverMutex);
        dropped.swap(m_mailbox->m_jobs);
        m_mailbox->m_closed = true;
        m_mailbox->m_receiver = nullptr;
    }

protected:
    void customEvent(QEvent *) override { m_mailbox->runOne(); }

private:
    const std::shared_ptr<Mailbox> m_mailbox;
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

void Mailbox::push(Job job)
{
    const std::lock_guard lock(m_jobsMutex);
    if (!m_closed)
        m_jobs.push_back(std::move(job));
}

void Mailbox::wake()
{
    const std::lock_guard lock(m_receiverMutex);
    if (m_receiver)
        QCoreApplication::postEvent(m_receiver, new QEvent(QEvent::User));
}

bool Mailbox::runOne()
{
    std::unique_lock lock(m_jobsMutex);
    if (m_jobs.empty())
        return false;
    const Job job = std::move(m_jobs.front());
    m_jobs.pop_front();
    lock.unlock();
    job(); // may delete this mailbox
    return true;
}

} // namespace Steward::Private
