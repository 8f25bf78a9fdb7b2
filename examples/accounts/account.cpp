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
    m_nextSync.setSingleShot(true);
    m_nextSync.callOnTimeout(this, [this] { m_socket.write("sync\n"); });
}

Error Account::start(Steward::Context context)
{
    connect(&m_socket, &QTcpSocket::connected, this, [this] {
        const QJsonObject login{{"name", m_name}, {"password", m_password}};
        m_socket.write(QJsonDocument(login).toJson(QJsonDocument::Compact) + '\n');
    });
    connect(&m_socket, &QTcpSocket::readyRead, this, &Account::read);
    connect(&m_socket, &QTcpSocket::errorOccurred, this, [this, context] {
        const Error cause(m_socket.errorString());
        if (m_login.future().isFinished())
            context.fail(Error("lost the server", cause));
        else
            finishLogin(Error("cannot log in", cause));
    });

    // The account is Starting until the server has answered.
    m_login.start();
    context.startedWhen(m_login.future());
    m_socket.connectToHost(QHostAddress::LocalHost, m_serverPort);
    return {};
}

void Account::read()
{
    while (m_socket.canReadLine()) {
        const QByteArray answer = m_socket.readLine().trimmed();
        if (answer == "welcome") {
            finishLogin({});
            m_nextSync.start(0ms);
        } else if (answer == "synced") {
            Q_EMIT synced(m_name);
            m_nextSync.start(500ms);
        } else if (answer == "denied") {
            // Trying the same password again could only lock the account.
            m_socket.disconnect(this);
            finishLogin(Error(Error::Kind::Permanent, "wrong password"));
            return;
        }
    }
}

void Account::finishLogin(const Error &error)
{
    m_login.addResult(error);
    m_login.finish();
}
