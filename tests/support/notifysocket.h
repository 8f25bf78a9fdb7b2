#pragma once

// Stands in for systemd: a notification socket in a temporary directory.

#include "sharedstate.h"

#include <QTemporaryDir>

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <thread>

namespace Testing {

class NotifySocket
{
public:
    NotifySocket()
    {
        sockaddr_un address{AF_UNIX, {}};
        qstrncpy(address.sun_path, path().constData(), sizeof address.sun_path);
        if (bind(m_socket, reinterpret_cast<const sockaddr *>(&address), sizeof address) != 0)
            qFatal("Cannot bind %s", address.sun_path);
        // On a thread, so that it hears while the test's is frozen.
        m_reader = std::thread([this] {
            std::array<char, 65'536> buffer{};
            for (ssize_t size = 0; (size = recv(m_socket, buffer.data(), buffer.size(), 0)) > 0;)
                messages.add(QString::fromUtf8(buffer.data(), size));
        });
    }

    ~NotifySocket()
    {
        shutdown(m_socket, SHUT_RD);
        m_reader.join();
        close(m_socket);
    }

    /// The value for NOTIFY_SOCKET.
    QByteArray path() const { return QFile::encodeName(m_directory.filePath("notify")); }
    int pings() const { return messages.count("WATCHDOG=1"); }
    QString status() const
    {
        const QStringList lines = messages.entries().filter("STATUS=");
        return lines.isEmpty() ? QString() : lines.last().mid(qsizetype(qstrlen("STATUS=")));
    }

    const Log messages; ///< One entry for each datagram.

private:
    QTemporaryDir m_directory;
    int m_socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    std::thread m_reader;
};

} // namespace Testing
