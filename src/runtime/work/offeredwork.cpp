#include "runtime/work/offeredwork.h"

namespace Steward::Private {

namespace {

// Enough to keep the child busy while the host wakes up. After a recall, all of it is sent again.
constexpr std::size_t MostOffers = 1'024;
constexpr qsizetype MostOfferedBytes = qsizetype(1) << 20;

qsizetype bytesOf(const WorkEntry &entry)
{
    return entry.work->request()->arguments.size();
}

} // namespace

bool OfferedWork::hasRoom() const
{
    return m_entries.size() < MostOffers && m_bytes < MostOfferedBytes;
}

Detail::WorkTicket OfferedWork::add(WorkEntry entry)
{
    m_bytes += bytesOf(entry);
    m_entries.push_back(std::move(entry));
    return m_unused++;
}

std::size_t OfferedWork::recall()
{
    return countBefore(m_gate->recall(m_unused));
}

WorkEntry OfferedWork::takeOldest()
{
    WorkEntry entry = std::move(m_entries.front());
    m_entries.pop_front();
    m_bytes -= bytesOf(entry);
    ++m_oldest;
    return entry;
}

WorkEntry OfferedWork::takeNewest()
{
    WorkEntry entry = std::move(m_entries.back());
    m_entries.pop_back();
    m_bytes -= bytesOf(entry);
    return entry;
}

// If the child has overwritten the gate, all count as begun, so that none can run twice.
std::size_t OfferedWork::countBefore(WorkTicket ticket) const
{
    return std::min<std::size_t>(WorkTicket(ticket - m_oldest), m_entries.size());
}

} // namespace Steward::Private
