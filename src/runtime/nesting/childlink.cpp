#include "runtime/nesting/childlink.h"

#include "runtime/nesting/nesting.h"
#include "runtime/threads/futures.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

ChildLink::ChildLink(RunId run, QString name, std::shared_ptr<Nesting> children,
                     std::shared_ptr<Detail::GroupRef> usersSupervisor)
    : m_run(run),
      m_name(std::move(name)),
      m_children(std::move(children)),
      m_usersSupervisor(std::move(usersSupervisor))
{
}

void ChildLink::drain(AfterUnlock &afterUnlock) const
{
    afterUnlock.later([children = m_children] { Transaction(children->host())->drain(); });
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
    if (m_usersSupervisor)
        return;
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
    if (!hasSomethingToReport())
        return;
    m_hasReported = true;
    machine.nameChildren(m_run, m_children->unfinished());
}

// Children that nobody has asked to stop have left nothing unfinished.
bool ChildLink::hasSomethingToReport() const
{
    return !m_hasReported
           && (!m_usersSupervisor || m_children->host().read(&Machine::isShuttingDown));
}

void ChildLink::addUnreported(QList<UnfinishedService> &unfinished) const
{
    if (!hasSomethingToReport())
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

} // namespace Steward::Private
