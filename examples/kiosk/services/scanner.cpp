#include "scanner.h"

#include <QSerialPort>

using namespace std::chrono_literals;

namespace {

constexpr qsizetype LongestBarcode = 80;

class Scanner : public Steward::Worker
{
public:
    Scanner(const JournalHandle &journal, const QString &port)
        : m_journal(journal),
          m_portName(port)
    {
    }

    Steward::Error start(Steward::Context) override
    {
        m_port.setPortName(m_portName);
        if (!m_port.open(QIODevice::ReadOnly))
            return Steward::Error("cannot open " + m_portName,
                                  Steward::Error(m_port.errorString()));

        connect(&m_port, &QSerialPort::readyRead, this, &Scanner::read);
        connect(&m_port, &QSerialPort::errorOccurred, this, &Scanner::fail);
        return {};
    }

private:
    void read()
    {
        const QByteArray bytes = m_port.readAll();
        for (const char byte : bytes) {
            if (byte == '\r' || byte == '\n') {
                if (!m_isNoise && !m_line.isEmpty())
                    submit(m_line);
                m_line.clear();
                m_isNoise = false;
            } else if (byte >= ' ' && byte <= '~' && m_line.size() < LongestBarcode) {
                m_line.append(QLatin1Char(byte));
            } else if (!std::exchange(m_isNoise, true)) {
                qWarning("scanner: ignoring a line that is not a barcode");
            }
        }
    }

    // The post waits out a slow disk or a restart of the journal.
    void submit(const QString &barcode)
    {
        if (const Steward::Error error = m_journal.post(&Journal::record, barcode)) {
            qWarning("scanner: the journal did not take %s: %s", qPrintable(barcode),
                     qPrintable(error.message()));
        }
    }

    void fail()
    {
        context().fail(Steward::Error("lost the scanner", Steward::Error(m_port.errorString())));
        // A dead port repeats its error in a busy loop for as long as it is open.
        m_port.disconnect(this);
        m_port.close();
    }

    JournalHandle m_journal;
    QString m_portName;
    QString m_line;
    bool m_isNoise = false;
    QSerialPort m_port{this};
};

} // namespace

// It has no dependsOn, which would close the port while the journal restarts, and lose the scans
// made meanwhile. Its posts wait for the journal instead.
Steward::Service scannerService(const JournalHandle &journal, const QString &portName)
{
    auto service = Steward::workerService(
        "scanner", [=] { return std::make_unique<Scanner>(journal, portName); });
    service.restartPolicy = {.maxRestarts = Steward::RestartPolicy::Unlimited,
                             .initialBackoff = 500ms,
                             .maxBackoff = 4s,
                             .resetInterval = 5s};
    return service;
}
