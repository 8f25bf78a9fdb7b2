#include "runtime/engine/transaction.h"

#include "platform/spin.h"
#include "runtime/run/run.h"

namespace Steward::Private {

using State = GroupState;

namespace {

// Most transactions take about a microsecond, which is much less than to sleep and be woken.
std::unique_lock<std::mutex> lockEagerly(std::mutex &mutex)
{
    constexpr int Attempts = 24;
    constexpr int PausesBetween = 8;
    for (int attempt = 0; attempt < Attempts; ++attempt) {
        if (mutex.try_lock())
            return {mutex, std::adopt_lock};
        for (int pause = 0; pause < PausesBetween; ++pause)
            Platform::relax();
    }
    return std::unique_lock(mutex);
}

} // namespace

Transaction::Transaction(Engine &engine)
    : m_engine(engine.shared_from_this()),
      m_lock(lockEagerly(engine.m_mutex)),
      m_disposal(std::in_place, m_garbage)
{
    Machine &machine = engine.m_machine;
    machine.setTime(engine.now());
    // At the deadline a stuck child is named in place of its parent, so the machine has to hear of
    // it before anything else.
    if (machine.state() == State::Stopping && machine.now().real >= machine.abandonAt()) {
        for (const std::shared_ptr<Run> &adopter : engine.m_adopters)
            adopter->reportChildren(*this);
    }
}

Transaction::~Transaction()
{
    Engine &engine = *m_engine;
    applyEffects();
    tidy();
    const std::shared_ptr<const void> held = holdManualClock();
    const bool isWatched = engine.m_watchers > 0 || m_reachedStopped;
    const Instant abandonAt = engine.m_machine.abandonAt();
    m_disposal.reset();
    m_lock.unlock();

    for (const auto &[mailbox, priority] : std::as_const(m_wakes))
        mailbox->wake(priority);
    if (m_hasNotices)
        engine.m_notices->wake();
    for (const Job &job : m_laterJobs)
        job();
    for (auto &[job, kind] : m_helperJobs)
        engine.m_helpers->submit(std::move(job), kind);
    for (HelperPool::Poll &poll : m_polls)
        engine.m_helpers->submit(std::move(poll));
    if (m_reachedStopped)
        engine.m_helpers->close(abandonAt);
    if (isWatched)
        engine.m_changed.notify_all();
}

std::shared_ptr<const void> Transaction::holdManualClock() const
{
    return m_engine->m_stepping ? m_engine->m_stepping->hold() : nullptr;
}

void Transaction::post(const std::shared_ptr<Mailbox> &mailbox, Job job, Mailbox::Priority priority)
{
    mailbox->push(std::move(job), priority);
    m_wakes.append({mailbox, priority});
}

void Transaction::help(Job job, HelperPool::Kind kind)
{
    if (job)
        m_helperJobs.emplace_back(std::move(job), kind);
}

void Transaction::help(HelperPool::Poll poll)
{
    m_polls.push_back(std::move(poll));
}

void Transaction::later(Job job)
{
    m_laterJobs.push_back(std::move(job));
}

void Transaction::launch(Engine::Slot &slot, const Error &refusal)
{
    const std::shared_ptr<Run> run = slot.run;
    if (refusal)
        run->neverLaunched(*this, refusal);
    else
        run->launch(*this, slot.borrowed ? slot.borrowed->mailbox() : slot.thread->mailbox());
}

void Transaction::requestThreads()
{
    if (m_engine->m_supervision) {
        post(m_engine->m_supervision->mailbox(), [engine = m_engine] { engine->startThreads(); });
        return;
    }
    for (const ServiceId id : std::exchange(m_engine->m_awaitingThreads, {}))
        launch(m_engine->m_slots.at(id), {Error::Kind::Cancelled, QStringLiteral("abandoned")});
}

void Transaction::ringAlarms(Instant upTo)
{
    auto &alarms = m_engine->m_alarms;
    while (!alarms.empty() && alarms.begin()->first.first <= upTo)
        help(std::move(alarms.extract(alarms.begin()).mapped()));
}

void Transaction::applyEffects()
{
    // An effect may fail at once, and so give the machine more to say.
    std::vector<Effect> &effects = m_engine->m_effectsInHand;
    while (!m_engine->m_machine.effects().empty()) {
        effects.swap(m_engine->m_machine.effects());
        for (Effect &effect : effects)
            std::visit([this](auto &alternative) { apply(alternative); }, effect);
        effects.clear();
    }
    constexpr std::size_t MostKept = 1'024;
    for (std::vector<Effect> *buffer : {&effects, &m_engine->m_machine.effects()}) {
        if (buffer->capacity() > MostKept)
            buffer->shrink_to_fit();
    }
}

void Transaction::tidy()
{
    Engine &engine = *m_engine;
    engine.m_machine.setOuterTimeout(engine.m_calls.nextTimeout());

    // Deleting a thread waits for the last of it, and destructors are users' code. In a shutdown
    // the threads are saved up for one job.
    if (engine.m_machine.state() != State::Stopping && !engine.m_endedThreads.empty())
        help([ended = std::exchange(engine.m_endedThreads, {})] {}, HelperPool::Kind::Chore);
    if (!m_garbage.empty())
        help([garbage = std::exchange(m_garbage, {})] {});
    if (engine.m_log.takeNeedForWriter())
        help([engine = m_engine] { engine->m_log.write(); }, HelperPool::Kind::Chore);

    // A timer that is left to fire for nothing would wake an idle process.
    const Instant next = engine.nextDeadline();
    const Instant armed = engine.m_wakesAt;
    if (engine.m_supervision && next != armed
        && (next < armed || armed > engine.m_machine.now().real + BusyTick)) {
        engine.m_wakesAt = Instant::min();
        post(engine.m_supervision->mailbox(), [engine = m_engine] { engine->rearm(); });
    }
}

} // namespace Steward::Private
