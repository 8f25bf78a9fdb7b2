#include "platform/windows/endrequests.h"

#include <algorithm>
#include <array>
#include <mutex>

namespace Steward::Platform {

namespace {

// Held while this process borrows a console, and to find out whether it has one of its own. Never
// destroyed, as a helper may be stopped while the process exits.
std::mutex &consoleMutex()
{
    static auto *const mutex = new std::mutex;
    return *mutex;
}

// Empty if this process has no console.
QList<DWORD> processesOnThisConsole()
{
    QList<DWORD> processes(1);
    for (qsizetype room = 0; room < processes.size();) {
        room = processes.size();
        processes.resize(GetConsoleProcessList(processes.data(), DWORD(room)));
    }
    return processes;
}

// An event can be sent only from inside the console, so this process joins it for a moment.
bool breakInConsoleOf(DWORD process, DWORD group)
{
    // Joining replaces standard handles that were not set, and leaving does not put them back.
    static constexpr std::array Streams{STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
    std::array<HANDLE, Streams.size()> before{};
    std::ranges::transform(Streams, before.begin(), GetStdHandle);
    if (!AttachConsole(process))
        return false;
    const bool isSent = GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, group);
    FreeConsole();
    for (std::size_t stream = 0; stream < Streams.size(); ++stream)
        SetStdHandle(Streams[stream], before[stream]);
    return isSent;
}

// Ctrl+C cannot be aimed at one group, so it would reach this process too.
bool sendBreak(DWORD group, const QList<DWORD> &processes)
{
    const std::lock_guard lock(consoleMutex());
    const QList<DWORD> neighbours = processesOnThisConsole();
    return std::ranges::any_of(processes, [&](DWORD process) {
        if (neighbours.isEmpty())
            return breakInConsoleOf(process, group);
        return neighbours.contains(process) && GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, group);
    });
}

BOOL CALLBACK collectWindow(HWND window, LPARAM list)
{

    reinterpret_cast<QList<HWND> *>(list)->append(window);
    return TRUE;
}

} // namespace

bool EndRequests::hasConsole()
{
    const std::lock_guard lock(consoleMutex());
    return !processesOnThisConsole().isEmpty();
}

void EndRequests::send(DWORD leader, const QList<DWORD> &processes)
{
    closeWindows(processes);
    m_hasSentBreak = m_hasSentBreak || sendBreak(leader, processes);
}

void EndRequests::closeWindows(const QList<DWORD> &processes)
{
    QList<HWND> windows;
    EnumWindows(collectWindow, reinterpret_cast<LPARAM>(&windows));
    // A console's window counts as belonging to one of the processes that share it.
    windows.removeOne(GetConsoleWindow());
    for (const HWND window : std::as_const(windows)) {
        DWORD owner = 0;
        GetWindowThreadProcessId(window, &owner);
        if (processes.contains(owner) && !m_closedWindows.contains(window)) {
            m_closedWindows.insert(window);
            PostMessageW(window, WM_CLOSE, 0, 0);
        }
    }
}

} // namespace Steward::Platform
