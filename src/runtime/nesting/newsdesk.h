#pragma once

#include "runtime/core/transaction.h"
#include "runtime/events/feedsubscribers.h"
#include "runtime/events/signalqueue.h"

namespace Steward::Private {

// Where an engine's news goes out: as signals of its owner, and to the feeds of its own and of its
// ancestors.
class NewsDesk
{
public:
    using Reach = FeedSubscribers::Reach;

    explicit NewsDesk(qsizetype maxChildren);

    SignalQueue &signalQueue() const { return *m_signalQueue; }
    const std::shared_ptr<FeedSubscribers> &subscribers() const { return m_subscribers; }

    // The rest are called under the engine's lock.
    void notify(Transaction &transaction, Notice notice) const;
    template <class T>
    void publish(Transaction &transaction, const T &what, Reach reach) const
    {
        m_subscribers->tell(what, reach, transaction->now(), transaction.afterUnlock());
    }

    // Gives the queue how things stand, and from then on the news.
    void subscribe(const std::shared_ptr<NewsQueue> &queue, const Machine &machine,
                   const std::function<QList<ServiceInfo>()> &listServices) const;
    // For an engine that runs as a service of another: its ancestors' feeds hear of its services
    // when it starts, and of their removal when it has stopped.
    void join(Transaction &transaction, const NewsDesk &parent, const QString &path) const;
    void leave(Transaction &transaction, const QList<ServiceInfo> &services) const;

private:
    const std::shared_ptr<SignalQueue> m_signalQueue;
    const std::shared_ptr<FeedSubscribers> m_subscribers = std::make_shared<FeedSubscribers>();
};

} // namespace Steward::Private
