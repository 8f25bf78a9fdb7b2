#include "services/worker/signalrelay.h"

#include "api/builtin.h"
#include "services/worker/mirrorstate.h"

namespace Steward::Detail {

QMetaObject::Connection SignalRelay::listen(CallRoute &route, const QObject *receiver,
                                            std::shared_ptr<void> slot, Tap tap)
{
    if (!receiver) {
        qWarning("Steward::Handle::connect: the receiver is null");
        return {};
    }
    Listener listener{slot, std::move(tap), nullptr};
    QMetaObject::Connection connection;
    std::tie(listener.channel, connection) = connectChannel(&route, receiver, std::move(slot));
    add(std::move(listener));
    return connection;
}

void SignalRelay::addMirror(const std::shared_ptr<MirrorState> &mirror, MirrorTap tap)
{
    const std::function<void()> note = [weak = std::weak_ptr(mirror)] {
        if (const std::shared_ptr<MirrorState> state = weak.lock())
            state->noteChange();
    };
    const auto connect = [tap = std::move(tap), note](QObject &worker, const auto &) {
        return tap(worker, note);
    };

    const std::lock_guard lock(m_mutex);
    mirror->enter(m_context);
    add({mirror, connect, nullptr});
    const std::lock_guard mirrorsLock(m_mirrorsMutex);
    std::erase_if(m_mirrors, std::mem_fn(&std::weak_ptr<MirrorState>::expired));
    m_mirrors.push_back(mirror);
}

std::vector<std::shared_ptr<MirrorState>> SignalRelay::mirrors()
{
    std::vector<std::shared_ptr<MirrorState>> live;
    const std::lock_guard lock(m_mirrorsMutex);
    for (const std::weak_ptr<MirrorState> &weak : m_mirrors) {
        if (std::shared_ptr<MirrorState> mirror = weak.lock())
            live.push_back(std::move(mirror));
    }
    return live;
}

void SignalRelay::refreshMirrors()
{
    for (const std::shared_ptr<MirrorState> &mirror : mirrors())
        mirror->refresh(true);
}

void SignalRelay::add(Listener listener)
{
    const std::lock_guard lock(m_mutex);
    if (m_listeners.size() >= m_sweepAt)
        forgetThoseThatHaveGone();
    if (m_worker)
        listener.toWorker = listener.tap(*m_worker, listener.channel);
    m_listeners.push_back(std::move(listener));
}

void SignalRelay::enter(QObject *worker, const Context &context)
{
    std::unique_lock lock(m_mutex);
    forgetThoseThatHaveGone();
    m_worker = worker;
    m_context = context;
    for (Listener &listener : m_listeners)
        listener.toWorker = listener.tap(*worker, listener.channel);
    lock.unlock();
    for (const std::shared_ptr<MirrorState> &mirror : mirrors())
        mirror->enter(context);
}

void SignalRelay::leave(const QObject *worker)
{
    const std::lock_guard lock(m_mutex);
    if (m_worker != worker)
        return;
    m_worker = nullptr;
    m_context = {};
    for (Listener &listener : m_listeners)
        listener.toWorker = {};
}

void SignalRelay::forgetThoseThatHaveGone()
{
    std::erase_if(m_listeners, [](const Listener &listener) {
        const bool hasGone = listener.slot.expired();
        if (hasGone)
            QObject::disconnect(listener.toWorker);
        return hasGone;
    });
    m_sweepAt = 2 * m_listeners.size() + 1;
}

QMetaObject::Connection listen(SignalRelay &signalRelay, CallRoute &route, const QObject *receiver,
                               std::shared_ptr<void> slot, Tap tap)
{
    return signalRelay.listen(route, receiver, std::move(slot), std::move(tap));
}

} // namespace Steward::Detail
