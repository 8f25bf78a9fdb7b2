#pragma once

#include "machine/time.h"
#include "platform/signaltrap.h"
#include "runtime/threads/loopthread.h"

#include <QTimer>

namespace Steward::Private {

// The thread that keeps an engine's time, hears OS signals and starts service threads. It runs no
// code of users'.
class SupervisionThread
{
public:
    SupervisionThread() = default;
    // Waits for the jobs that are in the mailbox.
    ~SupervisionThread();
    Q_DISABLE_COPY_MOVE(SupervisionThread)

    Error start(bool handleSignals);
    void assign(Closure onTimeout, std::function<void(int)> onSignal);
    const std::shared_ptr<Mailbox> &mailbox() const { return m_thread->mailbox(); }
    void releaseSignals();

    // On the thread itself.
    void wakeAt(Instant instant);

private:
    Error takeSignals();

    Platform::SignalTrap m_trap;
    bool m_holdsSignals = false;
    std::unique_ptr<QTimer> m_timer; // on the thread alone
    std::unique_ptr<LoopThread> m_thread;
};

} // namespace Steward::Private
