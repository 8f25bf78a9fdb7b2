#include "services/worker/signalrelay.h"

#include "api/builtin.h"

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
    std::tie(listener.channel, connection) = connectChannel(route, receiver, std::move(slot));

    const std::lock_guard lock(m_mutex);
    if (m_listeners.size() >= m_sweepAt)
        forgetThoseThatHaveGone();
    if (m_worker)
        listener.toWorker = listener.tap(*m_worker, listener.channel);
    m_listeners.push_back(std::move(listener));
    return connection;
}

void SignalRelay::enter(QObject *worker)
{
    const std::lock_guard lock(m_mutex);
    forgetThoseThatHaveGone();
    m_worker = worker;
    for (Listener &listener : m_listeners)
        listener.toWorker = listener.tap(*worker, listener.channel);
}

void SignalRelay::leave(const QObject *worker)
{
    const std::lock_guard lock(m_mutex);
    if (m_worker != worker)
        return;
    m_worker = nullptr;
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

std::shared_ptr<SignalRelay> makeSignalRelay()
{
    return std::make_shared<SignalRelay>();
}

QMetaObject::Connection listen(SignalRelay &signalRelay, CallRoute &route, const QObject *receiver,
                               std::shared_ptr<void> slot, Tap tap)
{
    return signalRelay.listen(route, receiver, std::move(slot), std::move(tap));
}

} // namespace Steward::Detail
