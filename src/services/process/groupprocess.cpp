#include "services/process/groupprocess.h"

#include "platform/descriptors.h"

#include <cerrno>

using namespace Qt::StringLiterals;

namespace Steward {

using Platform::ProcessGroup;

GroupProcess::GroupProcess()
{
    connect(this, &QIODevice::channelReadyRead, this,
            [this](int channel) { m_pipes.noteOutput(ProcessChannel(channel)); });
    connect(this, &QProcess::stateChanged, this, [this](ProcessState state) {
        if (state == NotRunning)
            leaderEnded();
    });
}

GroupProcess::~GroupProcess()
{
    disconnect(this, nullptr, this, nullptr);
    m_group.kill();
    if (state() != NotRunning) {
        kill();
        waitForFinished();
    }
}

Error GroupProcess::launch()
{
    const QString failure = u"cannot start '%1'"_s.arg(program());
    {
        const Platform::DescriptorReservation descriptors(ProcessGroup::DescriptorsForLaunch);
        if (descriptors.count() < ProcessGroup::DescriptorsForLaunch) {
            return Error(failure, {Error::Kind::Unavailable,
                                   u"the process has run out of file descriptors"_s,
                                   Error(qt_error_string(EMFILE))});
        }
        Error refusal;
        m_pipes.find(*this, [&] { refusal = m_group.launch(*this); });
        if (refusal)
            return Error(failure, refusal);
    }
    return waitForStarted(-1) ? Error() : Error(failure, Error(errorString()));
}

qint64 GroupProcess::unreadInput() const
{
    return state() == NotRunning ? m_unreadAtEnd : bytesToWrite() + m_pipes.unreadInput();
}

bool GroupProcess::pump()
{
    m_pipes.serve();
    return readLateOutput();
}

qint64 GroupProcess::bytesAvailable() const
{
    return QProcess::bytesAvailable() + m_lateOutput[readChannel()].size();
}

bool GroupProcess::canReadLine() const
{
    return QProcess::canReadLine() || m_lateOutput[readChannel()].contains('\n');
}

qint64 GroupProcess::readData(char *data, qint64 most)
{
    QByteArray &late = m_lateOutput[readChannel()];
    if (late.isEmpty())
        return QProcess::readData(data, most);
    const qsizetype count = std::min<qsizetype>(most, late.size());
    std::copy_n(late.cbegin(), count, data);
    late.remove(0, count);
    return count;
}

qint64 GroupProcess::writeData(const char *data, qint64 size)
{
    m_wasWrittenTo = m_wasWrittenTo || size > 0;
    return QProcess::writeData(data, size);
}

// QProcess closes its pipes next.
void GroupProcess::leaderEnded()
{
    m_unreadAtEnd = bytesToWrite() + m_pipes.unreadInput();
    m_pipes.keepOutput([this] { readLateOutput(); });
    m_group.forgetIfGone();
}

// Emits what QProcess would, in its order.
bool GroupProcess::readLateOutput()
{
    bool any = false;
    for (const ProcessChannel channel : {StandardOutput, StandardError}) {
        const QByteArray bytes = m_pipes.read(channel);
        if (bytes.isEmpty())
            continue;
        any = true;
        m_lateOutput[channel] += bytes;
        if (channel == readChannel())
            Q_EMIT readyRead();
        Q_EMIT channelReadyRead(channel);
        QMetaObject::invokeMethod(this, channel == StandardOutput ? "readyReadStandardOutput"
                                                                  : "readyReadStandardError");
    }
    return any;
}

} // namespace Steward
