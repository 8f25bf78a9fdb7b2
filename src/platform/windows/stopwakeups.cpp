#include "platform/stopwakeups.h"

#ifdef __GLIBCXX__

#include "platform/windows/processexit.h"

#include <mutex>
#include <vector>

// The library also loses a wake-up that comes just as a thread goes to sleep. So a timer repeats
// them, and goes on for a while after the last token has been raised.

namespace Steward {

namespace {

constexpr DWORD WakeupPeriodMs = 10;
constexpr int WakeupsAfterwards = 50;

class Wakeups
{
public:
    // Never destroyed, as modules leave while the process exits.
    static Wakeups &instance()
    {
        static auto *const wakeups = new Wakeups;
        return *wakeups;
    }

    void add(void (*wake)())
    {
        const std::lock_guard lock(m_mutex);
        m_modules.push_back(wake);
    }

    void remove(void (*wake)())
    {
        const std::lock_guard lock(m_mutex);
        std::erase(m_modules, wake);
    }

    void count(int change)
    {
        const std::lock_guard lock(m_mutex);
        m_holders += change;
        if (!m_timer && !m_isClosed)
            m_timer = CreateThreadpoolTimer(ring, nullptr, nullptr);
        if (m_timer && std::exchange(m_roundsLeft, WakeupsAfterwards) == 0) {
            // Negative means from now, in units of 100 ns.
            FILETIME first{DWORD(-10'000 * int(WakeupPeriodMs)), DWORD(-1)};
            SetThreadpoolTimer(m_timer, &first, WakeupPeriodMs, 0);
        }
    }

    // Windows is about to kill the timer's thread, which must hold no lock then.
    void close()
    {
        std::unique_lock lock(m_mutex);
        m_isClosed = true;
        const PTP_TIMER timer = std::exchange(m_timer, nullptr);
        lock.unlock();
        if (timer) {
            SetThreadpoolTimer(timer, nullptr, 0, 0);
            WaitForThreadpoolTimerCallbacks(timer, TRUE);
        }
    }

private:
    static void CALLBACK ring(PTP_CALLBACK_INSTANCE, void *, PTP_TIMER timer)
    {
        Wakeups &self = instance();
        const std::lock_guard lock(self.m_mutex);
        for (const auto wake : self.m_modules)
            wake();
        if (self.m_holders == 0 && self.m_roundsLeft > 0 && --self.m_roundsLeft == 0)
            SetThreadpoolTimer(timer, nullptr, 0, 0);
    }

    std::mutex m_mutex; // guards everything below
    std::vector<void (*)()> m_modules;
    PTP_TIMER m_timer = nullptr;
    int m_holders = 0;
    int m_roundsLeft = 0;
    bool m_isClosed = false;
};

void closeWakeups()
{
    Wakeups::instance().close();
}

[[maybe_unused]] const bool areWakeupsClosed = (Platform::addToProgramsExit<closeWakeups>(), true);

} // namespace

Detail::StopWaiters::StopWaiters(void (*wake)()) : m_wake(wake)
{
    wake(); // makes the module's table now, so that it outlives this object
    Wakeups::instance().add(wake);
}

Detail::StopWaiters::~StopWaiters()
{
    if (!Platform::isProcessDetaching())
        Wakeups::instance().remove(m_wake);
}

void Platform::StopWakeups::count(int change)
{
    Wakeups::instance().count(change);
}

} // namespace Steward

#endif
