#pragma once

#include "machine/time.h"
#include "platform/spin.h"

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
        explicit Access(Guarded &guarded)
            : m_lock(lockEagerly(guarded.m_mutex)),
              m_value(guarded.m_value)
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
    static std::unique_lock<std::mutex> lockEagerly(std::mutex &mutex)
    {
        constexpr int Attempts = 24;
        constexpr int PausesBetween = 8;
        for (int attempt = 0; attempt < Attempts; ++attempt) {
            if (mutex.try_lock())
                return {mutex, std::adopt_lock};
            for (int pause = 0; pause < PausesBetween; ++pause)
                Platform::relax();
        }
        return std::unique_lock(mutex);
    }

    std::mutex m_mutex;
    T m_value;
};

} // namespace Steward::Private
