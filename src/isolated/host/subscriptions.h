#pragma once

#include "isolated/host/downlink.h"

#include <Steward/detail/isolated.h>

namespace Steward::Isolation {

// The signals and getters that the host has asked one child for, and those who hear them.
class Subscriptions : public QObject
{
    Q_OBJECT

public:
    // Many listeners share one subscription.
    struct Source
    {
        Message::Kind kind;
        quint32 function;
        int signal;
        QByteArray arguments{};

        bool operator==(const Source &) const = default;
    };
    using Listener = std::function<void(const QByteArray &payload)>;

    explicit Subscriptions(Downlink &downlink) : m_downlink(downlink) { }

    // On any thread. The listener is called on the service's thread.
    QMetaObject::Connection listen(const Source &source, Listener listener);

    // On the service's thread. Throws if the message is none of theirs, or what a listener throws.
    void receive(const Message &message);
    std::optional<QByteArray> readingOf(const Source &getter);

Q_SIGNALS:
    void arrived(quint32 number, const QByteArray &payload);

private:
    quint32 numberOf(const Source &source);

    Downlink &m_downlink;
    QHash<quint32, QByteArray> m_readings;
    std::exception_ptr m_thrown; // as it must not pass through Qt

    std::mutex m_mutex;
    QList<Source> m_sources; // m_mutex
};

} // namespace Steward::Isolation
