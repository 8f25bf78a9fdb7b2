#pragma once

#include <Steward/Task>
#include <Steward/Worker>

#include <QTcpSocket>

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
    Steward::Task<Steward::Error> logIn();

    QString m_name;
    QString m_password;
    quint16 m_serverPort;
    QTcpSocket m_socket{this};
};
