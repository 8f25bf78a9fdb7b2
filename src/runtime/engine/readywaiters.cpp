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
    if (m_promises.empty())
        return;
    // A failure that begins the shutdown has come first.
    const Outcome &trigger = transaction->trigger();
    if (transaction->isShuttingDown()
        && (trigger.cause != Outcome::Cause::GaveUp || trigger.service != name)) {
        return;
    }
    const std::optional<Error> own = readinessOf(*transaction, name);
    answer(transaction, name, own);
    if (!own || !m_promises.contains({}))
        return;
    const ServiceMachine *service = transaction->find(name);
    if (const Error error = service ? groupErrorFrom(*service) : Error())
        answer(transaction, {}, error);
    else if (transaction->isSupervisor() && isGroupReady(*transaction))
        answer(transaction, {}, Error());
}

void ReadyWaiters::groupChanged(Transaction &transaction)
{
    // A service that was Off from the beginning has no change to tell.
    const bool isAtStart =
        transaction->state() != GroupState::NeverStarted && !std::exchange(m_hasStarted, true);
    if (!m_promises.contains({}) || transaction->isShuttingDown())
        return;
    if (isAtStart)
        answer(transaction, {}, readinessOf(*transaction));
    else if (isGroupReady(*transaction))
        answer(transaction, {}, Error());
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
