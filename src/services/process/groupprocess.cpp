#include "services/process/groupprocess.h"

#include <QMetaMethod>
#include <QScopedValueRollback>

using namespace Qt::StringLiterals;

namespace Steward {

GroupProcess::GroupProcess() : m_pipes(*this, [this] { return readPipes(); })
{
    connect(this, &QProcess::stateChanged, this, [this](ProcessState state) {
        m_hasStarted = m_hasStarted || state == Running;
        if (state == NotRunning)
            leaderEnded();
    });
}

GroupProcess::~GroupProcess()
{
    disconnectOwnSlots();
    m_group.kill();
    if (state() != NotRunning) {
        kill();
        waitForFinished();
    }
}

Error GroupProcess::launch()
{
    Error refusal;
    m_pipes.find([&] { refusal = m_group.launch(*this); });
    // It may have both started and ended by now.
    if (!refusal && !m_hasStarted && !waitForStarted(-1))
        refusal = Error(errorString());
    return refusal ? Error(u"cannot start '%1'"_s.arg(program()), refusal) : Error();
}

qint64 GroupProcess::unreadInput() const
{
    return state() == NotRunning ? m_unreadAtEnd : bytesToWrite() + m_pipes.unreadInput();
}

bool GroupProcess::pump()
{
    m_pipes.serve();
    return readPipes();
}

qint64 GroupProcess::bytesAvailable() const
{
    return QProcess::bytesAvailable() + m_output[readChannel()].size();
}

bool GroupProcess::canReadLine() const
{
    return QProcess::canReadLine() || m_output[readChannel()].contains('\n');
}

bool GroupProcess::waitForReadyRead(int milliseconds)
{
    return m_pipes.waitForReadyRead(milliseconds);
}

bool GroupProcess::waitForBytesWritten(int milliseconds)
{
    return m_pipes.waitForBytesWritten(milliseconds);
}

qint64 GroupProcess::readData(char *data, qint64 most)
{
    QByteArray &output = m_output[readChannel()];
    if (output.isEmpty())
        return QProcess::readData(data, most);
    const qsizetype count = std::min<qsizetype>(most, output.size());
    std::copy_n(output.cbegin(), count, data);
    output.remove(0, count);
    return count;
}

qint64 GroupProcess::writeData(const char *data, qint64 size)
{
    m_wasWrittenTo = m_wasWrittenTo || size > 0;
    return QProcess::writeData(data, size);
}

void GroupProcess::disconnectOwnSlots()
{
    const QMetaObject &type = QProcess::staticMetaObject;
    for (int index = QObject::staticMetaObject.methodCount(); index < type.methodCount(); ++index) {
        if (const QMetaMethod method = type.method(index);
            method.methodType() == QMetaMethod::Signal)
            disconnect(this, method, this, QMetaMethod());
    }
}

// QProcess closes its pipes next.
void GroupProcess::leaderEnded()
{
    m_unreadAtEnd = bytesToWrite() + m_pipes.unreadInput();
    m_pipes.keepOutput();
    m_group.forgetIfGone();
}

// Emits what QProcess would, in its order.
bool GroupProcess::readPipes()
{
    bool any = false;
    for (const ProcessChannel channel : {StandardOutput, StandardError}) {
        const QByteArray bytes = m_pipes.read(channel);
        if (bytes.isEmpty())
            continue;
        any = true;
        m_output[channel] += bytes;
        if (channel == readChannel() && !m_isInReadyRead) {
            const QScopedValueRollback emitting(m_isInReadyRead, true);
            Q_EMIT readyRead();
        }
        Q_EMIT channelReadyRead(channel);
        QMetaObject::invokeMethod(this, channel == StandardOutput ? "readyReadStandardOutput"
                                                                  : "readyReadStandardError");
    }
    return any;
}

} // namespace Steward
