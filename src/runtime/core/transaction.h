#pragma once

#include "runtime/core/sharedmachine.h"
#include "runtime/threads/afterunlock.h"
#include "values/disposal.h"

namespace Steward::Private {

// One change to an engine. It takes the lock and sets the machine's time. At its end it carries out
// the machine's effects, releases the lock, and only then wakes the threads that have work.
class Transaction
{
public:
    explicit Transaction(SharedMachine &shared);
    ~Transaction();
    Q_DISABLE_COPY_MOVE(Transaction)

    Machine &operator*() const { return **m_machine; }
    Machine *operator->() const { return &**this; }
    AfterUnlock &afterUnlock() { return m_afterUnlock; }

    // Between two events, so that the second finds the first one carried out.
    void applyEffects() { m_shared->applyEffects(*this); }

private:
    const std::shared_ptr<SharedMachine> m_shared;
    AfterUnlock m_afterUnlock;
    const QDateTime m_wall; // read before the lock is taken
    std::optional<SharedMachine::Access> m_machine;
    Disposal::Objects m_garbage; // users' objects that died under the lock
    std::optional<Disposal> m_disposal;
    bool m_hadStopped;
};

} // namespace Steward::Private
