#include "services/worker/signalrelay.h"

#include <deque>

namespace Steward::Detail {

class Relay final : public QObject
{
    Q_OBJECT

public:
    Relay() { moveToThread(nullptr); } // whichever thread lets go of it last deletes it

Q_SIGNALS:
    void emissionWaits();
};

namespace {

// The arguments wait here and not in Qt's event, so that their types need no registration.
class Emissions
{
public:
    void push(Emission emission)
    {
        const std::lock_guard lock(m_mutex);
        m_waiting.push_back(std::move(emission));
    }

    Emission take()
    {
        const std::lock_guard lock(m_mutex);
        Emission first = std::move(m_waiting.front());
        m_waiting.pop_front();
        return first;
    }

private:
    std::mutex m_mutex;
    std::deque<Emission> m_waiting; // m_mutex
};

} // namespace

QMetaObject::Connection SignalRelay::listen(const QObject *receiver, std::shared_ptr<void> slot,
                                            Tap tap)
{
    const auto relay = std::make_shared<Relay>();
    const auto emissions = std::make_shared<Emissions>();
    Listener listener{slot, std::move(tap),
                      [relay, weak = std::weak_ptr(emissions)](Emission emission) {
                          if (const std::shared_ptr<Emissions> waiting = weak.lock()) {
                              waiting->push(std::move(emission));
                              Q_EMIT relay->emissionWaits();
                          }
                      }};
    const auto deliver = [captured = Captured(std::pair(emissions, std::move(slot)))] {
        const auto [waiting, function] = captured.copy();
        waiting->take()(function.get());
    };
    QMetaObject::Connection connection =
        QObject::connect(relay.get(), &Relay::emissionWaits, receiver, deliver);

    const std::lock_guard lock(m_mutex);
    if (m_listeners.size() >= m_sweepAt)
        forgetThoseThatHaveGone();
    if (m_worker)
        listener.toWorker = listener.tap(*m_worker, listener.forward);
    m_listeners.push_back(std::move(listener));
    return connection;
}

void SignalRelay::enter(QObject *worker)
{
    const std::lock_guard lock(m_mutex);
    forgetThoseThatHaveGone();
    m_worker = worker;
    for (Listener &listener : m_listeners)
        listener.toWorker = listener.tap(*worker, listener.forward);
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

QMetaObject::Connection listen(SignalRelay &signalRelay, const QObject *receiver,
                               std::shared_ptr<void> slot, Tap tap)
{
    return signalRelay.listen(receiver, std::move(slot), std::move(tap));
}

} // namespace Steward::Detail

#include "signalrelay.moc"
