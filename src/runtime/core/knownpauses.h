#pragma once

#include "machine/time.h"

#include <atomic>
#include <optional>

namespace Steward::Private {

// How long the process had been paused as of the latest Transaction, for threads that should not
// queue for the engine's lock. Safe on any thread.
class KnownPauses
{
public:
    void set(Instant::duration length, Instant real)
    {
        m_length.store(length, std::memory_order_relaxed);
        m_readAt.store(real, std::memory_order_release);
    }

    Instant::duration length() const { return m_length.load(std::memory_order_relaxed); }

    // Nothing, if there has been time for another pause since.
    std::optional<Instant::duration> at(Instant real) const
    {
        if (real - m_readAt.load(std::memory_order_acquire) > FreshFor)
            return {};
        return m_length.load(std::memory_order_relaxed);
    }

private:
    static constexpr Duration FreshFor{25};

    std::atomic<Instant::duration> m_length{};
    std::atomic<Instant> m_readAt{};
};

} // namespace Steward::Private
