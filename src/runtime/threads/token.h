#pragma once

#include "runtime/threads/mailbox.h"

#include <stop_token>

namespace Steward::Private {

// A stop token that is raised on a helper thread, because its callbacks are users' code. It costs
// nothing until someone asks for it. Safe on any thread, and fire() under an engine's lock too.
class Token
{
public:
    // After fire(), this waits until the token is raised.
    std::stop_token get();
    // Gives the job that raises the token, or null if nobody holds it. Whoever finds the token
    // raised also sees what `alongside` has done.
    Closure fire(const Closure &alongside = nullptr);
    // Waits until the token is raised, if it has been fired and someone holds it.
    void awaitRaised() const;

    bool hasFired() const;
    // The token as it is, without waiting.
    std::stop_token peek() const;

private:
    mutable std::mutex m_mutex; // guards everything below
    std::stop_source m_source{std::nostopstate};
    bool m_fired = false;
};

} // namespace Steward::Private
