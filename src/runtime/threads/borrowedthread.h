#pragma once

#include "runtime/threads/mailbox.h"

#include <Steward/error.h>

#include <QThread>

namespace Steward::Private {

// A mailbox on one of the user's threads, which may end or be deleted at any time.
class BorrowedThread
{
public:
    // `ending` is called on the thread as it finishes, once its event loop is gone. Call this with
    // no lock held: Qt runs event filters and the thread's connectNotify() meanwhile.
    static std::shared_ptr<BorrowedThread> borrow(QThread *thread,
                                                  std::function<void(BorrowedThread &)> ending);
    ~BorrowedThread();
    Q_DISABLE_COPY_MOVE(BorrowedThread)

    const std::shared_ptr<Mailbox> &mailbox() const { return m_mailbox; }
    bool exists() const;
    // Why no run can be launched here now, if so.
    Error refusal() const;

    // On the thread: runs the mailbox's jobs without an event loop.
    void serveByHand();
    bool isServedByHand() const { return m_isServedByHand; }

private:
    // What the thread's signals reach, which may come while this object is being destroyed.
    struct Link
    {
        std::mutex mutex;
        QThread *thread = nullptr; // mutex
    };

    BorrowedThread() = default;

    const std::shared_ptr<Mailbox> m_mailbox = std::make_shared<Mailbox>();
    const std::shared_ptr<Link> m_link = std::make_shared<Link>();
    std::unique_ptr<QObject> m_receiver;
    QMetaObject::Connection m_finished;
    QMetaObject::Connection m_destroyed;
    bool m_isServedByHand = false; // on the thread alone
};

} // namespace Steward::Private
