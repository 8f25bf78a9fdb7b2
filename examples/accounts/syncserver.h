#pragma once

#include <QTcpServer>

// The simulated server. A client's first line is a login in JSON, and each later one is a sync.
class SyncServer : public QTcpServer
{
public:
    // Every account has this one.
    static constexpr auto Password = "secret";

    explicit SyncServer(QObject *parent = nullptr);

private:
    void serve(QTcpSocket *client);
};
