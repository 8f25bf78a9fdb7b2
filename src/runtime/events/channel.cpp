#include "runtime/events/channel.h"

#include "runtime/events/deliveryqueue.h"
#include "runtime/threads/published.h"

#include <QThread>

namespace Steward::Detail {

using namespace Private;

QThread *Channel::Whereabouts::thread()
{
    if (receiver && receiver->thread() != lastThread) {
        lastThread = receiver->thread();
        queue.reset();
    }
    return lastThread;
}

Channel::Channel(std::weak_ptr<Sender> sender, const QObject *receiver)
    : m_sender(std::move(sender)),
      m_receiver(receiver)
{
    m_whereabouts->receiver = receiver;
    m_whereabouts->lastThread = receiver->thread();
    if (m_whereabouts->lastThread)
        m_whereabouts->queue = DeliveryQueue::of(m_whereabouts->lastThread);

    // Also when the connection ends otherwise, as by the receiver's own disconnect().
    const auto lose = [](Whereabouts *whereabouts) {
        const std::lock_guard lock(whereabouts->mutex);
        whereabouts->receiver = nullptr;
    };
    const Published watched(std::shared_ptr<Whereabouts>(
        m_whereabouts.get(), [lose, keep = m_whereabouts](Whereabouts *last) { lose(last); }));
    m_toDestroyed = QObject::connect(receiver, &QObject::destroyed, [watched, lose] {
        Whereabouts &whereabouts = **watched;
        lose(&whereabouts);
        const std::lock_guard lock(whereabouts.mutex);
        whereabouts.lastThread = nullptr;
    });
}

Channel::~Channel()
{
    QObject::disconnect(m_toDestroyed);
    if (m_anchor)
        QObject::disconnect(m_connection);
}

QMetaObject::Connection Channel::connect(std::shared_ptr<void> slot)
{
    m_slot = slot;
    m_anchor = std::make_unique<QObject>();
    m_anchor->moveToThread(nullptr); // whichever thread lets go of it last deletes it
    return m_connection = QObject::connect(m_anchor.get(), &QObject::destroyed, m_receiver.data(),
                                           [kept = Published(std::move(slot))] {});
}

void Channel::send(std::shared_ptr<Channel> self, std::shared_ptr<Delivery> delivery)
{
    Whereabouts &whereabouts = *self->m_whereabouts;
    std::unique_lock lock(whereabouts.mutex);
    QThread *thread = whereabouts.thread();
    if (!thread)
        return lock.unlock(); // before users' objects are destroyed

    // As Qt's own connections do.
    if (self->m_anchor && thread == QThread::currentThread()) {
        lock.unlock();
        return self->call(*delivery);
    }

    std::shared_ptr<DeliveryQueue> queue = whereabouts.queue.lock();
    if (!queue && whereabouts.receiver)
        whereabouts.queue = queue = DeliveryQueue::of(thread);
    lock.unlock();
    if (queue)
        queue->push(std::move(self), std::move(delivery));
}

void Channel::deliver(std::shared_ptr<Channel> self, std::shared_ptr<Delivery> delivery)
{
    std::unique_lock lock(self->m_whereabouts->mutex);
    const bool hasMoved = self->m_whereabouts->thread() != QThread::currentThread();
    lock.unlock();
    if (hasMoved)
        send(std::move(self), std::move(delivery));
    else
        self->call(*delivery);
}

void Channel::call(Delivery &delivery) const
{
    if (!m_receiver)
        return;
    if (!m_anchor)
        delivery.deliver(nullptr);
    else if (const std::shared_ptr<void> slot = m_slot.lock(); slot && m_connection)
        delivery.deliver(slot.get());
}

void send(std::shared_ptr<Channel> channel, std::shared_ptr<Delivery> delivery)
{
    Channel::send(std::move(channel), std::move(delivery));
}

} // namespace Steward::Detail
