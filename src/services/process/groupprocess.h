#pragma once

#include "platform/processgroup.h"
#include "platform/processpipes.h"

#include <Steward/error.h>

#include <array>

namespace Steward {

// A QProcess that stands for a whole process group. Its output goes on after its own child has
// ended, as when that was a wrapper script, and it knows how much of its input is still unread.
class STEWARD_CORE_EXPORT GroupProcess : public QProcess // clazy:exclude=missing-qobject-macro
{
public:
    GroupProcess();
    ~GroupProcess() override;

    // Starts the program, and waits until it has.
    Error launch();
    bool hasStarted() const { return m_hasStarted; }
    Platform::ProcessGroup &group() { return m_group; }

    Platform::ProcessGroup::End end() const { return {exitCode(), exitStatus()}; }

    bool wasWrittenTo() const { return m_wasWrittenTo; }
    bool isInputOpen() const { return m_pipes.isInputOpen(); }
    // Once the program has ended, what it left unread.
    qint64 unreadInput() const;
    // Moves input and output once, and notices the program's end, without an event loop. Returns
    // whether there was output from the rest of the group.
    bool pump();

    qint64 bytesAvailable() const override;
    bool canReadLine() const override;
    bool waitForReadyRead(int milliseconds) override;
    bool waitForBytesWritten(int milliseconds) override;

protected:
    qint64 readData(char *data, qint64 most) override;
    qint64 writeData(const char *data, qint64 size) override;
    // For destructors. It spares QObject's signals, as a user's slot for destroyed() that names no
    // receiver has this object as its receiver too.
    void disconnectOwnSlots();

private:
    void leaderEnded();
    bool readPipes();

    Platform::ProcessGroup m_group;
    Platform::ProcessPipes m_pipes;
    std::array<QByteArray, 2> m_output; // by channel: what came from m_pipes, and is unread
    qint64 m_unreadAtEnd = 0;
    bool m_hasStarted = false;
    bool m_wasWrittenTo = false;
    bool m_isInReadyRead = false;
};

} // namespace Steward
