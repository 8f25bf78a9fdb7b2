#pragma once

#include "runtime/clock/schedule.h"
#include "runtime/clock/steppedtime.h"

#include <unordered_map>

namespace Steward::Private {

class Mailbox;

// The schedule of an engine that follows a manual clock. It tells that clock what is due next, and
// whether the engine has settled: whether all the work that the last step caused is done.
class Stepping final : public Schedule
{
public:
    Stepping(Engine &engine, std::shared_ptr<SteppedTime> time);

    bool isManual() const override { return true; }
    Instant now(Instant) const override { return m_time->now(); }
    bool governsSleep() const override { return m_time->mover != std::this_thread::get_id(); }
    void engineStarted() override;
    std::shared_ptr<const void> hold() override;

    // For the clock, with no lock held.
    Instant nextDue() const;
    void catchUp();
    // Queues a marker behind whatever waits in the services' event loops.
    void ping();
    // Nothing while work is in flight. Otherwise a number that changes with any further work.
    std::optional<quint64> quietMark();

private:
    Engine &m_engine;
    const std::shared_ptr<SteppedTime> m_time;

    std::mutex m_mutex; // guards everything below; taken after the engine's
    // When each marker was sent. It expires once it has been reached, or dropped.
    std::unordered_map<const Mailbox *, std::weak_ptr<const Instant>> m_pings;
    std::vector<std::weak_ptr<const Instant>> m_holds;
    quint64 m_activity = 0;
};

} // namespace Steward::Private
