#include "runtime/run/token.h"

#include "runtime/threads/realtime.h"

namespace Steward::Private {

std::stop_token Token::get(std::unique_lock<std::mutex> lock)
{
    const bool fired = m_fired;
    if (!m_source.stop_possible()) {
        m_source = std::stop_source();
        if (fired)
            m_source.request_stop();
    }
    std::stop_token token = m_source.get_token();
    lock.unlock();
    // A token is raised before its callbacks run, so this waits for none of them.
    if (fired)
        awaitHelper([&] { return token.stop_requested(); });
    return token;
}

Job Token::fire()
{
    if (std::exchange(m_fired, true) || !m_source.stop_possible())
        return nullptr;
    return [source = m_source] { source.request_stop(); };
}

} // namespace Steward::Private
