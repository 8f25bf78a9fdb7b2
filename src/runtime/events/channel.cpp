#include "runtime/events/channel.h"

#include "runtime/events/deliveryqueue.h"
#include "values/published.h"

#include <Steward/detail/signalrelay.h>

#include <QCoreApplication>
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
    // Any other thread may end and be deleted at this moment, so it makes its queue itself.
    QThread *thread = receiver->thread();
    if (thread == QThread::currentThread() || (qApp && thread == qApp->thread())) {
        m_whereabouts->queue = DeliveryQueue::of(thread);
        m_whereabouts->queuesThread = thread;
    }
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

void Channel::send(Parcel parcel)
{
    const Channel &self = *parcel.channel;
    Whereabouts &whereabouts = *self.m_whereabouts;
    std::unique_lock lock(whereabouts.mutex);
    while (whereabouts.receiver) {
        const QThread *thread = whereabouts.thread();
        if (self.m_mode == Mode::Auto && thread == QThread::currentThread()) {
            lock.unlock();
            return self.call(*parcel.delivery);
        }

        std::shared_ptr<DeliveryQueue> queue = whereabouts.queue.lock();
        if (!queue || (whereabouts.inQueue == 0 && thread != whereabouts.queuesThread)) {
            whereabouts.queue = queue =
                whereabouts.inQt == 0 ? DeliveryQueue::find(thread) : nullptr;
            whereabouts.queuesThread = queue ? thread : nullptr;
            whereabouts.inQueue = 0;
        }
        if (!queue) {
            sendThroughQt(parcel);
            break;
        }

        ++whereabouts.inQueue;
        lock.unlock();
        if (queue->push(parcel))
            return;
        queue.reset();
        lock.lock();
        whereabouts.queue.reset();
    }
    lock.unlock(); // before users' objects are destroyed
}

void Channel::deliver(Parcel parcel, bool isThreadEnding)
{
    Whereabouts &whereabouts = *parcel.channel->m_whereabouts;
    const QThread *current = QThread::currentThread();
    std::unique_lock lock(whereabouts.mutex);
    const bool isDue = whereabouts.thread() == current && !isThreadEnding;
    if (whereabouts.queuesThread == current && whereabouts.inQueue > 0)
        --whereabouts.inQueue;
    if (whereabouts.receiver && !isDue)
        sendThroughQt(parcel);
    lock.unlock();
    if (isDue)
        parcel.channel->call(*parcel.delivery);
}

// Under the lock. Qt's event finds the receiver wherever it goes, and joins that thread's queue.
void Channel::sendThroughQt(const Parcel &parcel)
{
    const auto arrive = [captured = Captured(parcel)] {
        Parcel arrived = captured.copy();
        const std::shared_ptr<Whereabouts> whereabouts = arrived.channel->m_whereabouts;
        DeliveryQueue::of(QThread::currentThread())->push(arrived);
        const std::lock_guard lock(whereabouts->mutex);
        --whereabouts->inQt;
    };
    Whereabouts &whereabouts = *parcel.channel->m_whereabouts;
    ++whereabouts.inQt;
    QMetaObject::invokeMethod(const_cast<QObject *>(whereabouts.receiver), arrive,
                              Qt::QueuedConnection);
}

void Channel::call(Delivery &delivery) const
{
    const std::shared_ptr<void> slot = m_slot.lock();
    if (m_receiver && m_connection && (slot || !m_hasSlot))
        delivery.deliver(slot.get());
}

void send(std::shared_ptr<Channel> channel, std::shared_ptr<Delivery> delivery)
{
    Channel::send({std::move(channel), std::move(delivery), realNow()});
}

} // namespace Steward::Detail
