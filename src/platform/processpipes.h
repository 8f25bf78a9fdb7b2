#pragma once

#include <QPointer>
#include <QProcess>
#include <QSocketNotifier>

#include <array>

namespace Steward::Platform {

// The pipes of a QProcess, for what it does not offer itself. It closes them when its own child
// ends, though what that child has started may still be writing. On the QProcess's thread.
class ProcessPipes
{
public:
    ProcessPipes() = default;
    ~ProcessPipes();
    Q_DISABLE_COPY_MOVE(ProcessPipes)

    // Calls `start`, which starts the process, and finds the pipes that it opens.
    void find(const QProcess &process, const std::function<void()> &start);
    // Does once what an event loop would do for the QProcess. Its own waits go on for as long as
    // there is output, whatever their timeout.
    void serve() const;
    // The QProcess has read from this channel.
    void noteOutput(QProcess::ProcessChannel channel);

    // What is in the input pipe and has not been read, as far as the system tells.
    qint64 unreadInput() const;
    bool isInputOpen() const { return !m_input.isNull(); }

    // As the process becomes NotRunning: keeps its output open, and calls `readable` when there is
    // more of it.
    void keepOutput(const std::function<void()> &readable);
    // Some of what has come since then, without blocking.
    QByteArray read(QProcess::ProcessChannel channel);

private:
    QPointer<QSocketNotifier> m_input;
    std::array<QPointer<QSocketNotifier>, 2> m_outputs; // by channel
    QPointer<QSocketNotifier> m_end;
    bool m_hasOneOutput = false;
    std::array<std::unique_ptr<QSocketNotifier>, 2> m_kept; // each with a descriptor of its own
};

} // namespace Steward::Platform
