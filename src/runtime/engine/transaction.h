#pragma once

#include "runtime/engine/engine.h"

namespace Steward::Private {

// One change to an engine. It takes the lock and sets the machine's time. At its end it carries out
// the machine's effects, releases the lock, and only then wakes the threads that have work.
class Transaction
{
public:
    explicit Transaction(Engine &engine);
    ~Transaction();
    Q_DISABLE_COPY_MOVE(Transaction)

    Machine *operator->() const { return &state().machine; }
    EngineState &state() const { return **m_state; }
    const std::shared_ptr<Engine> &engine() const { return m_engine; }
    AfterUnlock &afterUnlock() { return m_afterUnlock; }
    // Between two events, so that the second finds the first one carried out.
    void applyEffects();

private:
    void handOverChores();

    const std::shared_ptr<Engine> m_engine;
    AfterUnlock m_afterUnlock;
    const QDateTime m_wall; // read before the lock is taken
    std::optional<Engine::Access> m_state;
    Disposal::Objects m_garbage; // users' objects that died under the lock
    std::optional<Disposal> m_disposal;
    bool m_hadStopped;
};

} // namespace Steward::Private
