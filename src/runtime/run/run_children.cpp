// A run whose work is the engine of a Supervisor. The parent's lock may be held while the
// children's is taken, and never the other way round.

#include "runtime/engine/futures.h"
#include "runtime/run/run_p.h"
#include "runtime/threads/realtime.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

// In `start`.
Error Run::startChildren(const std::shared_ptr<Engine> &children)
{
    if (Error refusal = children->start({.parent = weak_from_this()}))
        return refusal;
    {
        Transaction transaction(*m_engine);
        m_children = children;
        m_engine->m_adopters.insert(shared_from_this());
        std::erase_if(m_engine->m_adopted, std::mem_fn(&std::weak_ptr<Engine>::expired));
        m_engine->m_adopted.push_back(children);
        if (m_drainToken.hasFired())
            drain(transaction);
        if (m_abandoned)
            abandon(transaction);
    }
    if (children->state() == GroupState::Stopped)
        childrenStopped();
    return {};
}

// In `stop`.
void Run::stopChildren(QDeadlineTimer deadline)
{
    if (!m_children)
        return;
    const auto promise = startedPromise<Error>();
    putOff(Step::Stop, promise->future());
    {
        const std::lock_guard lock(m_engine->m_mutex);
        m_childrenAwaited = promise;
    }
    const Instant abandonAt = Transaction(*m_engine)->clock().toReal(m_abandonAt);
    m_children->stopServices(toInstant(deadline), abandonAt);
    if (m_children->state() == GroupState::Stopped)
        childrenStopped();
}

void Run::stopChildrenNow(Transaction &transaction)
{
    const Instant now = transaction->now().real;
    transaction.later([children = m_children, now] { children->stopServices(now, now); });
}

void Run::childrenStopped()
{
    Transaction transaction(*m_engine);
    if (!m_children)
        return;
    reportChildren(transaction);
    if (auto promise = std::exchange(m_childrenAwaited, nullptr)) {
        transaction.later([promise = std::move(promise)] {
            promise->addResult(Error());
            promise->finish();
        });
    }
    // The Supervisor may have been stopped or destroyed by its owner, which is no failure.
    transaction->deliver(m_id, &ServiceMachine::failed,
                         Report{{Error::Kind::Cancelled, u"the Supervisor has stopped"_s}, true});
}

void Run::reportChildren(Transaction &transaction)
{
    if (m_service && !std::exchange(m_childrenReported, true))
        transaction->nameChildren(m_id, m_children->unfinished());
}

void Run::addUnreportedChildren(QList<UnfinishedService> &unfinished) const
{
    if (m_childrenReported)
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
