#pragma once

#include <QtGlobal>

#include <atomic>

namespace Steward::Detail {

// Numbers the work that a host offers to a child process. It wraps around.
using WorkTicket = quint32;

// Settles, in memory that both processes share, whether offered work has begun. So a host can offer
// work ahead of time, and still knows after a crash or a timeout exactly which of it never ran.
class TicketGate
{
public:
    // For the child, just before it begins that work. False if the work has been recalled.
    bool pass(WorkTicket ticket) { return m_next.compare_exchange_strong(ticket, ticket + 1); }

    // For the host. The first ticket that has not begun.
    WorkTicket next() const { return m_next; }
    // The same, and no ticket before `unused` can begin any more.
    WorkTicket recall(WorkTicket unused) { return m_next.exchange(unused); }

private:
    std::atomic<WorkTicket> m_next = 0;
};
static_assert(std::atomic<WorkTicket>::is_always_lock_free);

} // namespace Steward::Detail
