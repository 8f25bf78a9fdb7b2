#pragma once

#include "platform/thread.h"

#include <future>
#include <optional>

namespace Steward::Private {

// Work that may be slow, done on a thread of its own so that its owner can go on. One piece at a
// time. The owner may be destroyed meanwhile, so the work has to own all that it uses.
template <class T>
class Errand
{
public:
    using Deadline = Platform::Thread::Deadline;

    // `finished` is called on that thread, once take() has something to give.
    explicit Errand(std::function<void()> finished) : m_finished(std::move(finished)) { }

    // If the system has no thread to spare, this does the work itself.
    void begin(std::function<T()> work)
    {
        const auto task = std::make_shared<std::packaged_task<T()>>(std::move(work));
        m_result = task->get_future();
        const auto run = [task, finished = m_finished] {
            (*task)();
            finished();
        };
        m_thread = Platform::Thread::start(run);
        if (!m_thread)
            run();
    }

    // From begin() until the result has been taken.
    bool isBusy() const { return m_result.valid(); }

    // Throws what the work has thrown.
    std::optional<T> take(Deadline deadline = {})
    {
        if (!isBusy() || m_result.wait_until(deadline) != std::future_status::ready)
            return {};
        if (m_thread)
            m_thread->join(std::chrono::steady_clock::now() + std::chrono::milliseconds(100));
        return m_result.get();
    }

private:
    const std::function<void()> m_finished;
    std::future<T> m_result;
    std::unique_ptr<Platform::Thread> m_thread;
};

} // namespace Steward::Private
