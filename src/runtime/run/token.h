#pragma once

#include "runtime/threads/mailbox.h"

#include <stop_token>

namespace Steward::Private {

// A stop token whose callbacks, being users' code, are left to a helper. It costs nothing until
// someone asks for it. Guarded by the engine's lock.
class Token
{
public:
    // Releases the lock. After fire(), the token that it gives is raised.
    std::stop_token get(std::unique_lock<std::mutex> lock);
    // Gives the job that raises the token, or null if nobody holds it.
    Job fire();

    bool hasFired() const { return m_fired; }
    std::stop_token peek() const { return m_source.get_token(); }

private:
    std::stop_source m_source{std::nostopstate};
    bool m_fired = false;
};

} // namespace Steward::Private
