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

// Leads results, or one connection's signals, to a receiver that may move to another thread or be
// destroyed at any moment. Safe on any thread.
class Channel
{
public:
    Channel(std::weak_ptr<Private::Sender> sender, const QObject *receiver);
    ~Channel();
    Q_DISABLE_COPY_MOVE(Channel)

    // Before it is used: makes it a channel for signals, which lasts as long as the result does.
    QMetaObject::Connection connect(std::shared_ptr<void> slot);
    bool leadsTo(const QObject *receiver) const { return m_receiver == receiver; }
    std::shared_ptr<Private::Sender> sender() const { return m_sender.lock(); }

    static void send(std::shared_ptr<Channel> self, std::shared_ptr<Delivery> delivery);
    // On the thread to which it was sent.
    static void deliver(std::shared_ptr<Channel> self, std::shared_ptr<Delivery> delivery);

private:
    // The receiver's destructor has to pass this lock, so its thread can be read under it.
    struct Whereabouts
    {
        QThread *thread();

        std::mutex mutex; // guards everything below
        const QObject *receiver = nullptr; // null once its end can no longer be heard
        QThread *lastThread = nullptr;
        std::weak_ptr<Private::DeliveryQueue> queue; // of that thread
    };

    void call(Delivery &delivery) const;

    const std::weak_ptr<Private::Sender> m_sender;
    const QPointer<const QObject> m_receiver;
    const std::shared_ptr<Whereabouts> m_whereabouts = std::make_shared<Whereabouts>();
    QMetaObject::Connection m_toDestroyed;

    // For signals. Qt ends this connection with the receiver, and destroys the slot with it.
    std::unique_ptr<QObject> m_anchor;
    QMetaObject::Connection m_connection;
    std::weak_ptr<void> m_slot;
};

} // namespace Steward::Detail
