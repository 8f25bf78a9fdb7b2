#include "services/process/endwatch.h"

using namespace std::chrono_literals;

namespace Steward {

namespace {

// Nothing announces the end of a grandchild, or that input has been read.
constexpr Duration ShortestInterval = 2ms;
constexpr Duration LongestInterval = 20ms;
// Where QDeadlineTimer has a clock of its own, as on Windows, no two readings of a deadline agree.
constexpr Duration Jitter = 20ms;

// Leaves time to see the group go, and to clean up.
Duration marginBefore(QDeadlineTimer deadline, EndWatch::Share share)
{
    const Duration left(deadline.remainingTime());
    const Duration least = share == EndWatch::Share::Fifth ? left / 2 : left / 6;
    return std::clamp(left / int(share), std::min(100ms, least), 500ms);
}

} // namespace

EndWatch::EndWatch(Context context, Platform::ProcessGroup &group, Share share,
                   std::function<void()> tick)
    : m_context(std::move(context)),
      m_group(group),
      m_share(share),
      m_tick(std::move(tick))
{
    m_onCancel.emplace(m_context.stopToken(), [this] { begin(); });
}

EndWatch::~EndWatch()
{
    m_onCancel.reset();
    Context::Alarm alarm; // its end waits for a look() that is under way
    const std::lock_guard lock(m_mutex);
    m_isOver = true;
    alarm.swap(m_alarm);
}

void EndWatch::restart()
{
    {
        const std::lock_guard lock(m_mutex);
        m_deadline = QDeadlineTimer::Forever;
        m_interval = {};
    }
    begin();
}

void EndWatch::begin()
{
    std::unique_lock lock(m_mutex);
    if (std::exchange(m_hasBegun, true))
        return;
    lock.unlock();
    lookAgainIn(ShortestInterval);
}

QDeadlineTimer EndWatch::killTime()
{
    const QDeadlineTimer deadline = m_context.finalDeadline();
    const std::lock_guard lock(m_mutex);
    // A deadline comes nearer when a shutdown begins. One that a pause puts off keeps its margin.
    if (deadline + Jitter < m_deadline)
        m_margin = marginBefore(deadline, m_share);
    m_deadline = deadline;
    return deadline - m_margin.count();
}

void EndWatch::look()
{
    const QDeadlineTimer killAt = killTime();
    std::unique_lock lock(m_mutex);
    m_interval = std::clamp(m_interval + 1ms, ShortestInterval, LongestInterval);
    const Duration left = killAt.isForever() ? Duration::max() : Duration(killAt.remainingTime());
    const Duration wait = left > 0ms ? std::min(m_interval, left) : m_interval;
    lock.unlock();

    if (left <= 0ms)
        m_group.kill();
    m_tick();
    lookAgainIn(wait);
}

// The alarm that is ringing lasts until the next is in place, so the destructor always has one to
// wait for.
void EndWatch::lookAgainIn(Duration wait)
{
    Context::Alarm previous;
    const std::lock_guard lock(m_mutex);
    if (m_isOver)
        return;
    if (Context::Alarm next =
            m_context.setAlarm(QDeadlineTimer(wait, Qt::PreciseTimer), [this] { look(); })) {
        previous = std::exchange(m_alarm, std::move(next));
    } else {
        m_group.kill(); // the run is abandoned
        m_tick();
    }
}

} // namespace Steward
