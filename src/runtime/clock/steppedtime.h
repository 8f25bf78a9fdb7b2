#pragma once

#include "machine/time.h"

#include <Steward/clock.h>

#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

namespace Steward::Private {

class Stepping;

// The position of a manual clock, and the engines that follow it.
class SteppedTime
{
public:
    explicit SteppedTime(Duration runGrace) : runGrace(runGrace) { }

    // Null for the system's clock.
    static std::shared_ptr<SteppedTime> of(const std::shared_ptr<Clock> &clock)
    {
        return clock ? clock->d : nullptr;
    }

    Instant now() const { return m_now; }

    void moveTo(Instant instant)
    {
        const std::lock_guard lock(m_mutex);
        m_now = std::max(instant, m_now.load());
    }

    void follow(std::weak_ptr<Stepping> follower)
    {
        const std::lock_guard lock(m_mutex);
        std::erase_if(m_followers, [](const auto &weak) { return weak.expired(); });
        m_followers.push_back(std::move(follower));
    }

    std::vector<std::shared_ptr<Stepping>> followers() const
    {
        std::vector<std::shared_ptr<Stepping>> live;
        const std::lock_guard lock(m_mutex);
        for (const std::weak_ptr<Stepping> &weak : m_followers) {
            if (auto follower = weak.lock())
                live.push_back(std::move(follower));
        }
        return live;
    }

    const Duration runGrace;
    const QDateTime wallAtZero = QDateTime::currentDateTimeUtc();
    // The test's thread, which would wait for itself if it slept on this clock.
    const std::thread::id mover = std::this_thread::get_id();
    // In real time: when the test may last have let go of something that was stuck.
    std::atomic<Instant> graceFrom{};

private:
    mutable std::mutex m_mutex;
    std::atomic<Instant> m_now{}; // written under m_mutex
    std::vector<std::weak_ptr<Stepping>> m_followers; // m_mutex
};

} // namespace Steward::Private
