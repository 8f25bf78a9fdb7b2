#pragma once

#include <Steward/Worker>

#include <QPromise>
#include <QTcpSocket>
#include <QTimer>

// One account's connection. It shares its thread with other accounts, so it never blocks.
class Account : public Steward::Worker
{
    Q_OBJECT

public:
    Account(const QString &name, const QString &password, quint16 serverPort);

    Steward::Error start(Steward::Context context) override;

Q_SIGNALS:
    void synced(const QString &name);

private:
    void read();
    void finishLogin(const Steward::Error &error);

    QString m_name;
    QString m_password;
    quint16 m_serverPort;
    QPromise<Steward::Error> m_login;
    QTimer m_nextSync{this};
    QTcpSocket m_socket{this};
};
