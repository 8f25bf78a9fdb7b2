#include "runtime/run/childlink.h"

#include "runtime/engine/transaction.h"
#include "runtime/run/run.h"
#include "runtime/threads/futures.h"
#include "runtime/threads/realtime.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

ChildLink::ChildLink(RunId run, QString name, std::shared_ptr<Engine> children)
    : m_run(run),
      m_name(std::move(name)),
      m_children(std::move(children))
{
}

void ChildLink::drain(AfterUnlock &afterUnlock) const
{
    afterUnlock.later([children = m_children] { children->drain(); });
}

void ChildLink::abandon(Instant now, AfterUnlock &afterUnlock) const
{
    afterUnlock.later([children = m_children, now] { children->stopServices(now, now); });
}

QFuture<Error> ChildLink::awaitStop()
{
    Q_ASSERT(!m_stopped);
    m_stopped = startedPromise<Error>();
    return m_stopped->future();
}

void ChildLink::stopped(Machine &machine, AfterUnlock &afterUnlock)
{
    report(machine);
    if (m_stopped) {
        afterUnlock.later([promise = std::exchange(m_stopped, nullptr)] {
            promise->addResult(Error());
            promise->finish();
        });
    }
    // The Supervisor may have been stopped or destroyed by its owner, which is no failure.
    machine.deliver(m_run, &ServiceMachine::failed,
                    Report{{Error::Kind::Cancelled, u"the Supervisor has stopped"_s}, true});
}

void ChildLink::report(Machine &machine)
{
    if (!std::exchange(m_hasReported, true))
        machine.nameChildren(m_run, m_children->unfinished());
}

void ChildLink::addUnreported(QList<UnfinishedService> &unfinished) const
{
    if (m_hasReported)
        return;
    QList<UnfinishedService> children = m_children->unfinished();
    if (std::ranges::any_of(children, &UnfinishedService::abandoned)) {
        unfinished.removeIf([this](const UnfinishedService &entry) {
            return entry.service == m_name && entry.error.kind() == Error::Kind::Timeout;
        });
    }
    for (UnfinishedService &child : children)
        child.service = m_name + u'/' + child.service;
    unfinished += children;
}

Error startChildren(Run &run, const std::shared_ptr<Engine> &children)
{
    Engine &engine = *run.engine();
    const QString path = engine.lock()->nesting.parent().path + run.name() + u'/';
    if (Error refusal = children->start({.parent = {run.engine(), run.id(), path}}))
        return refusal;
    {
        // The link catches up on what has happened to the run meanwhile.
        Transaction transaction(engine);
        const ChildLink &link = transaction.state().nesting.adopt(run.id(), run.name(), children);
        if (run.cancellation().drainToken().hasFired())
            link.drain(transaction.afterUnlock());
        if (run.isAbandoned())
            link.abandon(transaction->now().real, transaction.afterUnlock());
    }
    if (children->state() == GroupState::Stopped)
        childrenStopped(engine, run.id());
    return {};
}

void stopChildren(Run &run, QDeadlineTimer deadline)
{
    std::shared_ptr<Engine> children;
    QFuture<Error> stopped;
    Instant abandonAt;
    {
        const Transaction transaction(*run.engine());
        ChildLink *link = transaction.state().nesting.linkOf(run.id());
        if (!link)
            return;
        children = link->children();
        stopped = link->awaitStop();
        abandonAt = transaction->clock().toReal(link->abandonAt());
    }
    run.context().stoppedWhen(stopped);
    children->stopServices(toInstant(deadline), abandonAt);
    if (children->state() == GroupState::Stopped)
        childrenStopped(*run.engine(), run.id());
}

void childrenStopped(Engine &parent, RunId run)
{
    Transaction transaction(parent);
    if (ChildLink *link = transaction.state().nesting.linkOf(run))
        link->stopped(transaction.state().machine, transaction.afterUnlock());
}

} // namespace Steward::Private
