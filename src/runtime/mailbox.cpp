#include "runtime/mailbox.h"

#include "runtime/published.h"

#include <QCoreApplication>

namespace Steward::Private {

class Mailbox::Receiver final : public QObject // clazy:exclude=missing-qobject-macro
{
public:
    explicit Receiver(std::shared_ptr<Mailbox> mailbox) : m_mailbox(std::move(mailbox)) { }

    ~Receiver() override
    {
        std::deque<Job> dropped;
        Mailbox &mailbox = **m_mailbox;
        const std::scoped_lock lock(mailbox.m_jobsMutex, mailbox.m_receiverMutex);
        dropped.swap(mailbox.m_jobs);
        mailbox.m_closed = true;
        mailbox.m_receiver = nullptr;
    }

protected:
    void customEvent(QEvent *) override { (*m_mailbox)->runOne(); }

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
