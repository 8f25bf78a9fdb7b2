#include "runtime/core/transaction.h"

#include "runtime/threads/realtime.h"

namespace Steward::Private {

namespace {

// Makes lock() an argument of std::optional, as its result cannot be moved.
struct Locking
{
    const SharedMachine &shared;
    operator SharedMachine::Access() const { return shared.lock(); }
};

} // namespace

Transaction::Transaction(SharedMachine &shared)
    : m_shared(shared.shared_from_this()),
      m_afterUnlock(shared.schedule().hold()),
      m_wall(QDateTime::currentDateTimeUtc()),
      m_machine(std::in_place, Locking{shared}),
      m_disposal(std::in_place, m_garbage),
      m_hadStopped((*this)->state() == GroupState::Stopped)
{
    Machine &machine = **this;
    Q_ASSERT(machine.effects().empty());
    const Instant real = realNow();
    machine.setTime({real, shared.schedule().now(real), m_wall});
    shared.knownPauses()->set(machine.clock().paused(), real);
    shared.beginChange(*this);
}

Transaction::~Transaction()
{
    applyEffects();
    m_shared->endChange(*this);
    if (!m_garbage.empty())
        m_afterUnlock.help([garbage = std::exchange(m_garbage, {})] {});
    if (m_shared->log().takeNeedForWriter())
        m_afterUnlock.help([shared = m_shared] { shared->log().write(); }, HelperPool::Kind::Chore);

    const bool hasJustStopped = !m_hadStopped && (*this)->state() == GroupState::Stopped;
    const Instant abandonAt = (*this)->abandonAt();
    m_afterUnlock.announce(m_shared->helpers());
    m_disposal.reset();
    m_machine.reset();

    m_afterUnlock.send(m_shared->helpers());
    if (hasJustStopped)
        m_shared->helpers().close(abandonAt);
}

} // namespace Steward::Private
