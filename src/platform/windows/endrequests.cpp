#include "platform/windows/endrequests.h"

#include "platform/windows/consolehandler.h"

#include <algorithm>
#include <array>
#include <functional>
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

// Joins the console of that process for the call, if it has one.
void onConsoleOf(DWORD process, const std::function<void()> &call)
{
    // Joining replaces standard handles that were not set, and leaving does not put them back.
    static constexpr std::array Streams{STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
    std::array<HANDLE, Streams.size()> before{};
    std::ranges::transform(Streams, before.begin(), GetStdHandle);
    if (isConsoleLockTaken || !AttachConsole(process))
        return;
    call();
    FreeConsole();
    restoreConsoleHandler();
    for (std::size_t stream = 0; stream < Streams.size(); ++stream)
        SetStdHandle(Streams[stream], before[stream]);
}

// Such a window counts as belonging to one of the processes that share the console.
bool isConsoleWindow(HWND window)
{
    std::array<wchar_t, 32> buffer{};
    const QStringView type(buffer.data(), GetClassNameW(window, buffer.data(), int(buffer.size())));
    return type == u"ConsoleWindowClass" || type == u"PseudoConsoleWindow";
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

// An event can be sent only from inside a console, and a process that has one can join no other.
void EndRequests::sendBreak(DWORD group, const QList<DWORD> &processes)
{
    const std::lock_guard lock(consoleMutex());
    const QList<DWORD> neighbours = processesOnThisConsole();
    for (const DWORD process : processes) {
        if (m_reached.contains(process))
            continue;
        if (neighbours.isEmpty())
            onConsoleOf(process, [&] { breakOnThisConsole(group); });
        else if (neighbours.contains(process))
            breakOnThisConsole(group);
    }
}

// Ctrl+C cannot be aimed at one group, so it would reach this process too. What a program starts
// while it cleans up brings it no second break.
void EndRequests::breakOnThisConsole(DWORD group)
{
    QList<DWORD> processes = processesOnThisConsole();
    processes.removeOne(GetCurrentProcessId());
    const auto isReached = [this](DWORD process) { return m_reached.contains(process); };
    if (std::ranges::any_of(processes, isReached)
        || GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, group)) {
        m_reached.unite({processes.begin(), processes.end()});
    }
}

void EndRequests::closeWindows(const QList<DWORD> &processes, Consoles consoles)
{
    QList<HWND> windows;
    EnumWindows(collectWindow, reinterpret_cast<LPARAM>(&windows));
    std::unique_lock lock(consoleMutex());
    windows.removeOne(GetConsoleWindow());
    lock.unlock();
    for (const HWND window : std::as_const(windows)) {
        DWORD owner = 0;
        GetWindowThreadProcessId(window, &owner);
        if (processes.contains(owner) && !m_closedWindows.contains(window)
            && (consoles == Consoles::Closed || !isConsoleWindow(window))) {
            m_closedWindows.insert(window);
            PostMessageW(window, WM_CLOSE, 0, 0);
        }
    }
}

} // namespace Steward::Platform
