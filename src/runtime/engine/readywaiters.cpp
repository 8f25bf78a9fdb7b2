#include "runtime/engine/readywaiters.h"

#include "machine/group/readiness.h"
#include "runtime/threads/futures.h"

namespace Steward::Private {

namespace {

Error stoppedFirst()
{
    return {Error::Kind::Cancelled, QStringLiteral("shutdown began before it was ready")};
}

} // namespace

QFuture<Error> ReadyWaiters::add(Transaction &transaction, const QString &name)
{
    std::optional<Error> result = stoppedFirst();
    if (!transaction->isShuttingDown())
        result = name.isEmpty() ? readinessOf(*transaction) : readinessOf(*transaction, name);
    if (result)
        return finishedFuture(*result);
    return m_promises.emplace(name, startedPromise<Error>())->second->future();
}

void ReadyWaiters::serviceChanged(Transaction &transaction, const QString &name)
{
    if (m_promises.empty() || transaction->isShuttingDown())
        return;
    if (m_promises.contains(name))
        answer(transaction, name, readinessOf(*transaction, name));
    // The group's answer needs a look at every service, so it is sought only when it may have come.
    const std::optional<Error> own = readinessOf(*transaction, name);
    if (m_promises.contains({}) && own && (*own || transaction->isSupervisor()))
        answer(transaction, {}, readinessOf(*transaction));
}

void ReadyWaiters::groupChanged(Transaction &transaction)
{
    if (!m_promises.contains({}) || transaction->isShuttingDown())
        return;
    if (transaction->isSupervisor() || transaction->report(ProbeKind::Readiness).healthy)
        answer(transaction, {}, readinessOf(*transaction));
}

void ReadyWaiters::cancelAll(AfterUnlock &afterUnlock)
{
    for (auto &[name, promise] : std::exchange(m_promises, {}))
        afterUnlock.fulfil(std::move(promise), stoppedFirst());
}

void ReadyWaiters::answer(Transaction &transaction, const QString &name,
                          const std::optional<Error> &result)
{
    if (!result)
        return;
    while (auto waiting = m_promises.extract(name))
        transaction.afterUnlock().fulfil(std::move(waiting.mapped()), *result);
}

} // namespace Steward::Private
