#pragma once

#include "isolated/wire/link.h"

#include <mutex>

namespace Steward::Isolation {

// The host's end of the link. It never waits for the child.
class Downlink
{
public:
    explicit Downlink(std::shared_ptr<const Link> link);

    const std::shared_ptr<const Link> &link() const { return m_link; }
    // On any thread.
    void sendControl(Message message);

    // The rest is for the service's thread.
    std::size_t ordersWaiting();
    RingWriter &work() { return m_work; }
    RingReader &news() { return m_news; }
    // Sends what had found no room.
    void flush();

private:
    const std::shared_ptr<const Link> m_link;
    RingWriter m_work;
    RingReader m_news;
    std::mutex m_controlMutex;
    RingWriter m_control; // m_controlMutex
};

} // namespace Steward::Isolation
