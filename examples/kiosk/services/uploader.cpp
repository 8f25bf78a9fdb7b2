#include "uploader.h"

#include "bus.h"
#include "database.h"

#include <QHostAddress>
#include <QJsonDocument>
#include <QJsonObject>
#include <QPointer>
#include <QTcpSocket>

using namespace std::chrono_literals;

namespace {

constexpr int ConnectTimeoutMs = 2000;

// Sends a batch of sales, a line of JSON each, and waits until the server has echoed their ids.
// The database is its only queue, so neither a restart nor a shutdown has anything to save.
class Uploader : public QObject
{
public:
    Uploader(const Steward::Context &context, Bus *bus)
        : QObject(context.scope()),
          m_context(context),
          m_bus(bus)
    {
    }

    Steward::Error open(const QString &databaseFile, quint16 serverPort)
    {
        if (Steward::Error error = m_database.open(databaseFile))
            return error;
        m_socket.connectToHost(QHostAddress::LocalHost, serverPort);
        if (!m_socket.waitForConnected(ConnectTimeoutMs))
            return socketError("cannot reach the back office");

        connect(&m_socket, &QTcpSocket::errorOccurred, this,
                [this] { m_context.fail(socketError("lost the back office")); });
        connect(&m_socket, &QTcpSocket::readyRead, this, m_context.guard([this] { read(); }));
        connect(m_bus, &Bus::accepted, this, m_context.guard([this] { send(); }));
        send();
        return {};
    }

    Steward::CheckResult status() const
    {
        if (isWaiting() && m_answerDue.hasExpired())
            return {Steward::Health::Unhealthy, "the back office does not answer"};
        return {};
    }

private:
    bool isWaiting() const { return m_lastConfirmed < m_lastSent; }

    Steward::Error socketError(const QString &what) const
    {
        return Steward::Error(what, Steward::Error(m_socket.errorString()));
    }

    void send()
    {
        if (isWaiting() || m_socket.state() != QAbstractSocket::ConnectedState)
            return;
        QSqlQuery unsent = m_database.execute("SELECT id, barcode, cents FROM sales WHERE "
                                              "uploaded = 0 AND id > ? ORDER BY id LIMIT 500",
                                              {m_lastSent});
        while (unsent.next()) {
            m_lastSent = unsent.value(0).toLongLong();
            const QJsonObject sale{{"id", m_lastSent},
                                   {"barcode", unsent.value(1).toString()},
                                   {"cents", unsent.value(2).toInt()}};
            m_socket.write(QJsonDocument(sale).toJson(QJsonDocument::Compact) + '\n');
        }
        m_answerDue.setRemainingTime(5s);
    }

    void read()
    {
        while (m_socket.canReadLine())
            m_lastConfirmed = m_socket.readLine().trimmed().toLongLong();
        if (m_lastConfirmed == m_lastSent) {
            Q_EMIT m_bus->uploaded(m_lastConfirmed);
            send();
        }
    }

    Steward::Context m_context;
    Bus *m_bus;
    Database m_database;
    qint64 m_lastSent = 0;
    qint64 m_lastConfirmed = 0;
    QDeadlineTimer m_answerDue;
    QTcpSocket m_socket;
};

} // namespace

Steward::Service uploaderService(Bus *bus, const QString &databaseFile, quint16 serverPort)
{
    const auto uploader = std::make_shared<QPointer<Uploader>>();
    const auto start = [=](const Steward::Context &context) {
        if (Steward::Error error = context.waitFor("journal"))
            return error;
        *uploader = new Uploader(context, bus);
        return (*uploader)->open(databaseFile, serverPort);
    };
    return {
        .name = "uploader",
        .start = start,
        .status = [=] { return (*uploader)->status(); },
        .restartPolicy = {.maxRestarts = Steward::RestartPolicy::Unlimited,
                          .maxBackoff = 4s,
                          .jitter = 0.2, // A fleet of kiosks must not all come back at once.
                          .healthFailureThreshold = 3},
        .importance = Steward::Importance::Optional, // The kiosk sells offline too.
        .probeInterval = 2s,
    };
}
