#pragma once

#include "isolated/host/downlink.h"

#include <map>

namespace Steward::Isolation {

// The signals and getters that the host has asked one child for, and those who hear them.
class Subscriptions
{
public:
    // Gives false once nobody is there to hear, which ends the subscription.
    using Listener = std::function<bool(const Message &message)>;

    explicit Subscriptions(Downlink &downlink) : m_downlink(downlink) { }

    // On any thread. The listener is called on the service's, until the result is disconnected.
    QMetaObject::Connection subscribe(Message order, Listener listener);
    // On the service's thread.
    void receive(const Message &message);

private:
    void unsubscribe(quint32 number);

    Downlink &m_downlink;
    std::mutex m_mutex; // guards the next two
    quint32 m_count = 0;
    std::map<quint32, std::shared_ptr<const Listener>> m_listeners;
    QObject m_anchor; // the sender of the connections, which is never emitted
};

} // namespace Steward::Isolation
