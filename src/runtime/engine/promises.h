#pragma once

#include "machine/effect.h"
#include "runtime/threads/afterunlock.h"

#include <deque>
#include <map>

namespace Steward::Private {

// The promises behind the futures of refreshHealth(), detach() and stopService(), until the machine
// answers them.
class Promises
{
public:
    template <class T>
    using Promise = std::shared_ptr<QPromise<T>>;

    enum class End { Detach, SwitchOff };
    using Request = std::pair<ServiceId, End>;

    void awaitRefresh(Ticket ticket, Closure then);
    void refreshed(Ticket upTo, AfterUnlock &afterUnlock);

    void awaitEnd(Request request, Promise<Error> promise);
    void ended(Request request, const Error &result, AfterUnlock &afterUnlock);

private:
    std::deque<std::pair<Ticket, Closure>> m_refreshes;
    std::multimap<Request, Promise<Error>> m_ends;
};

} // namespace Steward::Private
