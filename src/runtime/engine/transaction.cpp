#include "runtime/engine/transaction.h"

#include "runtime/engine/effects.h"
#include "runtime/threads/realtime.h"

namespace Steward::Private {

namespace {

// Makes Engine::lock() an argument of std::optional, as its result cannot be moved.
struct Locking
{
    const Engine &engine;
    operator Engine::Access() const { return engine.lock(); }
};

} // namespace

Transaction::Transaction(Engine &engine)
    : m_engine(engine.shared_from_this()),
      m_afterUnlock(engine.schedule().hold()),
      m_wall(QDateTime::currentDateTimeUtc()),
      m_state(std::in_place, Locking{engine}),
      m_disposal(std::in_place, m_garbage),
      m_hadStopped(state().machine.state() == GroupState::Stopped)
{
    Machine &machine = state().machine;
    Q_ASSERT(machine.effects().empty());
    const Instant real = realNow();
    machine.setTime({real, engine.schedule().now(real), m_wall});
    engine.knownPauses().set(machine.clock().paused(), real);

    // At the shutdown deadline, stuck children are reported first, so that the Outcome names them
    // and not their Supervisor.
    if (machine.state() == GroupState::Stopping && real >= machine.abandonAt()) {
        for (auto &[id, link] : state().nesting.links())
            link.report(machine);
    }
}

Transaction::~Transaction()
{
    applyEffects();
    handOverChores();
    const bool hasJustStopped = !m_hadStopped && state().machine.state() == GroupState::Stopped;
    const Instant abandonAt = state().machine.abandonAt();
    m_disposal.reset();
    m_state.reset();

    m_afterUnlock.send(m_engine->helpers());
    if (hasJustStopped)
        m_engine->helpers().close(abandonAt);
}

void Transaction::applyEffects()
{
    // An effect may fail at once, and so add to the effects.
    std::vector<Effect> &effects = state().effectsInHand;
    for (const Effects apply(*this); !state().machine.effects().empty(); effects.clear()) {
        effects.swap(state().machine.effects());
        for (Effect &effect : effects)
            std::visit(apply, effect);
    }
    constexpr std::size_t MostKept = 1'024;
    if (effects.capacity() > MostKept)
        effects.shrink_to_fit();
}

void Transaction::handOverChores()
{
    EngineState &state = this->state();
    // In a shutdown, the threads that end are saved up for one job.
    if (state.machine.state() != GroupState::Stopping)
        m_afterUnlock.help(state.threads.takeDeletions(), HelperPool::Kind::Chore);
    if (!m_garbage.empty())
        m_afterUnlock.help([garbage = std::exchange(m_garbage, {})] {});
    if (m_engine->log().takeNeedForWriter())
        m_afterUnlock.help([engine = m_engine] { engine->log().write(); }, HelperPool::Kind::Chore);

    state.machine.setOuterTimeout(state.calls.nextTimeout());
    if (state.ticker.needsRearming(state.nextDeadline(), state.machine.now().real))
        m_afterUnlock.post(state.ticker.mailbox(), [engine = m_engine] { engine->rearm(); });
}

} // namespace Steward::Private
