#pragma once

#include <QList>
#include <QSet>

#include <qt_windows.h>

namespace Steward::Platform {

// The two gentle ways to end a program on Windows: WM_CLOSE for its windows, and Ctrl+Break for its
// console. Nothing tells which of them a program heeds, so it gets both, each once.
class EndRequests
{
public:
    // Whether this process has a console, which a child can share without opening a window.
    static bool hasConsole();

    enum class Consoles { LeftOpen, Closed };

    // Call these again for what was not yet there to be asked.
    void closeWindows(const QList<DWORD> &processes, Consoles consoles);
    // `group` is the id of the one that was started with CREATE_NEW_PROCESS_GROUP.
    void sendBreak(DWORD group, const QList<DWORD> &processes);

private:
    void breakOnThisConsole(DWORD group);

    QSet<HWND> m_closedWindows;
    QSet<DWORD> m_reached; // the processes on the consoles that have had their Ctrl+Break
};

} // namespace Steward::Platform
