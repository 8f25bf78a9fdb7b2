#pragma once

#include "machine/effect.h"
#include "runtime/threads/borrowedthread.h"
#include "runtime/threads/loopthread.h"
#include "values/disposal.h"

#include <unordered_map>

namespace Steward::Private {

// The threads that an engine's services run on: their own, and those that they borrow.
class ThreadTable
{
public:
    // Null if the service has no thread of its own at present.
    LoopThread *ownedBy(ServiceId id) const;

    // Puts the service in line for a thread. Returns whether it is the first in line.
    bool enqueue(ServiceId id);
    const std::deque<ServiceId> &queue() const { return m_queue; }
    // Takes the first out of the line, and gives it the thread, which is null if it was refused.
    ServiceId dequeue(std::unique_ptr<LoopThread> thread);

    void threadEnded(ServiceId id);
    // A job that joins and deletes the threads that have ended, or null if there are none.
    Closure takeDeletions();

    // Null if the thread is not borrowed yet.
    std::shared_ptr<BorrowedThread> findBorrowed(const QThread *thread) const;
    void addBorrowed(const QThread *thread, std::shared_ptr<BorrowedThread> borrowed);
    void release(Disposal::Objects &released);

private:
    std::unordered_map<ServiceId, std::unique_ptr<LoopThread>> m_owned;
    std::deque<ServiceId> m_queue;
    std::vector<std::shared_ptr<LoopThread>> m_ended;
    std::unordered_map<const QThread *, std::shared_ptr<BorrowedThread>> m_borrowed;
};

} // namespace Steward::Private
