#include "scanner.h"

#include "bus.h"

#include <QSerialPort>

using namespace std::chrono_literals;

namespace {

constexpr qsizetype LongestBarcode = 80;

class Scanner : public QObject
{
public:
    Scanner(const Steward::Context &context, Bus *bus)
        : QObject(context.scope()),
          m_context(context),
          m_bus(bus)
    {
    }

    // Closing a port can report an error, which must not reach a half-destroyed object.
    ~Scanner() override { m_port.disconnect(this); }

    Steward::Error open(const QString &portName)
    {
        m_port.setPortName(portName);
        if (!m_port.open(QIODevice::ReadOnly))
            return Steward::Error("cannot open " + portName, Steward::Error(m_port.errorString()));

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
                    Q_EMIT m_bus->scanned(QString::fromLatin1(m_line));
                m_line.clear();
                m_isNoise = false;
            } else if (byte >= ' ' && byte <= '~' && m_line.size() < LongestBarcode) {
                m_line.append(byte);
            } else if (!std::exchange(m_isNoise, true)) {
                qWarning("scanner: ignoring a line that is not a barcode");
            }
        }
    }

    void fail()
    {
        m_context.fail(Steward::Error("lost the scanner", Steward::Error(m_port.errorString())));
        // A dead port repeats its error in a busy loop for as long as it is open.
        m_port.disconnect(this);
        m_port.close();
    }

    Steward::Context m_context;
    Bus *m_bus;
    QByteArray m_line;
    bool m_isNoise = false;
    QSerialPort m_port;
};

} // namespace

Steward::Service scannerService(Bus *bus, const QString &portName)
{
    const auto start = [=](const Steward::Context &context) {
        if (Steward::Error error = context.waitFor("journal"))
            return error;
        return (new Scanner(context, bus))->open(portName);
    };
    return {
        .name = "scanner",
        .start = start,
        .restartPolicy = {.maxRestarts = Steward::RestartPolicy::Unlimited,
                          .initialBackoff = 500ms,
                          .maxBackoff = 4s,
                          .resetInterval = 5s},
    };
}
