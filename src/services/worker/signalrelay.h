#pragma once

#include "platform/recursivemutex.h"

#include <Steward/mirror.h>

#include <mutex>
#include <vector>

namespace Steward::Detail {

// Connects each Worker of a Handle to those who listen. Safe on any thread.
//
// A receiver may be destroyed just as a new Worker is built, so no Worker is connected to it. Each
// listener has a Channel in between.
class SignalRelay
{
public:
    QMetaObject::Connection listen(CallRoute &route, const QObject *receiver,
                                   std::shared_ptr<void> slot, Tap tap);

    void addMirror(const std::shared_ptr<MirrorState> &mirror, MirrorTap tap);
    void refreshMirrors();

    // On the Worker's thread: when it has been built, and before it is deleted.
    void enter(QObject *worker, const Context &context);
    void leave(const QObject *worker);

private:
    struct Listener
    {
        std::weak_ptr<void> slot; // expires with the receiver's connection
        Tap tap;
        std::shared_ptr<Channel> channel;
        QMetaObject::Connection toWorker{};
    };

    std::vector<std::shared_ptr<MirrorState>> mirrors();
    void add(Listener listener);
    void forgetThoseThatHaveGone();

    // Guards everything below. A Worker's connectNotify() is under it.
    Detail::RecursiveMutex m_mutex;
    QObject *m_worker = nullptr;
    Context m_context; // of that Worker
    std::vector<Listener> m_listeners;
    std::size_t m_sweepAt = 0;

    // A lock of their own, as the supervision thread must not wait for a Worker's code.
    std::mutex m_mirrorsMutex;
    std::vector<std::weak_ptr<MirrorState>> m_mirrors; // m_mirrorsMutex
};

} // namespace Steward::Detail
