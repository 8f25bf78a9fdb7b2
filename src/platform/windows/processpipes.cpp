#include "platform/processpipes.h"

#include "platform/windows/outputpipe.h"

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <QPointer>
#include <QVarLengthArray>

#include <winternl.h>

#include <algorithm>
#include <array>
#include <bit>

// QProcess hides its own ends of the output pipes, so they cannot be kept open. It also reads them
// without limit while its thread is busy. The child therefore gets other pipes in their place.

namespace Steward::Platform {

namespace {

// How often a wait for output looks at the input and at the process.
constexpr std::chrono::milliseconds WaitingInterval{5};

bool isPipeOfQts(HANDLE handle, DWORD standardStream)
{
    return handle != GetStdHandle(standardStream) && GetFileType(handle) == FILE_TYPE_PIPE;
}

// PeekNamedPipe would disturb the child, whose reads wait on this same end of the pipe.
qint64 unreadBytesIn(HANDLE pipe)
{
    // FILE_PIPE_LOCAL_INFORMATION, which only the driver kit's headers declare.
    constexpr int InformationClass = 24;
    constexpr std::size_t ReadDataAvailable = 5;
    std::array<ULONG, 10> fields{};
    using Query = NTSTATUS(NTAPI *)(HANDLE, IO_STATUS_BLOCK *, void *, ULONG, int);
    const auto query = std::bit_cast<Query>(
        GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "NtQueryInformationFile"));
    IO_STATUS_BLOCK status{};
    query(pipe, &status, fields.data(), sizeof fields, InformationClass);
    return fields[ReadDataAvailable];
}

} // namespace

struct ProcessPipes::Private
{
    void replacePipes(STARTUPINFOW &startup)
    {
        if (isPipeOfQts(startup.hStdInput, STD_INPUT_HANDLE))
            childsInput = duplicate(startup.hStdInput);

        // The QProcess has a reader for each channel that it reads. Only the standard output can be
        // a pipe without one, which leads to another process.
        auto readers = std::ranges::count_if(process.children(), [](const QObject *child) {
            return child->inherits("QWindowsPipeReader");
        });
        const auto replace = [&](QProcess::ProcessChannel channel, HANDLE &handle, DWORD stream) {
            if (!isPipeOfQts(handle, stream) || readers-- <= 0)
                return;
            outputs[channel] = OutputPipe::open(readable);
            if (outputs[channel])
                handle = outputs[channel]->childsEnd();
        };
        const bool isMerged = startup.hStdError == startup.hStdOutput;
        if (!isMerged)
            replace(QProcess::StandardError, startup.hStdError, STD_ERROR_HANDLE);
        replace(QProcess::StandardOutput, startup.hStdOutput, STD_OUTPUT_HANDLE);
        if (isMerged)
            startup.hStdError = startup.hStdOutput;
    }

    // A QProcess's children get their news of the input and of the process's end as posted events.
    void serve() const
    {
        const QObjectList &children = process.children();
        for (const auto &child : QList<QPointer<QObject>>(children.begin(), children.end())) {
            if (child)
                QCoreApplication::sendPostedEvents(child, QEvent::WinEventAct);
        }
    }

    // Moves input and output until `isOver` gives true, the process ends or the time is up.
    bool waitUntil(int milliseconds, const std::function<bool()> &isOver) const
    {
        const QDeadlineTimer deadline(milliseconds, Qt::PreciseTimer);
        while (process.state() != QProcess::NotRunning) {
            readable();
            serve();
            if (isOver())
                return true;
            if (deadline.hasExpired())
                break;
            QVarLengthArray<HANDLE, 2> events;
            for (const std::unique_ptr<OutputPipe> &output : outputs) {
                if (output && output->readableEvent())
                    events.append(output->readableEvent());
            }
            const auto interval = DWORD(WaitingInterval.count());
            if (events.isEmpty())
                Sleep(interval);
            else
                WaitForMultipleObjects(DWORD(events.size()), events.data(), FALSE, interval);
        }
        return false;
    }

    QProcess &process;
    const std::function<bool()> readable;
    OwnedHandle childsInput{}; // a copy of the end that the child reads
    std::array<std::unique_ptr<OutputPipe>, 2> outputs{}; // by channel
};

ProcessPipes::ProcessPipes(QProcess &process, std::function<bool()> readable)
    : d(new Private{process, std::move(readable)})
{
}

ProcessPipes::~ProcessPipes() = default;

void ProcessPipes::find(const std::function<void()> &start)
{
    const auto users = d->process.createProcessArgumentsModifier();
    d->process.setCreateProcessArgumentsModifier([&](QProcess::CreateProcessArguments *arguments) {
        d->replacePipes(*arguments->startupInfo);
        if (users)
            users(arguments);
    });
    start();
    d->process.setCreateProcessArgumentsModifier(users);
    for (const std::unique_ptr<OutputPipe> &output : d->outputs) {
        if (output)
            output->closeChildsEnd();
    }
}

void ProcessPipes::serve() const
{
    d->serve();
}

// After a wait in vain, the QProcess's own sets its error().
bool ProcessPipes::waitForReadyRead(int milliseconds)
{
    bool hasCome = false;
    const QObject untilReturn;
    QObject::connect(&d->process, &QIODevice::channelReadyRead, &untilReturn,
                     [&hasCome, wanted = d->process.readChannel()](int channel) {
                         hasCome = hasCome || channel == wanted;
                     });
    if (!d->waitUntil(milliseconds, [&] { return hasCome; }))
        d->process.QProcess::waitForReadyRead(0);
    return hasCome;
}

bool ProcessPipes::waitForBytesWritten(int milliseconds)
{
    if (d->process.bytesToWrite() == 0)
        return false;
    bool hasGone = false;
    const QObject untilReturn;
    QObject::connect(&d->process, &QIODevice::bytesWritten, &untilReturn, [&] { hasGone = true; });
    // Inside a slot of that signal, it is not emitted again.
    const auto isWritten = [&] {
        return hasGone || (d->process.state() == QProcess::Running && !d->process.bytesToWrite());
    };
    return d->waitUntil(milliseconds, isWritten) || d->process.QProcess::waitForBytesWritten(0);
}

qint64 ProcessPipes::unreadInput() const
{
    return d->childsInput ? unreadBytesIn(d->childsInput.get()) : 0;
}

bool ProcessPipes::isInputOpen() const
{
    return d->childsInput != nullptr;
}

// What the process itself wrote has to come before `finished`.
void ProcessPipes::keepOutput()
{
    d->childsInput.reset();
    constexpr int MostReads = 2 + OutputPipe::Capacity / OutputPipe::MostInOneRead;
    for (int reads = 0; reads < MostReads && d->readable(); ++reads) { }
}

QByteArray ProcessPipes::read(QProcess::ProcessChannel channel)
{
    return d->outputs[channel] ? d->outputs[channel]->read() : QByteArray();
}

} // namespace Steward::Platform
