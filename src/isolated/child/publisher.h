#pragma once

#include "isolated/child/signaltap.h"
#include "isolated/child/uplink.h"

#include <Steward/detail/call.h>

namespace Steward::Isolation {

// Sends the host the signals and the getters' values that it has subscribed to. For one thread at a
// time. It outlives the Worker.
class Publisher
{
public:
    Publisher(Uplink &uplink, Detail::Reach reach);

    void hearSignal(const Message::Header &order);
    void watchGetter(const Message &order);
    void unsubscribe(quint32 number);

private:
    SignalTap &tapOf(int signal);

    Uplink &m_uplink;
    const Detail::Reach m_reach;
    std::map<int, SignalTap> m_taps; // they stay, as any thread may be emitting
    std::map<quint32, std::shared_ptr<Detail::MirrorState>> m_mirrors;
};

} // namespace Steward::Isolation
