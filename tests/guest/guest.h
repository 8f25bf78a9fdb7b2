#pragma once

#include <QProcess>

// A Debian system under qemu, with no network, and a shell on its second serial port.
class Guest
{
public:
    explicit Guest(QString directory) : m_directory(std::move(directory)) { }
    ~Guest() { cutPower(); }
    Q_DISABLE_COPY_MOVE(Guest)

    bool switchOn();
    bool waitForBoot();
    void cutPower();

    // Gives what the command has printed, without the white space around it.
    QString run(const QString &command);
    void send(const QString &command);

private:
    std::optional<QString> readUpTo(const QByteArray &mark);

    const QString m_directory;
    QProcess m_qemu;
    QByteArray m_unread;
};
