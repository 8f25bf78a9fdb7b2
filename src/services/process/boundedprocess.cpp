#include "services/process/boundedprocess.h"

#include <QLoggingCategory>
#include <QScopeGuard>

using namespace Qt::StringLiterals;

namespace Steward {

namespace {

Q_LOGGING_CATEGORY(lcProcess, "steward.process", QtInfoMsg)

constexpr qsizetype TailLength = 1'024;
// For a probe that waits for a reply, or a slot that reads when the program has finished.
constexpr qint64 MostWithoutReader = qint64(256) << 10;
// For a reader that waits for the end of a long message.
constexpr qint64 MostWithReader = qint64(16) << 20;

[[nodiscard]] auto switchTo(QProcess &process, QProcess::ProcessChannel channel)
{
    const QProcess::ProcessChannel before = process.readChannel();
    process.setReadChannel(channel);
    return qScopeGuard([&process, before] { process.setReadChannel(before); });
}

// With these, the program could speak to systemd in its host's name.
void hideSystemd(QProcess &process)
{
    QProcessEnvironment environment = process.processEnvironment();
    if (environment.inheritsFromParent())
        environment = QProcessEnvironment::systemEnvironment();
    for (const QString &name : {u"NOTIFY_SOCKET"_s, u"WATCHDOG_PID"_s, u"WATCHDOG_USEC"_s})
        environment.remove(name);
    process.setProcessEnvironment(environment);
}

} // namespace

Error BoundedProcess::configureAndLaunch(const std::function<void(QProcess &)> &configure)
{
    hideSystemd(*this);
    watchOutputAround([&] {
        if (configure)
            configure(*this);
    });
    if (state() != NotRunning || hasStarted())
        return {Error::Kind::InvalidConfiguration, u"configure must not start the process"_s};
    hideSystemd(*this);
    return launch();
}

void BoundedProcess::watchOutputAround(const std::function<void()> &connectReaders)
{
    connect(this, &QIODevice::readyRead, this, [this] { arrived(readChannel()); });
    connect(this, &QIODevice::channelReadyRead, this, [this](int channel) {
        if (channel != readChannel())
            arrived(ProcessChannel(channel));
    });
    connectReaders();
    const auto noteWhatIsLeft = [this] {
        const auto switched = switchTo(*this, errorChannel());
        m_unreadErrorBytes = bytesAvailable();
    };
    connect(this, &QProcess::readyReadStandardOutput, this, noteWhatIsLeft);
    connect(this, &QProcess::readyReadStandardError, this, noteWhatIsLeft);
    connect(this, &QProcess::finished, this, [this] {
        for (const ProcessChannel channel : {StandardOutput, StandardError}) {
            const auto switched = switchTo(*this, channel);
            if (m_wasCut[channel] && bytesAvailable() < MostWithoutReader)
                warnOfLoss(); // someone has read what was left of it
        }
    });
}

QString BoundedProcess::errorTail() const
{
    return QString::fromLocal8Bit(m_errorTail).trimmed();
}

void BoundedProcess::arrived(ProcessChannel channel)
{
    const bool isRead = hasReader(channel);
    const auto switched = switchTo(*this, channel);
    const qint64 unread = bytesAvailable();
    if (channel == errorChannel()) {
        // What was left may have been read since, outside the slots.
        const QByteArray bytes = peek(unread);
        const bool isStillLeft =
            unread > m_unreadErrorBytes
            && m_errorTail.endsWith(bytes.left(m_unreadErrorBytes).right(TailLength));
        m_errorTail += bytes.mid(isStillLeft ? m_unreadErrorBytes : 0).right(TailLength);
        m_errorTail = m_errorTail.right(TailLength);
    }

    const qint64 most = isRead ? MostWithReader : MostWithoutReader;
    if (unread <= most)
        return;
    skip(unread - most);
    m_wasCut[channel] = true;
    if (isRead)
        warnOfLoss();
}

void BoundedProcess::warnOfLoss()
{
    if (!std::exchange(m_warned, true)) {
        qCWarning(lcProcess) << "The reader of" << program()
                             << "leaves too much; output is lost. Read it in a slot for readyRead";
    }
}

// Each of these signals has one slot of this class's own, and channelReadyRead one of its base's.
bool BoundedProcess::hasReader(ProcessChannel channel) const
{
    return (channel == readChannel() && receivers(SIGNAL(readyRead())) > 1)
           || receivers(SIGNAL(channelReadyRead(int))) > 2
           || receivers(channel == StandardOutput ? SIGNAL(readyReadStandardOutput())
                                                  : SIGNAL(readyReadStandardError()))
                  > 1;
}

QProcess::ProcessChannel BoundedProcess::errorChannel() const
{
    return processChannelMode() == MergedChannels ? StandardOutput : StandardError;
}

} // namespace Steward
