#pragma once

#include "runtime/work/workentry.h"
#include "values/ticketgate.h"

#include <deque>

namespace Steward::Private {

// The work that has been sent ahead to a child process, and is not known to have begun there. It
// still counts as waiting.
class OfferedWork
{
public:
    using WorkTicket = Detail::WorkTicket;

    explicit OfferedWork(std::shared_ptr<Detail::TicketGate> gate) : m_gate(std::move(gate)) { }

    const std::deque<WorkEntry> &entries() const { return m_entries; }
    WorkTicket oldestTicket() const { return m_oldest; }
    bool hasRoom() const;
    WorkTicket add(WorkEntry entry);

    // How many of the oldest have begun.
    std::size_t begun() const { return countBefore(m_gate->next()); }
    // The same, and the others never will. Take them all out, and then call skipRecalled().
    std::size_t recall();
    void skipRecalled() { m_oldest = m_unused; }

    WorkEntry takeOldest();
    WorkEntry takeNewest();

private:
    std::size_t countBefore(WorkTicket ticket) const;

    const std::shared_ptr<Detail::TicketGate> m_gate;
    std::deque<WorkEntry> m_entries;
    WorkTicket m_oldest = 0;
    WorkTicket m_unused = 0;
    qsizetype m_bytes = 0;
};

} // namespace Steward::Private
