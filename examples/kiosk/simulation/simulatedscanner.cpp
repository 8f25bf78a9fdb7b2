#include "simulatedscanner.h"

#include <QFile>

#include <cstdlib>

#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

SimulatedScanner::SimulatedScanner(QString portName, QObject *parent)
    : QObject(parent),
      m_portName(std::move(portName))
{
}

SimulatedScanner::~SimulatedScanner()
{
    closeTerminal();
}

void SimulatedScanner::setPlugged(bool plugged)
{
    if (plugged == isPlugged())
        return;

    if (!plugged) {
        closeTerminal();
    } else if (!openTerminal()) {
        qErrnoWarning("cannot open a pseudo-terminal for the scanner");
        closeTerminal();
        return;
    }
    Q_EMIT pluggedChanged();
}

void SimulatedScanner::scan(const QString &barcode)
{
    if (!isPlugged())
        return;

    // A barcode that did not fit is finished first, or it would run into the next.
    if (m_unsent.isEmpty())
        m_unsent = barcode.toLatin1() + "\r\n";
    const ssize_t written = ::write(m_terminal, m_unsent.constData(), m_unsent.size());
    if (written > 0)
        m_unsent.remove(0, written);
}

bool SimulatedScanner::openTerminal()
{
    m_terminal = ::posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    termios settings{};
    if (m_terminal == -1 || ::grantpt(m_terminal) != 0 || ::unlockpt(m_terminal) != 0
        || ::tcgetattr(m_terminal, &settings) != 0) {
        return false;
    }
    ::cfmakeraw(&settings);
    return ::tcsetattr(m_terminal, TCSANOW, &settings) == 0
           && QFile::link(QFile::decodeName(::ptsname(m_terminal)), m_portName);
}

void SimulatedScanner::closeTerminal()
{
    if (!isPlugged())
        return;
    // The link goes first: the system may give the terminal's number to another program.
    QFile::remove(m_portName);
    ::close(std::exchange(m_terminal, -1));
    m_unsent.clear();
}
