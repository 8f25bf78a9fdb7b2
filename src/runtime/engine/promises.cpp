#include "runtime/engine/promises.h"

namespace Steward::Private {

void Promises::awaitRefresh(Ticket ticket, Closure then)
{
    Q_ASSERT(m_refreshes.empty() || m_refreshes.back().first < ticket);
    m_refreshes.emplace_back(ticket, std::move(then));
}

void Promises::refreshed(Ticket upTo, AfterUnlock &afterUnlock)
{
    for (; !m_refreshes.empty() && m_refreshes.front().first <= upTo; m_refreshes.pop_front())
        afterUnlock.answer(std::move(m_refreshes.front().second));
}

void Promises::awaitEnd(Request request, Promise<Error> promise)
{
    m_ends.emplace(request, std::move(promise));
}

void Promises::ended(Request request, const Error &result, AfterUnlock &afterUnlock)
{
    while (auto waiting = m_ends.extract(request))
        afterUnlock.fulfil(std::move(waiting.mapped()), result);
}

} // namespace Steward::Private
