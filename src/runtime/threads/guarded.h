#pragma once

#include "machine/time.h"
#include "platform/sleeping.h"
#include "platform/spin.h"

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace Steward::Private {

// The calling thread's standing with all Guarded values. Only assertions count the locks it holds.
class GuardedLocks
{
public:
    GuardedLocks() { Q_ASSERT(++s_held > 0); }
    ~GuardedLocks() { Q_ASSERT(s_held-- > 0); }
    Q_DISABLE_COPY_MOVE(GuardedLocks)

    static bool areHeld() { return s_held > 0; }

    // For the main thread.
    static void letThisThreadGoFirst() { s_goesFirst = true; }
    static bool goesFirst() { return s_goesFirst; }

private:
    static inline thread_local bool s_goesFirst = false;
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
            return Platform::waitUntil(changed, m_lock, deadline, std::move(isOver));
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
        // Crash loops could keep the GUI from the lock for a tenth of a second, so the others wait
        // at a gate while it does. To be fair to all would make thousands of threads crawl in line.
        if (!GuardedLocks::goesFirst()) {
            if (m_isAwaited.load(std::memory_order_relaxed))
                const std::lock_guard passage(m_gate);
            return std::unique_lock(m_mutex);
        }
        const std::lock_guard gate(m_gate);
        m_isAwaited.store(true, std::memory_order_relaxed);
        std::unique_lock lock(m_mutex);
        m_isAwaited.store(false, std::memory_order_relaxed);
        return lock;
    }

    std::mutex m_mutex;
    std::mutex m_gate;
    std::atomic<bool> m_isAwaited = false;
    T m_value;
};

} // namespace Steward::Private
