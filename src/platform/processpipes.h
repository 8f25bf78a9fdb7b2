#pragma once

#include <QProcess>

#include <functional>
#include <memory>

namespace Steward::Platform {

// The pipes of a QProcess, for what it does not offer itself. It closes them when its own child
// ends, though what that child has started may still be writing. So this class reads the output in
// its place: on Unix from then on, and on Windows from the start. On the QProcess's thread.
class ProcessPipes
{
public:
    // `readable` is called when there may be something to read(), and gives whether there was.
    ProcessPipes(QProcess &process, std::function<bool()> readable);
    ~ProcessPipes();
    Q_DISABLE_COPY_MOVE(ProcessPipes)

    // Calls `start`, which starts the process, and finds the pipes that it opens.
    void find(const std::function<void()> &start);
    // Does once what an event loop would do for the QProcess. Its own waits go on for as long as
    // there is output, whatever their timeout.
    void serve() const;
    // As QProcess's functions of these names.
    bool waitForReadyRead(int milliseconds);
    bool waitForBytesWritten(int milliseconds);

    // What is in the input pipe and has not been read, as far as the system tells.
    qint64 unreadInput() const;
    bool isInputOpen() const;

    // As the process becomes NotRunning: keeps its output open.
    void keepOutput();
    // Some of the output that the QProcess does not read itself, without blocking.
    QByteArray read(QProcess::ProcessChannel channel);

private:
    struct Private;
    const std::unique_ptr<Private> d;
};

} // namespace Steward::Platform
