#include "control/session.h"

#include "control/wire/protocol.h"

namespace Steward::Control {

namespace {

constexpr Duration PatienceWithClient{30'000};

} // namespace

Session::Session(std::unique_ptr<QLocalSocket> socket)
    : m_socket(std::move(socket)),
      m_patience(PatienceWithClient)
{
    m_socket->setReadBufferSize(LongestRequest);
}

Session::~Session()
{
    m_socket->abort();
}

bool Session::hasRequest() const
{
    return !m_hasBegun && isConnected()
           && (m_socket->canReadLine() || m_socket->bytesAvailable() >= LongestRequest);
}

bool Session::isIdle() const
{
    return isOver() || (!m_hasBegun && !hasRequest());
}

bool Session::isOver() const
{
    // With its buffer full, a socket would not notice that the client has gone.
    const bool talksOn = m_reply && m_socket->bytesAvailable() >= LongestRequest;
    const bool isAnswered = m_hasBegun && !m_reply && m_socket->bytesToWrite() == 0;
    return !isConnected() || talksOn || isAnswered || m_patience.hasExpired();
}

QByteArray Session::takeRequest()
{
    return m_socket->read(LongestRequest);
}

void Session::begin(std::unique_ptr<Reply> reply)
{
    m_reply = std::move(reply);
    m_hasBegun = true;
}

void Session::advance()
{
    if (!m_hasBegun || !isConnected())
        return;
    const qint64 unsent = m_socket->bytesToWrite();
    if (unsent == 0 || unsent < m_unsent)
        m_patience.setRemainingTime(PatienceWithClient);

    if (m_reply && unsent == 0) {
        const Messages messages = m_reply->next();
        for (const QJsonObject &message : messages)
            m_socket->write(lineOf(message));
        if (!messages.isEmpty() && isEnding(messages.back()))
            m_reply.reset();
        m_socket->flush();
    }
    m_unsent = m_socket->bytesToWrite();
}

} // namespace Steward::Control
