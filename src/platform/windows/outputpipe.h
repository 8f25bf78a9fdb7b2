#pragma once

#include "platform/windows/ownedhandle.h"

#include <QWinEventNotifier>

#include <functional>

namespace Steward::Platform {

// A pipe for a child's output, which is read without blocking. On one thread.
class OutputPipe
{
public:
    static constexpr DWORD Capacity = 1 << 20;
    static constexpr DWORD MostInOneRead = 64 << 10;

    // Null if the system refuses. `readable` is called from the event loop.
    static std::unique_ptr<OutputPipe> open(const std::function<void()> &readable);
    ~OutputPipe();
    Q_DISABLE_COPY_MOVE(OutputPipe)

    // Inheritable.
    HANDLE childsEnd() const { return m_childsEnd.get(); }
    void closeChildsEnd() { m_childsEnd.reset(); }

    // An event that is set while there is something to read(), or null after the last of it.
    HANDLE readableEvent() const { return m_isReading ? m_completed.get() : nullptr; }
    QByteArray read();

private:
    OutputPipe() = default;
    void beginRead();

    OwnedHandle m_ownEnd;
    OwnedHandle m_childsEnd;
    OwnedHandle m_completed;
    QWinEventNotifier m_notifier;
    // While m_isReading, the system owns the next two.
    bool m_isReading = false;
    OVERLAPPED m_request{};
    QByteArray m_buffer{MostInOneRead, Qt::Uninitialized};
};

} // namespace Steward::Platform
