#pragma once

#include "machine/time.h"

#include <Steward/detail/work.h>

#include <QPointer>

#include <mutex>

namespace Steward::Private {

class DeliveryQueue;

// Where a channel's results and signals come from. Its functions are called with no lock held.
class Sender
{
public:
    virtual void receiverIsBehind() = 0;
    // Emits the signals of its group that are older and due on this thread. False if `sliceEnd`
    // came first.
    virtual bool emitNewsBefore(Instant sentAt, Instant sliceEnd) = 0;

protected:
    ~Sender() = default;
};

} // namespace Steward::Private

namespace Steward::Detail {

struct Parcel
{
    std::shared_ptr<Channel> channel;
    std::shared_ptr<Delivery> delivery;
    Private::Instant sentAt;
};

// Leads results, or one connection's signals, to a receiver that may move to another thread or be
// destroyed at any moment. Safe on any thread.
class Channel
{
public:
    // Whether what is sent on the receiver's own thread is delivered at once, as Qt's signals are.
    enum class Mode { Queued, Auto };

    // The slot, if any, lasts as long as the connection.
    Channel(std::weak_ptr<Private::Sender> sender, const QObject *receiver,
            std::shared_ptr<void> slot = nullptr, Mode mode = Mode::Queued);
    ~Channel();
    Q_DISABLE_COPY_MOVE(Channel)

    // It ends with the receiver. To disconnect it closes the channel.
    const QMetaObject::Connection &connection() const { return m_connection; }
    bool isOpen() const { return !m_hasSlot || !m_slot.expired(); }
    bool leadsTo(const QObject *receiver) const { return m_receiver == receiver; }
    std::shared_ptr<Private::Sender> sender() const { return m_sender.lock(); }
    // Null unless the channel is open, and its receiver lives on the calling thread.
    const QObject *receiverHere() const;

    static void send(Parcel parcel);
    // On the thread of the queue to which it was sent. If that thread is ending, the parcel stays
    // with the receiver instead, as Qt's events do.
    static void deliver(Parcel parcel, bool isThreadEnding = false);

private:
    // The receiver's destructor has to pass this lock, so its thread can be read under it.
    struct Whereabouts
    {
        QThread *thread() const { return receiver ? receiver->thread() : nullptr; }

        std::mutex mutex; // guards everything below
        const QObject *receiver = nullptr; // until the connection ends
        std::weak_ptr<Private::DeliveryQueue> queue;
        const QThread *queuesThread = nullptr;
        // To keep the order after a move, all takes the same way until nothing is left on it.
        qsizetype inQueue = 0;
        qsizetype inQt = 0;
    };

    static void sendThroughQt(const Parcel &parcel);
    void call(Delivery &delivery) const;

    const std::weak_ptr<Private::Sender> m_sender;
    const QPointer<const QObject> m_receiver;
    const std::weak_ptr<void> m_slot;
    const bool m_hasSlot;
    const Mode m_mode;
    const std::shared_ptr<Whereabouts> m_whereabouts = std::make_shared<Whereabouts>();
    QObject m_anchor; // the sender of the connection, which is never emitted
    QMetaObject::Connection m_connection;
};

} // namespace Steward::Detail
