#include "runtime/timers/ticker.h"

#include "runtime/threads/realtime.h"

namespace Steward::Private {

namespace {
// While deadlines come and go quickly, the timer simply fires this often. That is cheaper than
// waking the thread to move it for each of them.
constexpr Duration BusyTick{2};
} // namespace

void Ticker::start(std::shared_ptr<SupervisionThread> thread)
{
    Q_ASSERT(!isRunning());
    m_thread = std::move(thread);
}

void Ticker::keep(const ParentCallback &callback)
{
    if (isRunning())
        m_parentCallback = callback;
}

Closure Ticker::stop()
{
    if (isRunning())
        m_thread->releaseSignals();
    return [thread = std::move(m_thread), callback = std::move(m_parentCallback)]() mutable {
        thread.reset();
        callback.reset();
    };
}

// A timer that is set too early is moved as well, or it would wake an idle process for nothing.
bool Ticker::needsRearming(Instant next, Instant now)
{
    if (!isRunning() || next == m_wakesAt || (next > m_wakesAt && m_wakesAt <= now + BusyTick))
        return false;
    expectArming();
    return true;
}

void Ticker::arm(Instant next)
{
    m_wakesAt = next;
    if (isRunning())
        m_thread->wakeAt(next);
}

void Ticker::rearm(Instant next)
{
    const Instant now = realNow();
    const bool isBusy = now - std::exchange(m_lastRearmed, now) < 2 * BusyTick;
    arm(std::min(next, isBusy ? now + BusyTick : Never));
}

} // namespace Steward::Private
