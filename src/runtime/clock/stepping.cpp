#include "runtime/clock/stepping.h"

#include "runtime/engine/engine.h"
#include "runtime/run/run.h"
#include "runtime/threads/realtime.h"

namespace Steward::Private {

namespace {

// A start or a slot that has no timeout counts as hung after this. It is longer than the default
// timeouts, so that those decide first.
constexpr Duration LongestCallback{10'000};
// A queued call often queues another.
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

} // namespace

Stepping::Stepping(Engine &engine, std::shared_ptr<SteppedTime> time)
    : m_engine(engine),
      m_time(std::move(time))
{
}

std::shared_ptr<const void> Stepping::hold()
{
    noteActivity();
    std::erase_if(m_holds, [](const auto &hold) { return hold.expired(); });
    auto hold = std::make_shared<const Instant>(realNow());
    m_holds.push_back(hold);
    return hold;
}

void Stepping::block(std::unique_lock<std::mutex> &lock, const Wait &wait)
{
    const auto place = m_waits.insert(m_waits.end(), &wait);
    m_engine.awaitChange(lock, wait.isOver);
    m_waits.erase(place);
    noteActivity();
}

Instant Stepping::nextDue() const
{
    const std::lock_guard lock(m_engine.m_mutex);
    Instant due = m_engine.m_machine.deadlines().schedule;
    for (const Wait *wait : m_waits)
        due = std::min(due, wait->until);
    return due;
}

void Stepping::catchUp()
{
    m_engine.advance();
}

void Stepping::ping()
{
    std::vector<std::pair<std::shared_ptr<Mailbox>, std::shared_ptr<const Instant>>> pings;
    {
        const std::lock_guard lock(m_engine.m_mutex);
        std::erase_if(m_pings, [](const auto &ping) { return ping.second.expired(); });
        for (const auto &[id, slot] : m_engine.m_slots) {
            if (!slot.run || loadOf(*slot.run) != Load::EventLoop)
                continue;
            const std::shared_ptr<Mailbox> &mailbox = slot.run->mailbox();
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
    if (m_engine.notices().deliverWaiting())
        return std::nullopt;

    const std::lock_guard lock(m_engine.m_mutex);
    const Machine &machine = m_engine.m_machine;
    if (std::ranges::any_of(m_holds, [](const auto &hold) { return isAwaited(hold); }))
        return std::nullopt;
    if (machine.state() == GroupState::Stopped)
        return m_activity;
    const auto isWaking = [](const Wait *wait) { return wait->isOver(); };
    if (machine.isAwaitingCheck() || std::ranges::any_of(m_waits, isWaking))
        return std::nullopt;

    const auto isBusy = [&](const auto &entry) {
        const Run *run = entry.second.run.get();
        if (!run)
            return machine.service(entry.first).activity() == ServiceMachine::Activity::Ending;
        const Load load = loadOf(*run);
        const auto ping = m_pings.find(run->mailbox().get());
        return load == Load::Callback
               || (load == Load::EventLoop && ping != m_pings.end()
                   && isAwaited(ping->second, run->resumedAt()));
    };
    return std::ranges::any_of(m_engine.m_slots, isBusy) ? std::nullopt : std::optional(m_activity);
}

// What may still be at work for a run.
Stepping::Load Stepping::loadOf(const Run &run) const
{
    using Activity = ServiceMachine::Activity;
    const ServiceMachine &service = m_engine.m_machine.service(run.id().service);
    const Activity activity = service.activity();
    if (!run.mailbox())
        return Load::Callback;

    const auto helpsIt = [&](const Wait *wait) { return wait->helps == &run; };
    if (activity == Activity::Probing && service.spec().hasRun
        && std::ranges::none_of(m_waits, helpsIt)) {
        return Load::Callback;
    }
    const auto blocksIt = [&](const Wait *wait) { return wait->blocks == run.mailbox().get(); };
    if (activity != Activity::Ending && std::ranges::any_of(m_waits, blocksIt))
        return Load::None;
    if (activity == Activity::Idle || run.isPutOff())
        return Load::EventLoop;
    if (activity == Activity::Ending || (activity == Activity::Probing && !service.spec().hasRun))
        return Load::Callback;

    const Instant now = realNow();
    const Duration patience = activity == Activity::Starting ? LongestCallback : m_time->runGrace;
    const bool hasTime = (activity != Activity::Stuck && now < after(run.resumedAt(), patience))
                         || now < after(m_time->graceFrom, m_time->runGrace);
    return hasTime ? Load::Callback : Load::None;
}

} // namespace Steward::Private
