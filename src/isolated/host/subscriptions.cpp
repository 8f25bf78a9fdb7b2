#include "isolated/host/subscriptions.h"

#include "values/published.h"

namespace Steward::Isolation {

QMetaObject::Connection Subscriptions::subscribe(Message order, Listener listener)
{
    std::unique_lock lock(m_mutex);
    const quint32 number = order.header.number = m_count++;
    m_listeners.emplace(number, std::make_shared<const Listener>(std::move(listener)));
    lock.unlock();
    m_downlink.sendControl(std::move(order));

    // Qt destroys the functor as it is disconnected.
    const std::shared_ptr<void> kept(nullptr, [this, number](void *) { unsubscribe(number); });
    return QObject::connect(&m_anchor, &QObject::objectNameChanged, &m_anchor,
                            [published = Private::Published(kept)] {});
}

// What the child has sent before it heard of the end is dropped.
void Subscriptions::receive(const Message &message)
{
    std::unique_lock lock(m_mutex);
    const auto found = m_listeners.find(message.header.number);
    if (found == m_listeners.end())
        return;
    const std::shared_ptr<const Listener> listener = found->second;
    lock.unlock();
    if (!(*listener)(message))
        unsubscribe(message.header.number);
}

void Subscriptions::unsubscribe(quint32 number)
{
    std::unique_lock lock(m_mutex);
    const auto ended = m_listeners.extract(number); // it outlasts the lock
    lock.unlock();
    if (ended)
        m_downlink.sendControl({{Message::Kind::Unsubscribe, number}});
}

} // namespace Steward::Isolation
