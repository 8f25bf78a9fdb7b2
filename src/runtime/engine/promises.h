#pragma once

#include "machine/effect.h"
#include "runtime/threads/outbox.h"

#include <deque>
#include <map>

namespace Steward::Private {

// The promises behind the futures of refreshHealth() and detach(), until the machine answers them.
class Promises
{
public:
    template <class T>
    using Promise = std::shared_ptr<QPromise<T>>;

    void awaitRefresh(Ticket ticket, Job then);
    void refreshed(Ticket upTo, Outbox &outbox);

    void awaitEnd(ServiceId id, Promise<Error> promise);
    void ended(ServiceId id, const Error &result, Outbox &outbox);

private:
    std::deque<std::pair<Ticket, Job>> m_refreshes;
    std::multimap<ServiceId, Promise<Error>> m_ends;
};

} // namespace Steward::Private
