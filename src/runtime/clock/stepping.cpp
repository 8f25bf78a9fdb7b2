#include "runtime/clock/stepping.h"

#include "runtime/engine/engine.h"
#include "runtime/events/deliveryqueue.h"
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

Load loadOf(const Machine &machine, const Waiters &waiters, const ServiceRecord &record,
            const SteppedTime &time)
{
    const RunDriver &driver = *record.driver;
    const ServiceMachine &service = machine.service(driver.id().service);
    const Activity activity = service.view().activity();
    if (!driver.mailbox())
        return Load::Callback;

    const auto isItsProbe = [&](const Waiter &waiter) { return waiter.helps == &driver.run(); };
    if (activity == Activity::Probing && service.spec().hasRun && !waiters.any(isItsProbe))
        return Load::Callback;
    const auto blocksIt = [&](const Waiter &waiter) {
        return waiter.blocks == driver.mailbox().get();
    };
    if (activity != Activity::Ending && waiters.any(blocksIt))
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

std::unique_ptr<Schedule> Stepping::scheduleOf(const std::shared_ptr<Clock> &clock)
{
    if (std::shared_ptr<SteppedTime> time = SteppedTime::of(clock))
        return std::make_unique<Stepping>(std::move(time));
    return std::make_unique<Schedule>();
}

QDateTime Stepping::wallTime() const
{
    return m_time->wallAtZero.addMSecs(
        std::chrono::floor<Duration>(m_time->now().time_since_epoch()).count());
}

void Stepping::engineStarted(const std::shared_ptr<Engine> &engine)
{
    m_engine = engine.get();
    m_time->follow(std::shared_ptr<Stepping>(engine, this));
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
    return m_engine->nextDueOnSchedule();
}

void Stepping::catchUp()
{
    m_engine->catchUpWithSchedule();
}

void Stepping::ping()
{
    std::vector<std::pair<std::shared_ptr<Mailbox>, std::shared_ptr<const Instant>>> pings;
    m_engine->inspect([&](const Machine &machine, ServiceTable &services, const Waiters &waiters) {
        const std::lock_guard lock(m_mutex);
        std::erase_if(m_pings, [](const auto &ping) { return ping.second.expired(); });
        for (const auto &[id, record] : services) {
            if (!record.driver || loadOf(machine, waiters, record, *m_time) != Load::EventLoop)
                continue;
            const std::shared_ptr<Mailbox> &mailbox = record.driver->mailbox();
            if (!m_pings.contains(mailbox.get())) {
                pings.emplace_back(mailbox, std::make_shared<const Instant>(realNow()));
                m_pings.emplace(mailbox.get(), pings.back().second);
            }
        }
    });
    for (auto &[mailbox, marker] : pings)
        circle(mailbox.get(), std::move(marker), PingLaps);
}

std::optional<quint64> Stepping::quietMark()
{
    const std::shared_ptr<DeliveryQueue> deliveries = DeliveryQueue::ofThisThread();
    if (m_engine->signalQueue().deliverWaiting() || (deliveries && deliveries->hasAnyUpTo(Never)))
        return std::nullopt;

    std::optional<quint64> mark;
    m_engine->inspect([&](const Machine &machine, ServiceTable &services, const Waiters &waiters) {
        const std::lock_guard lock(m_mutex);
        if (!isBusy(machine, services, waiters))
            mark = m_activity;
    });
    return mark;
}

bool Stepping::isBusy(const Machine &machine, ServiceTable &services, const Waiters &waiters) const
{
    if (std::ranges::any_of(m_holds, [](const auto &hold) { return isAwaited(hold); }))
        return true;
    if (machine.state() == GroupState::Stopped)
        return false;

    const auto isWaking = [&](const Waiter &waiter) { return waiter.isOver(machine); };
    const auto isAtWork = [&](const auto &entry) {
        const ServiceRecord &record = entry.second;
        if (!record.driver)
            return machine.service(entry.first).view().activity() == Activity::Ending;
        const Load load = loadOf(machine, waiters, record, *m_time);
        const auto ping = m_pings.find(record.driver->mailbox().get());
        return load == Load::Callback
               || (load == Load::EventLoop && ping != m_pings.end()
                   && isAwaited(ping->second, record.resumedAt));
    };
    return machine.isAwaitingCheck() || waiters.any(isWaking)
           || std::ranges::any_of(services, isAtWork);
}

} // namespace Steward::Private
