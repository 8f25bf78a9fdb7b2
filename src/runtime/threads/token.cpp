#include "runtime/threads/token.h"

#include "platform/stopwakeups.h"
#include "runtime/threads/realtime.h"

namespace Steward::Private {

std::stop_token Token::get()
{
    std::unique_lock lock(m_mutex);
    if (!m_source.stop_possible()) {
        m_source = std::stop_source();
        if (m_fired)
            m_source.request_stop();
    }
    std::stop_token token = m_source.get_token();
    lock.unlock();
    awaitRaised();
    return token;
}

Closure Token::fire(const Closure &alongside)
{
    const std::lock_guard lock(m_mutex);
    if (alongside)
        alongside();
    if (std::exchange(m_fired, true) || !m_source.stop_possible())
        return nullptr;
    return [source = m_source] { Platform::requestStop(source); };
}

// A token is raised before its callbacks run, so this waits for none of them.
void Token::awaitRaised() const
{
    std::unique_lock lock(m_mutex);
    if (!m_fired || !m_source.stop_possible())
        return;
    const std::stop_token token = m_source.get_token();
    lock.unlock();
    awaitHelper([&] { return token.stop_requested(); });
}

bool Token::hasFired() const
{
    const std::lock_guard lock(m_mutex);
    return m_fired;
}

std::stop_token Token::peek() const
{
    const std::lock_guard lock(m_mutex);
    return m_source.get_token();
}

} // namespace Steward::Private
