#pragma once

#include "runtime/events/channel.h"
#include "runtime/work/workqueue.h"

namespace Steward::Detail {

// Leads a Handle's work to the queue of its service, and is the sender of what comes back. Safe on
// any thread. Its lock may be taken under an engine's.
class CallRoute final : public Private::Sender, public std::enable_shared_from_this<CallRoute>
{
public:
    // From when the service is added until it is removed. A Service may be added more than once.
    void link(std::shared_ptr<Private::WorkQueue> queue);
    void unlink(const Private::WorkQueue *queue);
    // As a run begins. Refused while another service's run is using this route.
    Error claim(const std::shared_ptr<Private::Run> &run);

    Error submit(std::shared_ptr<Work> work);
    // Null for null.
    std::shared_ptr<Channel> channelTo(const QObject *receiver);
    // The queue of the run that has claimed it last, or null.
    std::shared_ptr<Private::WorkQueue> latestQueue();

    void receiverIsBehind() override;
    bool emitNewsBefore(Private::Instant sentAt, Private::Instant sliceEnd) override;

private:
    using Queues = std::vector<std::shared_ptr<Private::WorkQueue>>;

    Error offer(std::shared_ptr<Work> &work);

    Private::RefusalLog m_refusalLog;

    std::mutex m_mutex; // guards everything below
    std::shared_ptr<const Queues> m_queues = std::make_shared<Queues>(); // replaced, never changed
    std::weak_ptr<Private::Run> m_user;
    std::shared_ptr<Private::WorkQueue> m_latestQueue;
    std::array<std::shared_ptr<Channel>, 4> m_channels; // to the latest receivers
};

} // namespace Steward::Detail
