#include "isolated/host/downlink.h"

namespace Steward::Isolation {

Downlink::Downlink(std::shared_ptr<const Link> link)
    : m_link(std::move(link)),
      m_work(m_link->work()),
      m_news(m_link->news()),
      m_control(m_link->control())
{
}

void Downlink::sendControl(Message message)
{
    const std::lock_guard lock(m_controlMutex);
    m_control.send(std::move(message));
}

std::size_t Downlink::ordersWaiting()
{
    const std::lock_guard lock(m_controlMutex);
    return m_control.waiting();
}

void Downlink::flush()
{
    if (m_work.isBehind())
        m_work.flush();
    const std::lock_guard lock(m_controlMutex);
    if (m_control.isBehind())
        m_control.flush();
}

} // namespace Steward::Isolation
