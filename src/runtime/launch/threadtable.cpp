#include "runtime/launch/threadtable.h"

namespace Steward::Private {

LoopThread *ThreadTable::ownedBy(ServiceId id) const
{
    const auto entry = m_owned.find(id);
    return entry == m_owned.end() ? nullptr : entry->second.get();
}

bool ThreadTable::enqueue(ServiceId id)
{
    Q_ASSERT(!ownedBy(id));
    m_queue.push_back(id);
    return m_queue.size() == 1;
}

ServiceId ThreadTable::dequeue(std::unique_ptr<LoopThread> thread)
{
    Q_ASSERT(!m_queue.empty());
    const ServiceId id = m_queue.front();
    m_queue.pop_front();
    if (thread)
        m_owned.emplace(id, std::move(thread));
    return id;
}

void ThreadTable::threadEnded(ServiceId id)
{
    Q_ASSERT(ownedBy(id));
    m_ended.push_back(std::move(m_owned.extract(id).mapped()));
}

Closure ThreadTable::takeDeletions()
{
    if (m_ended.empty())
        return nullptr;
    return [ended = std::exchange(m_ended, {})] {};
}

// A deleted thread's address may have gone to a new one.
std::shared_ptr<BorrowedThread> ThreadTable::findBorrowed(const QThread *thread) const
{
    const auto entry = m_borrowed.find(thread);
    return entry != m_borrowed.end() && entry->second->exists() ? entry->second : nullptr;
}

void ThreadTable::addBorrowed(const QThread *thread, std::shared_ptr<BorrowedThread> borrowed)
{
    std::erase_if(m_borrowed, [](const auto &entry) { return !entry.second->exists(); });
    m_borrowed[thread] = std::move(borrowed);
}

void ThreadTable::release(Disposal::Objects &released)
{
    for (auto &[thread, borrowed] : std::exchange(m_borrowed, {}))
        released.push_back(std::move(borrowed));
}

} // namespace Steward::Private
