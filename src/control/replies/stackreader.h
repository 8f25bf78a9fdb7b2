#pragma once

#include "platform/thread.h"

#include <QStringList>

#include <optional>

namespace Steward::Control {

// Reads one stack at a time for all clients, on a thread of its own, as that can take seconds.
class StackReader
{
public:
    // Gives nothing until the frames have been read.
    using Pending = std::function<std::optional<QStringList>()>;

    StackReader() = default;
    // Waits a few seconds for a stack that is being read.
    ~StackReader();
    Q_DISABLE_COPY_MOVE(StackReader)

    // Null while it is busy with another, or the system has no thread to spare.
    Pending tryRead(std::function<QStringList()> stack);

private:
    std::unique_ptr<Platform::Thread> m_thread;
};

} // namespace Steward::Control
