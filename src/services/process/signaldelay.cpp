#include "services/process/signaldelay.h"

#include <algorithm>
#include <utility>

using namespace std::chrono_literals;

namespace Steward {

namespace {

// How long to wait for a program that reads none of its input, and for one that has read it all.
constexpr Duration LongestStall = 1s;
constexpr Duration TimeToExit = 250ms;
// A longer gap between two looks is a pause of this process.
constexpr Duration LongestGap = 100ms;
constexpr Duration SampleInterval = 100ms;
// A program that uses this part of a processor is doing more than keeping its timers.
constexpr int IdleShare = 10;

} // namespace

void SignalDelay::look(qint64 unreadInput, std::chrono::nanoseconds processorTime)
{
    const auto gap = std::chrono::floor<Duration>(std::chrono::steady_clock::now() - m_lastLook);
    m_lastLook += gap;
    m_elapsed += std::min(gap, LongestGap);

    if (std::exchange(m_unreadInput, unreadInput) != unreadInput)
        m_busyUntil = m_elapsed + (unreadInput != 0 ? LongestStall : TimeToExit);
    if (m_sample == Span::max() || m_elapsed - m_sampledAt >= SampleInterval) {
        const Span used = processorTime - std::exchange(m_sample, processorTime);
        if (used > (m_elapsed - std::exchange(m_sampledAt, m_elapsed)) / IdleShare)
            m_busyUntil = std::max(m_busyUntil, m_elapsed + TimeToExit);
    }
}

} // namespace Steward
