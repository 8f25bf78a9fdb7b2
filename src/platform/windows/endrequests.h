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

    // `leader` was started with CREATE_NEW_PROCESS_GROUP. Call this again for what was not yet
    // there to be asked.
    void send(DWORD leader, const QList<DWORD> &processes);

private:
    void closeWindows(const QList<DWORD> &processes);

    QSet<HWND> m_closedWindows;
    bool m_hasSentBreak = false;
};

} // namespace Steward::Platform
