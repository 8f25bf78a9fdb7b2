#pragma once

#include "control/replies/reply.h"

#include <QDeadlineTimer>
#include <QLocalSocket>

namespace Steward::Control {

// One client: its one request, and the reply. It never waits for the client, and holds a bounded
// amount for it.
class Session
{
public:
    explicit Session(std::unique_ptr<QLocalSocket> socket);
    ~Session();
    Q_DISABLE_COPY_MOVE(Session)

    // A whole line has come, or more than a request may be, and no reply has begun.
    bool hasRequest() const;
    // It has asked for nothing yet, or has gone.
    bool isIdle() const;
    bool isOver() const;

    QByteArray takeRequest();
    void begin(std::unique_ptr<Reply> reply);
    // Sends what the reply has to say now, if the client has read what came before.
    void advance();

private:
    bool isConnected() const { return m_socket->state() == QLocalSocket::ConnectedState; }

    const std::unique_ptr<QLocalSocket> m_socket;
    std::unique_ptr<Reply> m_reply; // null before it begins, and after its last message
    bool m_hasBegun = false;
    qint64 m_unsent = 0; // at the last round
    QDeadlineTimer m_patience; // for the client to ask, or to read on
};

} // namespace Steward::Control
