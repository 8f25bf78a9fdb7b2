#pragma once

#include <chrono>
#include <future>
#include <thread>

namespace Steward::Private {

// A thread that is left behind if it does not end in time, as when the disk hangs. Its function
// therefore has to own all that it uses.
class LeavableThread
{
public:
    // Throws std::system_error if the system has no thread to spare.
    template <class Function>
    void start(Function function)
    {
        std::packaged_task<void()> task(std::move(function));
        m_done = task.get_future();
        m_thread = std::thread(std::move(task));
    }

    void end(std::chrono::steady_clock::time_point deadline)
    {
        if (!m_thread.joinable())
            return;
        if (m_thread.get_id() != std::this_thread::get_id()
            && m_done.wait_until(deadline) == std::future_status::ready) {
            m_thread.join();
        } else {
            m_thread.detach();
        }
    }

private:
    std::future<void> m_done;
    std::thread m_thread;
};

} // namespace Steward::Private
