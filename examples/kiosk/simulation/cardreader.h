#pragma once

#include <Steward/Error>

#include <QFuture>
#include <QObject>
#include <QPromise>

#include <mutex>
#include <optional>

// Stands in for a vendor's card reader and the bank behind it. It is safe on any thread, and takes
// one payment at a time.
class CardReader : public QObject
{
    Q_OBJECT

public:
    // Finishes once a card has been presented and the amount is reserved on it, or with an error
    // if the reader is unplugged first.
    QFuture<Steward::Error> reserve(qint64 cents);
    // These two go to the bank, so they need no reader.
    void charge();
    void release(); // Also ends the wait for a card.

    void presentCard();
    bool isPlugged() const;
    void setPlugged(bool plugged);

    bool wantsCard() const;
    qint64 reserved() const;
    QList<qint64> charges() const;

Q_SIGNALS:
    void cardWanted();
    void pluggedChanged();

private:
    void answer(const Steward::Error &error);

    mutable std::mutex m_mutex;
    bool m_isPlugged = true;
    std::optional<QPromise<Steward::Error>> m_request;
    qint64 m_requested = 0;
    qint64 m_reserved = 0;
    QList<qint64> m_charges;
};
