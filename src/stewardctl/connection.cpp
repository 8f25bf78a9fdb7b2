#include "stewardctl/connection.h"

#include "control/wire/protocol.h"
#include "stewardctl/failure.h"

#include <limits>

using namespace Qt::StringLiterals;

namespace Steward::Ctl {

namespace {

int millisecondsUntil(QDeadlineTimer deadline)
{
    return int(std::min<qint64>(deadline.remainingTime(), std::numeric_limits<int>::max()));
}

} // namespace

Connection::Connection(const Arguments &arguments)
    : m_arguments(arguments),
      m_deadline(arguments.timeout)
{
    const QByteArray request = Control::lineOf({{u"version"_s, Control::ProtocolVersion},
                                                {u"command"_s, arguments.command},
                                                {u"name"_s, arguments.operand}});
    if (request.size() > Control::LongestRequest) {
        throw Failure{
            ExitCode::Usage,
            u"the name is too long: a request has %1 bytes at most"_s.arg(Control::LongestRequest)};
    }
    m_socket.connectToServer(Control::socketNameOf(arguments.socket));
    if (!m_socket.waitForConnected(millisecondsUntil(m_deadline)))
        throw Failure{ExitCode::Unreachable, whyUnreachable()};
    m_socket.write(request);
}

QString Connection::whyUnreachable() const
{
    switch (m_socket.error()) {
    case QLocalSocket::ServerNotFoundError:
        return u"there is no socket at '%1'; is the application running?"_s.arg(m_arguments.socket);
    case QLocalSocket::ConnectionRefusedError:
        return u"nothing listens at '%1'; is the application running?"_s.arg(m_arguments.socket);
    case QLocalSocket::SocketAccessError:
        return u"no permission for '%1'; run this as the application's user, or as root"_s.arg(
            m_arguments.socket);
    default:
        return u"cannot connect to '%1': %2"_s.arg(m_arguments.socket, m_socket.errorString());
    }
}

bool Connection::awaitLine(QDeadlineTimer deadline)
{
    while (!m_socket.canReadLine() && m_socket.state() == QLocalSocket::ConnectedState) {
        if (!m_socket.waitForReadyRead(millisecondsUntil(deadline)) && deadline.hasExpired())
            break;
    }
    return m_socket.canReadLine();
}

bool Connection::hasNewsWithin(Duration time)
{
    return awaitLine(std::min(m_deadline, QDeadlineTimer(time)))
           || m_socket.state() != QLocalSocket::ConnectedState;
}

std::optional<QJsonObject> Connection::next(QStringView type)
{
    while (awaitLine(m_deadline)) {
        const QJsonObject message = QJsonDocument::fromJson(m_socket.readLine()).object();
        const QString itsType = message[u"type"].toString();
        if (itsType == type)
            return message;
        if (itsType.isEmpty()) {
            throw Failure{ExitCode::Unreachable,
                          u"'%1' is not a Steward control socket"_s.arg(m_arguments.socket)};
        }
        if (itsType != u"end")
            continue; // from a later version
        if (!message.contains(u"error"))
            return std::nullopt;
        const QString request = (m_arguments.command + u' ' + m_arguments.operand).trimmed();
        throw Failure{ExitCode::No, request + u": "_s + message[u"error"].toString()};
    }
    if (m_socket.state() != QLocalSocket::ConnectedState)
        throw Failure{ExitCode::Unreachable, u"the application has closed the connection"_s};
    const qint64 seconds = m_arguments.timeout.count() / 1'000;
    if (m_timeoutReason.isEmpty()) {
        throw Failure{ExitCode::Unreachable,
                      u"no result within %1 s; --timeout allows longer"_s.arg(seconds)};
    }
    throw Failure{ExitCode::No, u"gave up waiting after %1 s; "_s.arg(seconds) + m_timeoutReason};
}

} // namespace Steward::Ctl
