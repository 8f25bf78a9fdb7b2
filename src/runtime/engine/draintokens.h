#pragma once

#include "runtime/threads/afterunlock.h"
#include "runtime/threads/token.h"

namespace Steward::Private {

// The runs' drain tokens that were fired, and that a helper may not have raised yet. No `stop` is
// called before they all are.
class DrainTokens
{
public:
    void fire(Token &token, AfterUnlock &afterUnlock)
    {
        if (Closure raise = token.fire()) {
            m_fired.push_back(token.peek());
            afterUnlock.help(std::move(raise));
        }
    }

    bool areAllRaised()
    {
        while (!m_fired.empty() && m_fired.back().stop_requested())
            m_fired.pop_back();
        return m_fired.empty();
    }

    std::vector<std::stop_token> notRaisedYet()
    {
        std::erase_if(m_fired, std::mem_fn(&std::stop_token::stop_requested));
        return m_fired;
    }

private:
    std::vector<std::stop_token> m_fired;
};

} // namespace Steward::Private
