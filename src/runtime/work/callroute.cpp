#include "runtime/work/callroute.h"

#include "runtime/events/signalqueue.h"

using namespace Qt::StringLiterals;

namespace Steward::Detail {

using namespace Private;
using Kind = Error::Kind;

void CallRoute::link(std::shared_ptr<WorkQueue> queue)
{
    const std::lock_guard lock(m_mutex);
    Queues queues = *m_queues;
    std::erase_if(queues, std::mem_fn(&WorkQueue::hasLostItsEngine));
    queues.push_back(std::move(queue));
    m_queues = std::make_shared<Queues>(std::move(queues));
}

void CallRoute::unlink(const WorkQueue *queue)
{
    const std::lock_guard lock(m_mutex);
    Queues queues = *m_queues;
    std::erase_if(queues, [queue](const auto &linked) { return linked.get() == queue; });
    m_queues = std::make_shared<Queues>(std::move(queues));
}

Error CallRoute::claim(const std::shared_ptr<Run> &run)
{
    WorkQueue *queue = run->workQueue();
    std::shared_ptr<Run> user; // may be the last owner, so it must outlast the lock
    const std::lock_guard lock(m_mutex);
    user = m_user.lock();
    if (user && user != run && !user->scope().isClosing() && !user->isAbandoned()) {
        return {Kind::InvalidConfiguration,
                u"this Handle already serves '%1'; make one for each service"_s.arg(user->name())};
    }
    m_user = run;
    m_latestQueue = queue ? queue->shared_from_this() : nullptr;
    return {};
}

Error CallRoute::submit(std::shared_ptr<Work> work)
{
    Error refusal = offer(work);
    if (refusal) {
        if (!work->isSetting())
            m_refusalLog.note(refusal);
        Work::answer(work, refusal); // last, as a continuation may destroy the Handle
    }
    return refusal;
}

Error CallRoute::offer(std::shared_ptr<Work> &work)
{
    if (work->isCall() && work->terms.timeout && *work->terms.timeout <= Duration::zero()) {
        return {Kind::Unavailable,
                u"the call was not made"_s,
                {Kind::InvalidConfiguration, u"timeout must be positive"_s}};
    }
    if (const Request *request = work->request(); request && request->refusal)
        return {Kind::Unavailable, u"the call was not made"_s, request->refusal};

    std::unique_lock lock(m_mutex);
    const std::shared_ptr<const Queues> queues = m_queues;
    lock.unlock();
    if (queues->empty()) {
        return {Kind::Unavailable,
                u"no Worker is running: the Handle's service is in no Controller or Supervisor"_s};
    }

    // A service that is running goes before one whose run is only on its way.
    Error refusal;
    for (const bool mayWait : {false, true}) {
        if (!mayWait && queues->size() == 1)
            continue;
        for (const std::shared_ptr<WorkQueue> &queue : *queues) {
            if (!(refusal = queue->submit(work, mayWait)))
                return {};
        }
    }
    return refusal;
}

std::shared_ptr<Channel> CallRoute::channelTo(const QObject *receiver)
{
    if (!receiver)
        return nullptr;
    std::unique_lock lock(m_mutex);
    for (const std::shared_ptr<Channel> &channel : m_channels) {
        if (channel && channel->leadsTo(receiver))
            return channel;
    }
    lock.unlock();

    // Qt runs event filters as a channel is made, so that is done unlocked.
    auto fresh = std::make_shared<Channel>(weak_from_this(), receiver);
    std::shared_ptr<Channel> oldest = fresh;
    const std::lock_guard again(m_mutex);
    for (std::shared_ptr<Channel> &channel : m_channels)
        channel.swap(oldest);
    return fresh;
}

std::shared_ptr<WorkQueue> CallRoute::latestQueue()
{
    const std::lock_guard lock(m_mutex);
    return m_latestQueue;
}

void CallRoute::receiverIsBehind()
{
    if (const std::shared_ptr<WorkQueue> queue = latestQueue())
        queue->receiverIsBehind();
}

bool CallRoute::emitNewsBefore(Instant sentAt, Instant sliceEnd)
{
    const std::shared_ptr<WorkQueue> queue = latestQueue();
    const std::shared_ptr<WorkHost> host = queue ? queue->host() : nullptr;
    return !host || host->signalQueue().deliverBefore(sentAt, sliceEnd);
}

Error submit(CallRoute &route, std::shared_ptr<Work> work)
{
    return route.submit(std::move(work));
}

std::shared_ptr<Channel> channelTo(CallRoute &route, const QObject *receiver)
{
    return route.channelTo(receiver);
}

} // namespace Steward::Detail
