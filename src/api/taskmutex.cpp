#include "runtime/threads/futures.h"

#include <Steward/task.h>

#include <list>
#include <mutex>

namespace Steward {

class TaskMutexPrivate
{
public:
    // The first holds the mutex, and needs no promise.
    using Line = std::list<std::shared_ptr<QPromise<void>>>;

    static Task<TaskMutex::Lock> acquire(std::shared_ptr<TaskMutexPrivate> self);

private:
    void leave(Line::iterator place);

    std::mutex m_mutex;
    Line m_line; // m_mutex
};

// The place in the line is a local from the start, so a task that ends while it waits gives it up.
Task<TaskMutex::Lock> TaskMutexPrivate::acquire(std::shared_ptr<TaskMutexPrivate> self)
{
    std::unique_lock guard(self->m_mutex);
    const auto turn = self->m_line.empty() ? nullptr : Private::startedPromise<void>();
    const auto place = self->m_line.insert(self->m_line.end(), turn);
    guard.unlock();

    TaskMutex::Lock lock(self.get(), [self, place](const void *) { self->leave(place); });
    if (turn) {
        co_await turn->future();
        const std::lock_guard afterThePrevious(self->m_mutex); // for ThreadSanitizer to see
    }
    co_return lock;
}

void TaskMutexPrivate::leave(Line::iterator place)
{
    std::unique_lock guard(m_mutex);
    const bool wasHolder = place == m_line.begin();
    const auto next = m_line.erase(place);
    const auto turn = wasHolder && next != m_line.end() ? *next : nullptr;
    guard.unlock();
    if (turn)
        turn->finish();
}

TaskMutex::TaskMutex() : d(std::make_shared<TaskMutexPrivate>()) { }

TaskMutex::~TaskMutex() = default;

Task<TaskMutex::Lock> TaskMutex::lock()
{
    return TaskMutexPrivate::acquire(d);
}

} // namespace Steward
