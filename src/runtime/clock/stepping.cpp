#include "runtime/clock/stepping.h"

#include "runtime/engine/timing.h"
#include "runtime/run/rundriver.h"
#include "runtime/threads/realtime.h"

namespace Steward::Private {

namespace {

// A start or a slot that has no timeout counts as hung after this. It is longer than the default
// timeouts, so that those decide first.
constexpr Duration LongestCallback{10'000};
// A queued call often queues another, so a marker goes round the event loop several times.
constexpr int PingLaps = 4;

void circle(Mailbox *mailbox, std::shared_ptr<const Instant> marker, int laps)
{
    mailbox->post([mailbox, marker = std::move(marker), laps] {
        if (laps > 1)
            circle(mailbox, marker, laps - 1);
    });
}

bool isAwaited(const std::weak_ptr<const Instant> &marker, Instant resumedAt = {})
{
    const std::shared_ptr<const Instant> sent = marker.lock();
    return sent && realNow() < std::max(*sent, resumedAt) + LongestCallback;
}

// What may still be at work for a run.
enum class Load { None, EventLoop, Callback };

Load loadOf(const EngineState &state, const ServiceRecord &record, const SteppedTime &time)
{
    const RunDriver &driver = *record.driver;
    const ServiceMachine &service = state.machine.service(driver.id().service);
    const Activity activity = service.view().activity();
    if (!driver.mailbox())
        return Load::Callback;

    const auto isItsProbe = [&](const Waiter &waiter) { return waiter.helps == &driver.run(); };
    if (activity == Activity::Probing && service.spec().hasRun && !state.waiters.any(isItsProbe))
        return Load::Callback;
    const auto blocksIt = [&](const Waiter &waiter) {
        return waiter.blocks == driver.mailbox().get();
    };
    if (activity != Activity::Ending && state.waiters.any(blocksIt))
        return Load::None;
    if (activity == Activity::Idle || driver.isAsync())
        return Load::EventLoop;
    if (activity == Activity::Ending || (activity == Activity::Probing && !service.spec().hasRun))
        return Load::Callback;

    const Instant now = realNow();
    const Duration patience = activity == Activity::Starting ? LongestCallback : time.runGrace;
    const bool hasTime = (activity != Activity::Stuck && now < after(record.resumedAt, patience))
                         || now < after(time.graceFrom, time.runGrace);
    return hasTime ? Load::Callback : Load::None;
}

} // namespace

std::unique_ptr<Schedule> Schedule::create(Engine &engine, const std::shared_ptr<Clock> &clock)
{
    if (std::shared_ptr<SteppedTime> time = SteppedTime::of(clock))
        return std::make_unique<Stepping>(engine, std::move(time));
    return std::make_unique<Schedule>();
}

Stepping::Stepping(Engine &engine, std::shared_ptr<SteppedTime> time)
    : m_engine(engine),
      m_time(std::move(time))
{
}

void Stepping::engineStarted()
{
    m_time->follow(std::shared_ptr<Stepping>(m_engine.shared_from_this(), this));
}

std::shared_ptr<const void> Stepping::hold()
{
    const std::lock_guard lock(m_mutex);
    ++m_activity;
    std::erase_if(m_holds, [](const auto &hold) { return hold.expired(); });
    auto hold = std::make_shared<const Instant>(realNow());
    m_holds.push_back(hold);
    return hold;
}

Instant Stepping::nextDue() const
{
    const Engine::Access state = m_engine.lock();
    return std::min({state->machine.deadlines().schedule, state->timers.first(),
                     state->waiters.nextSleeperDue()});
}

void Stepping::catchUp()
{
    Transaction transaction(m_engine);
    transaction->tick();
    ringTimers(transaction);
    transaction.state().waiters.wakeSleepers(transaction->now().schedule);
}

void Stepping::ping()
{
    std::vector<std::pair<std::shared_ptr<Mailbox>, std::shared_ptr<const Instant>>> pings;
    {
        const Engine::Access state = m_engine.lock();
        const std::lock_guard lock(m_mutex);
        std::erase_if(m_pings, [](const auto &ping) { return ping.second.expired(); });
        for (const auto &[id, record] : state->services) {
            if (!record.driver || loadOf(*state, record, *m_time) != Load::EventLoop)
                continue;
            const std::shared_ptr<Mailbox> &mailbox = record.driver->mailbox();
            if (!m_pings.contains(mailbox.get())) {
                pings.emplace_back(mailbox, std::make_shared<const Instant>(realNow()));
                m_pings.emplace(mailbox.get(), pings.back().second);
            }
        }
    }
    for (auto &[mailbox, marker] : pings)
        circle(mailbox.get(), std::move(marker), PingLaps);
}

std::optional<quint64> Stepping::quietMark()
{
    if (m_engine.signalQueue().deliverWaiting())
        return std::nullopt;

    const Engine::Access state = m_engine.lock();
    const std::lock_guard lock(m_mutex);
    const Machine &machine = state->machine;
    if (std::ranges::any_of(m_holds, [](const auto &hold) { return isAwaited(hold); }))
        return std::nullopt;
    if (machine.state() == GroupState::Stopped)
        return m_activity;
    const auto isWaking = [](const Waiter &waiter) { return waiter.isOver(); };
    if (machine.isAwaitingCheck() || state->waiters.any(isWaking))
        return std::nullopt;

    const auto isBusy = [&](const auto &entry) {
        const ServiceRecord &record = entry.second;
        if (!record.driver)
            return machine.service(entry.first).view().activity() == Activity::Ending;
        const Load load = loadOf(*state, record, *m_time);
        const auto ping = m_pings.find(record.driver->mailbox().get());
        return load == Load::Callback
               || (load == Load::EventLoop && ping != m_pings.end()
                   && isAwaited(ping->second, record.resumedAt));
    };
    return std::ranges::any_of(state->services, isBusy) ? std::nullopt : std::optional(m_activity);
}

} // namespace Steward::Private
