#include "runtime/threads/borrowedthread.h"

#include "values/disposal.h"
#include "values/published.h"

#include <QScopedValueRollback>

using namespace Qt::StringLiterals;

namespace Steward::Private {

std::shared_ptr<BorrowedThread> BorrowedThread::borrow(QThread *thread,
                                                       std::function<void(BorrowedThread &)> ending)
{
    std::shared_ptr<BorrowedThread> borrowed(new BorrowedThread, [](const BorrowedThread *last) {
        Disposal::dispose(std::shared_ptr<const BorrowedThread>(last));
    });
    const std::shared_ptr<Link> link = borrowed->m_link;
    link->thread = thread;
    borrowed->m_receiver = borrowed->m_mailbox->open();
    borrowed->m_receiver->moveToThread(thread);

    const Published onFinished([link, weak = std::weak_ptr(borrowed), ending = std::move(ending)] {
        // Holds the thread back until a destructor that found it running has called deleteLater(),
        // which the thread's last pass then honours.
        std::unique_lock(link->mutex).unlock();
        if (const auto self = weak.lock())
            ending(*self);
    });
    const Published onDestroyed([link] {
        const std::lock_guard lock(link->mutex);
        link->thread = nullptr;
    });
    // With no context these are direct calls.
    borrowed->m_finished = QObject::connect(thread, &QThread::finished, [=] { (*onFinished)(); });
    borrowed->m_destroyed =
        QObject::connect(thread, &QObject::destroyed, [=] { (*onDestroyed)(); });
    return borrowed;
}

BorrowedThread::~BorrowedThread()
{
    std::unique_lock lock(m_link->mutex);
    QThread *thread = m_link->thread;
    if (thread && thread->isRunning() && thread != QThread::currentThread())
        m_receiver.release()->deleteLater();
    lock.unlock();
    QObject::disconnect(m_finished);
    QObject::disconnect(m_destroyed);
}

bool BorrowedThread::exists() const
{
    const std::lock_guard lock(m_link->mutex);
    return m_link->thread != nullptr;
}

Error BorrowedThread::refusal() const
{
    const std::lock_guard lock(m_link->mutex);
    if (!m_link->thread)
        return {Error::Kind::Unavailable, u"its borrowed thread has been deleted"_s};
    if (!m_link->thread->isRunning())
        return {Error::Kind::Unavailable, u"its borrowed thread is not running"_s};
    return {};
}

void BorrowedThread::serveByHand()
{
    const QScopedValueRollback serving(m_isServedByHand, true);
    while (m_mailbox->runOne()) { }
}

} // namespace Steward::Private
