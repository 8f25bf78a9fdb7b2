#pragma once

#include <QTcpServer>

// The shop's server, on loopback. It takes a sale as a line of JSON, and answers with its id.
class BackOffice : public QObject
{
    Q_OBJECT

public:
    // It begins offline.
    explicit BackOffice(QObject *parent = nullptr);

    // Chosen when it first goes online, and then kept.
    quint16 port() const { return m_port; }

    bool isOnline() const { return m_server.isListening(); }
    // Going offline closes the server and cuts every connection.
    void setOnline(bool online);

Q_SIGNALS:
    void onlineChanged();
    // Once for each sale, however often it is sent.
    void received(qint64 saleId);

private:
    void serve(QTcpSocket *client);

    quint16 m_port = 0;
    qint64 m_lastSaleId = 0;
    QTcpServer m_server;
};
