#pragma once

#include "runtime/threads/mailbox.h"

#include <Steward/error.h>

#include <QThread>

namespace Steward::Private {

// A thread of Steward's own, with an event loop and a mailbox. It belongs to no thread, and may be
// deleted on any once it has been told to end().
class LoopThread final : public QThread // clazy:exclude=missing-qobject-macro
{
public:
    struct Attempt
    {
        std::unique_ptr<LoopThread> thread;
        Error refusal;
    };

    // Starts a thread for each name, as far as the system allows, and waits until they are up.
    // `done` is called for each name in turn. A thread may be given jobs from then on.
    static void startAll(const QStringList &names, const std::function<void(Attempt)> &done);
    static Error refusedBySystem();
    ~LoopThread() override;

    const std::shared_ptr<Mailbox> &mailbox() const { return m_mailbox; }

    // A job for the mailbox that ends the thread. `ended` is called after deferred deletions and
    // the destructors of users' thread_local objects, perhaps on another thread.
    Closure ending(Closure ended);

private:
    struct Batch;

    LoopThread(const QString &name, std::shared_ptr<Batch> batch);
    bool tryStart();
    void run() override;

    const std::shared_ptr<Mailbox> m_mailbox = std::make_shared<Mailbox>();
    std::shared_ptr<Batch> m_batch;
    bool m_ending = false; // on the thread alone
    Closure m_ended; // on the thread alone
};

} // namespace Steward::Private
