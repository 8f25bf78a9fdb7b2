#pragma once

#include "runtime/core/transaction.h"

#include <map>

namespace Steward::Private {

// The futures of whenReady(), until the machine has an answer for them. The engine's lock guards
// it.
class ReadyWaiters
{
public:
    // The empty name stands for the group.
    QFuture<Error> add(Transaction &transaction, const QString &name);
    void serviceChanged(Transaction &transaction, const QString &name);
    void groupChanged(Transaction &transaction);
    // With a shutdown, or with an owner that never started it.
    void cancelAll(AfterUnlock &afterUnlock);

private:
    void answer(Transaction &transaction, const QString &name, const std::optional<Error> &result);

    std::multimap<QString, std::shared_ptr<QPromise<Error>>> m_promises;
    bool m_hasStarted = false;
};

} // namespace Steward::Private
