#include "uploader.h"

#include <QHostAddress>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTcpSocket>

using namespace std::chrono_literals;

namespace {

constexpr int ConnectTimeoutMs = 2000;

// Sends a batch of sales, a line of JSON each, and waits until the server has echoed their ids.
// The database is its only queue, so neither a restart nor a shutdown has anything to save.
class Uploader : public Steward::Worker
{
public:
    Uploader(const JournalHandle &journal, Bus *bus, const QString &file, quint16 serverPort)
        : m_journal(journal),
          m_bus(bus),
          m_file(file),
          m_serverPort(serverPort)
    {
    }

    Steward::Error start(Steward::Context context) override
    {
        if (Steward::Error error = m_database.open(m_file))
            return error;
        m_socket.connectToHost(QHostAddress::LocalHost, m_serverPort);
        if (!m_socket.waitForConnected(ConnectTimeoutMs))
            return socketError("cannot reach the back office");

        connect(&m_socket, &QTcpSocket::errorOccurred, this,
                [this, context] { context.fail(socketError("lost the back office")); });
        connect(&m_socket, &QTcpSocket::readyRead, this, context.guard([this] { read(); }));
        connect(m_bus, &Bus::accepted, this, context.guard([this] { send(); }));
        send();
        return {};
    }

    Steward::CheckResult status() override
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
            // If this post is lost, the next one covers it, or the sales are sent again.
            m_journal.post(&Journal::markUploadedThrough, m_lastConfirmed);
            send();
        }
    }

    JournalHandle m_journal;
    Bus *m_bus;
    QString m_file;
    quint16 m_serverPort;
    Database m_database;
    qint64 m_lastSent = 0;
    qint64 m_lastConfirmed = 0;
    QDeadlineTimer m_answerDue;
    QTcpSocket m_socket{this};
};

} // namespace

Steward::Service uploaderService(const JournalHandle &journal, Bus *bus, const QString &file,
                                 quint16 serverPort)
{
    auto service = Steward::workerService(
        "uploader", [=] { return std::make_unique<Uploader>(journal, bus, file, serverPort); });
    // It reads the journal's table, and what it remembers of that holds for one run of the journal.
    service.dependsOn = {"journal"};
    service.restartPolicy = {.maxRestarts = Steward::RestartPolicy::Unlimited,
                             .maxBackoff = 4s,
                             .jitter = 0.2, // A fleet of kiosks must not all come back at once.
                             .healthFailureThreshold = 3};
    service.importance = Steward::Importance::Optional; // The kiosk sells offline too.
    service.probeInterval = 2s;
    return service;
}
