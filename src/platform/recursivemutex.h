#pragma once

#include <atomic>
#include <mutex>
#include <thread>

namespace Steward::Detail {

// Takes the place of std::recursive_mutex, whose memory and handle MinGW's library never frees.
class RecursiveMutex
{
public:
    void lock()
    {
        const std::thread::id self = std::this_thread::get_id();
        if (m_owner.load(std::memory_order_relaxed) != self) {
            m_mutex.lock();
            m_owner.store(self, std::memory_order_relaxed);
        }
        ++m_depth;
    }

    void unlock()
    {
        if (--m_depth > 0)
            return;
        m_owner.store({}, std::memory_order_relaxed);
        m_mutex.unlock();
    }

private:
    std::mutex m_mutex;
    std::atomic<std::thread::id> m_owner{};
    int m_depth = 0; // m_mutex
};

} // namespace Steward::Detail
