#include "backoffice.h"

#include <QJsonDocument>
#include <QJsonValue>
#include <QTcpSocket>

BackOffice::BackOffice(QObject *parent) : QObject(parent)
{
    connect(&m_server, &QTcpServer::newConnection, this, [this] {
        while (QTcpSocket *client = m_server.nextPendingConnection()) {
            connect(client, &QTcpSocket::readyRead, this, [this, client] { serve(client); });
            connect(client, &QTcpSocket::disconnected, client, &QObject::deleteLater);
        }
    });
}

void BackOffice::setOnline(bool online)
{
    if (online == isOnline())
        return;

    if (!online) {
        m_server.close();
        const auto clients = m_server.findChildren<QTcpSocket *>();
        for (QTcpSocket *client : clients)
            client->abort();
    } else if (m_server.listen(QHostAddress::LocalHost, m_port)) {
        m_port = m_server.serverPort();
    } else {
        qWarning("the back office cannot listen: %s", qPrintable(m_server.errorString()));
        return;
    }
    Q_EMIT onlineChanged();
}

void BackOffice::serve(QTcpSocket *client)
{
    while (client->canReadLine()) {
        const QJsonDocument sale = QJsonDocument::fromJson(client->readLine());
        const qint64 saleId = sale[u"id"].toInteger();
        client->write(QByteArray::number(saleId) + '\n');
        if (saleId > m_lastSaleId) {
            m_lastSaleId = saleId;
            Q_EMIT received(saleId);
        }
    }
}
