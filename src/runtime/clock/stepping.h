#pragma once

#include "runtime/clock/steppedtime.h"
#include "runtime/core/schedule.h"

#include <unordered_map>

namespace Steward::Private {

class Machine;
class Mailbox;
class ServiceTable;
class Waiters;

// The schedule of an engine that follows a manual clock. It tells that clock what is due next, and
// whether the engine has settled: whether all the work that the last step caused is done.
class Stepping final : public Schedule
{
public:
    // A plain Schedule for the system's clock.
    static std::unique_ptr<Schedule> scheduleOf(const std::shared_ptr<Clock> &clock);

    explicit Stepping(std::shared_ptr<SteppedTime> time) : m_time(std::move(time)) { }

    bool isManual() const override { return true; }
    Instant now(Instant) const override { return m_time->now(); }
    bool governsSleep() const override { return m_time->mover != std::this_thread::get_id(); }
    QDateTime wallTime() const override;
    void engineStarted(const std::shared_ptr<Engine> &engine) override;
    std::shared_ptr<const void> hold() override;

    // For the clock, with no lock held.
    Instant nextDue() const;
    void catchUp();
    // Queues a marker behind whatever waits in the services' event loops.
    void ping();
    // Nothing while work is in flight. Otherwise a number that changes with any further work.
    std::optional<quint64> quietMark();

private:
    bool isBusy(const Machine &machine, ServiceTable &services, const Waiters &waiters) const;

    Engine *m_engine = nullptr; // which owns this; set before the clock knows of it
    const std::shared_ptr<SteppedTime> m_time;

    std::mutex m_mutex; // guards everything below; taken after the engine's
    // When each marker was sent. It expires once it has been reached, or dropped.
    std::unordered_map<const Mailbox *, std::weak_ptr<const Instant>> m_pings;
    std::vector<std::weak_ptr<const Instant>> m_holds;
    quint64 m_activity = 0;
};

} // namespace Steward::Private
