#include "systemd/journal.h"

#include "platform/journalstream.h"
#include "platform/thisprocess.h"

#include <QString>

#include <systemd/sd-daemon.h>

#include <cstdio>

namespace Steward::Private {

namespace {

QByteArray priorityOf(QtMsgType type)
{
    switch (type) {
    case QtDebugMsg:
        return SD_DEBUG;
    case QtInfoMsg:
        return SD_INFO;
    case QtWarningMsg:
        return SD_WARNING;
    case QtCriticalMsg:
        return SD_ERR;
    case QtFatalMsg:
        break;
    }
    return SD_CRIT;
}

// Through the stream, as the journal cannot tell the unit of a datagram whose sender has exited.
void writeToJournal(QtMsgType type, const QMessageLogContext &context, const QString &message)
{
    const QString text = qFormatLogMessage(type, context, message);
    if (text.isNull()) // The pattern leaves such messages out.
        return;
    const QByteArray priority = priorityOf(type);
    const QByteArray lines =
        priority + text.toLocal8Bit().replace('\0', '\n').replace('\n', '\n' + priority) + '\n';
    std::fwrite(lines.constData(), 1, std::size_t(lines.size()), stderr);
    std::fflush(stderr);
}

} // namespace

void logWithPriorities()
{
    if (!Platform::isErrorOutputJournal())
        return;
    // Qt tells its own handler only in exchange for another.
    const QtMessageHandler before = qInstallMessageHandler(nullptr);
    if (const QtMessageHandler qts = qInstallMessageHandler(before); before != qts)
        return;
    static constexpr char Landmark = 0;
    Platform::keepLoaded(&Landmark);
    qInstallMessageHandler(writeToJournal);
}

} // namespace Steward::Private
