#pragma once

#include "machine/time.h"
#include "platform/spin.h"

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace Steward::Private {

// How many Guarded values the calling thread has locked. Only assertions keep the count.
class GuardedLocks
{
public:
    GuardedLocks() { Q_ASSERT(++s_held > 0); }
    ~GuardedLocks() { Q_ASSERT(s_held-- > 0); }
    Q_DISABLE_COPY_MOVE(GuardedLocks)

    static bool areHeld() { return s_held > 0; }

private:
    static inline thread_local int s_held = 0;
};

// A value that can be reached only while its lock is held. A reference to it, or to a part of it,
// is therefore the proof that a function is called under that lock.
template <class T>
class Guarded
{
public:
    class Access
    {
    public:
        explicit Access(Guarded &guarded) : m_lock(guarded.lockEagerly()), m_value(guarded.m_value)
        {
        }

        T &operator*() const { return m_value; }
        T *operator->() const { return &m_value; }

        // Releases the lock until `isOver` holds or the deadline passes. Gives `isOver`'s answer.
        template <class Condition>
        bool waitUntil(std::condition_variable &changed, Instant deadline, Condition isOver)
        {
            return changed.wait_until(m_lock, deadline, std::move(isOver));
        }

    private:
        std::unique_lock<std::mutex> m_lock;
        T &m_value;
        [[no_unique_address]] GuardedLocks m_count;
    };

    template <class... Arguments>
    explicit Guarded(Arguments &&...arguments) : m_value(std::forward<Arguments>(arguments)...)
    {
    }

private:
    // The lock is usually held for about a microsecond, which is much less than it takes to sleep
    // and be woken.
    std::unique_lock<std::mutex> lockEagerly()
    {
        constexpr int Attempts = 24;
        constexpr int PausesBetween = 8;
        for (int attempt = 0; attempt < Attempts; ++attempt) {
            if (m_isAwaited.load(std::memory_order_relaxed))
                break;
            if (m_mutex.try_lock())
                return {m_mutex, std::adopt_lock};
            for (int pause = 0; pause < PausesBetween; ++pause)
                Platform::relax();
        }
        // Threads that sleep line up here, and the first in line stops others from overtaking it.
        // Otherwise crash loops could keep the GUI thread from the lock for a tenth of a second.
        const std::lock_guard line(m_line);
        m_isAwaited.store(true, std::memory_order_relaxed);
        std::unique_lock lock(m_mutex);
        m_isAwaited.store(false, std::memory_order_relaxed);
        return lock;
    }

    std::mutex m_mutex;
    std::mutex m_line;
    std::atomic<bool> m_isAwaited = false;
    T m_value;
};

} // namespace Steward::Private
