#include "runtime/stepping.h"

#include "runtime/engine.h"
#include "runtime/realtime.h"
#include "runtime/run.h"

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

} // namespace

Stepping::Stepping(Engine &engine, std::shared_ptr<SteppedTime> time)
    : m_engine(engine),
      m_time(std::move(time))
{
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
    m_engine.notices().deliverAll();

    const std::lock_guard lock(m_engine.m_mutex);
    const Machine &machine = m_engine.m_machine;
    if (machine.state() == Controller::State::Stopped)
        return m_activity;
    if (machine.isAwaitingCheck()
        || std::ranges::any_of(m_waits, [](const Wait *wait) { return wait->isOver(); })) {
        return std::nullopt;
    }

    const auto isAwaited = [this](const Mailbox *mailbox) {
        const auto ping = m_pings.find(mailbox);
        const auto sent = ping == m_pings.end() ? nullptr : ping->second.lock();
        return sent && realNow() < *sent + LongestCallback;
    };
    for (const auto &[id, slot] : m_engine.m_slots) {
        if (!slot.run) {
            if (machine.service(id).activity() == ServiceMachine::Activity::Ending)
                return std::nullopt;
            continue;
        }
        const Load load = loadOf(*slot.run);
        if (load == Load::Callback
            || (load == Load::EventLoop && isAwaited(slot.run->mailbox().get()))) {
            return std::nullopt;
        }
    }
    return m_activity;
}

// What may still be at work for a run.
Stepping::Load Stepping::loadOf(const Run &run) const
{
    using Activity = ServiceMachine::Activity;
    const Activity activity = m_engine.m_machine.service(run.id().service).activity();
    if (!run.mailbox() || activity == Activity::Probing)
        return Load::Callback;
    const auto blocksIt = [&](const Wait *wait) { return wait->blocks == run.mailbox().get(); };
    if (activity == Activity::Stuck
        || (activity != Activity::Ending && std::ranges::any_of(m_waits, blocksIt))) {
        return Load::None;
    }
    if (activity == Activity::Idle || run.isPutOff())
        return Load::EventLoop;
    if (activity == Activity::Ending)
        return Load::Callback;

    const Duration patience = activity == Activity::InRun ? m_time->runGrace : LongestCallback;
    return realNow() < after(run.resumedAt(), patience) ? Load::Callback : Load::None;
}

} // namespace Steward::Private
