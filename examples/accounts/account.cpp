#include "account.h"

#include <QHostAddress>
#include <QJsonDocument>
#include <QJsonObject>

using namespace std::chrono_literals;
using Steward::Error;

Account::Account(const QString &name, const QString &password, quint16 serverPort)
    : m_name(name),
      m_password(password),
      m_serverPort(serverPort)
{
}

Error Account::start(Steward::Context context)
{
    connect(&m_socket, &QTcpSocket::errorOccurred, this, [this, context] {
        context.fail(Error(context.isRunning() ? "lost the server" : "cannot log in",
                           Error(m_socket.errorString())));
    });
    context.startedWhen(logIn());
    return {};
}

Steward::Task<Error> Account::logIn()
{
    m_socket.connectToHost(QHostAddress::LocalHost, m_serverPort);
    const QJsonObject login{{"name", m_name}, {"password", m_password}};
    m_socket.write(QJsonDocument(login).toJson(QJsonDocument::Compact) + '\n');

    while (!m_socket.canReadLine())
        co_await QtFuture::connect(&m_socket, &QTcpSocket::readyRead);
    if (m_socket.readLine() != "welcome\n") // trying again could only lock the account
        co_return Error(Error::Kind::Permanent, "wrong password");

    connect(&m_socket, &QTcpSocket::readyRead, this, [this] {
        while (m_socket.canReadLine() && m_socket.readLine() == "synced\n")
            Q_EMIT synced(m_name);
    });
    context().every(500ms, [this] { m_socket.write("sync\n"); });
    co_return {};
}
