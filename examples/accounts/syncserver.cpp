#include "syncserver.h"

#include <QJsonDocument>
#include <QJsonValue>
#include <QTcpSocket>

SyncServer::SyncServer(QObject *parent) : QTcpServer(parent)
{
    connect(this, &QTcpServer::newConnection, this, [this] {
        while (QTcpSocket *client = nextPendingConnection())
            serve(client);
    });
}

void SyncServer::serve(QTcpSocket *client)
{
    connect(client, &QTcpSocket::disconnected, client, &QObject::deleteLater);
    connect(client, &QTcpSocket::readyRead, this, [client, isLoggedIn = false]() mutable {
        while (client->canReadLine()) {
            const QByteArray line = client->readLine();
            if (isLoggedIn) {
                client->write("synced\n");
            } else {
                const QJsonDocument login = QJsonDocument::fromJson(line);
                isLoggedIn = login[u"password"].toString() == Password;
                client->write(isLoggedIn ? "welcome\n" : "denied\n");
            }
        }
    });
}
