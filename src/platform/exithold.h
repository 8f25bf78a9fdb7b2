#pragma once

#include <QtGlobal>

namespace Steward::Platform {

// Windows ends a process by killing its other threads, and then runs the destructors of its DLLs.
// Under MinGW those wait for a lock that each new thread takes once. So on Windows, exit() waits
// while any ExitHold exists. Once it has gone on, a thread that makes one waits to be killed.
class ExitHold
{
public:
    ExitHold() { count(1); }
    ~ExitHold() { count(-1); }
    Q_DISABLE_COPY_MOVE(ExitHold)

#ifdef Q_OS_WIN
    // Whether the calling thread would wait, were it to make one.
    static bool isTooLate();

private:
    static void count(int change);
#else
private:
    static void count(int) { }
#endif
};

} // namespace Steward::Platform
