#pragma once

#include <Steward/global.h>

#include <limits>

namespace Steward {

// Decides how long the stop signal waits for a program that may still end by itself: while it reads
// its input, and while it then works on it.
class SignalDelay
{
public:
    // The signal waits no longer than `longest`, however busy the program is.
    explicit SignalDelay(Duration longest) : m_longest(longest) { }

    // Call this every few milliseconds. The unread input is negative if it is unknown.
    void look(qint64 unreadInput, std::chrono::nanoseconds processorTime);

    bool hasTime() const { return m_elapsed < m_longest; }
    bool isProgramBusy() const { return m_elapsed < m_busyUntil; }

private:
    using Span = std::chrono::nanoseconds;

    const Duration m_longest;
    std::chrono::steady_clock::time_point m_lastLook = std::chrono::steady_clock::now();
    Duration m_elapsed{};
    Duration m_busyUntil{};
    qint64 m_unreadInput = std::numeric_limits<qint64>::max();
    Duration m_sampledAt{};
    Span m_sample = Span::max();
};

} // namespace Steward
