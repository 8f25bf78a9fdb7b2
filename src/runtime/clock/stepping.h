#pragma once

#include "runtime/clock/steppedtime.h"
#include "runtime/threads/mailbox.h"

#include <condition_variable>
#include <list>
#include <unordered_map>

namespace Steward::Private {

class Engine;
class Run;

// An engine's side of a manual clock: what is due next, and whether work is still in flight.
class Stepping
{
public:
    // A thread that is blocked in sleep() or waitFor().
    struct Wait
    {
        const Mailbox *blocks = nullptr; // set if it is a service's thread
        const Run *helps = nullptr; // set if it is a helper, in a callback of that run
        std::function<bool()> isOver;
        Instant until = Never;
    };

    Stepping(Engine &engine, std::shared_ptr<SteppedTime> time);

    SteppedTime &time() const { return *m_time; }

    // Under the engine's lock.
    void noteActivity() { ++m_activity; }
    // The engine is not quiet while the result lives. For work that goes on after the unlock.
    std::shared_ptr<const void> hold();
    void block(std::unique_lock<std::mutex> &lock, const Wait &wait);

    // For the clock, with no lock held.
    Instant nextDue() const;
    void catchUp();
    // Queues a marker behind whatever waits in the services' event loops.
    void ping();
    // Nothing while work is in flight. Otherwise a number that changes with any further work.
    std::optional<quint64> quietMark();

private:
    enum class Load { None, EventLoop, Callback };
    Load loadOf(const Run &run) const;

    Engine &m_engine;
    const std::shared_ptr<SteppedTime> m_time;

    // The engine's lock.
    std::list<const Wait *> m_waits;
    // When each marker was sent. It expires once it has been reached, or dropped.
    std::unordered_map<const Mailbox *, std::weak_ptr<const Instant>> m_pings;
    std::vector<std::weak_ptr<const Instant>> m_holds;
    quint64 m_activity = 0;
};

} // namespace Steward::Private
