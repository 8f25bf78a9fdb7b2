#include "runtime/events/channel.h"

#include "runtime/events/deliveryqueue.h"
#include "values/published.h"

#include <QThread>

namespace Steward::Detail {

using namespace Private;

Channel::Channel(std::weak_ptr<Sender> sender, const QObject *receiver, std::shared_ptr<void> slot,
                 Mode mode)
    : m_sender(std::move(sender)),
      m_receiver(receiver),
      m_slot(slot),
      m_hasSlot(slot != nullptr),
      m_mode(mode)
{
    m_whereabouts->receiver = receiver;
    m_anchor.moveToThread(nullptr); // whichever thread lets go of it last deletes it

    // Qt destroys the functor as the receiver is destroyed, or disconnected.
    const std::shared_ptr<void> kept(nullptr,
                                     [whereabouts = m_whereabouts, slot = std::move(slot)](void *) {
                                         const std::lock_guard lock(whereabouts->mutex);
                                         whereabouts->receiver = nullptr;
                                     });
    m_connection = QObject::connect(&m_anchor, &QObject::objectNameChanged, receiver,
                                    [published = Published(kept)] {});
}

Channel::~Channel()
{
    QObject::disconnect(m_connection);
}

const QObject *Channel::receiverHere() const
{
    const std::lock_guard lock(m_whereabouts->mutex);
    return m_whereabouts->thread() == QThread::currentThread() ? m_receiver.data() : nullptr;
}

void Channel::send(std::shared_ptr<Channel> self, std::shared_ptr<Delivery> delivery)
{
    Whereabouts &whereabouts = *self->m_whereabouts;
    std::unique_lock lock(whereabouts.mutex);
    if (!whereabouts.receiver)
        return lock.unlock(); // before users' objects are destroyed

    QThread *thread = whereabouts.thread();
    if (!thread)
        return sendToThreadless(lock, self, std::move(delivery));
    if (self->m_mode == Mode::Auto && thread == QThread::currentThread()) {
        lock.unlock();
        return self->call(*delivery);
    }

    std::shared_ptr<DeliveryQueue> queue = whereabouts.queue.lock();
    if (!queue || (thread != whereabouts.queuesThread && whereabouts.inQueue == 0)) {
        lock.unlock();
        queue = DeliveryQueue::of(thread);
        lock.lock();
        whereabouts.queue = queue;
        if (std::exchange(whereabouts.queuesThread, thread) != thread)
            whereabouts.inQueue = 0;
    }
    ++whereabouts.inQueue;
    lock.unlock();
    queue->push(std::move(self), std::move(delivery));
}

void Channel::deliver(std::shared_ptr<Channel> self, std::shared_ptr<Delivery> delivery)
{
    Whereabouts &whereabouts = *self->m_whereabouts;
    const QThread *current = QThread::currentThread();
    std::unique_lock lock(whereabouts.mutex);
    QThread *thread = whereabouts.thread();
    const bool isHere = thread == current;
    if (whereabouts.receiver && !thread)
        return sendToThreadless(lock, self, std::move(delivery));
    if (thread && !isHere) {
        lock.unlock();
        DeliveryQueue::of(thread)->push(self, std::move(delivery));
        lock.lock();
    }
    if (whereabouts.queuesThread == current && whereabouts.inQueue > 0)
        --whereabouts.inQueue;
    lock.unlock();
    if (isHere)
        self->call(*delivery);
}

// As an adopted object is before its first run. Qt takes the event along to its next thread.
void Channel::sendToThreadless(std::unique_lock<std::mutex> &lock,
                               const std::shared_ptr<Channel> &self,
                               std::shared_ptr<Delivery> delivery)
{
    const Published parcel(std::pair(self, std::move(delivery)));
    QMetaObject::invokeMethod(
        const_cast<QObject *>(self->m_whereabouts->receiver),
        [parcel] { (*parcel).first->call(*(*parcel).second); }, Qt::QueuedConnection);
    lock.unlock();
}

void Channel::call(Delivery &delivery) const
{
    const std::shared_ptr<void> slot = m_slot.lock();
    if (m_receiver && m_connection && (slot || !m_hasSlot))
        delivery.deliver(slot.get());
}

void send(std::shared_ptr<Channel> channel, std::shared_ptr<Delivery> delivery)
{
    Channel::send(std::move(channel), std::move(delivery));
}

} // namespace Steward::Detail
