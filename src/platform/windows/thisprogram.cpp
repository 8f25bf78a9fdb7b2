#include "platform/thisprogram.h"

#include <QCoreApplication>

#include <qt_windows.h>

#include <string>

namespace Steward::Platform {

namespace {

// Windows ends a process once its handler has returned from the closing of its console, so then it
// waits. The host ends this process in its turn.
BOOL WINAPI ignoreConsoleEvent(DWORD event)
{
    if (event == CTRL_CLOSE_EVENT)
        Sleep(INFINITE);
    return TRUE;
}

} // namespace

QString programToLaunch()
{
    return QCoreApplication::applicationFilePath();
}

QString replaceableFileAt(const void *address)
{
    constexpr DWORD ByAddress =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    constexpr DWORD LongestPath = 32'768;
    HMODULE module = nullptr;
    if (!GetModuleHandleExW(ByAddress, static_cast<LPCWSTR>(address), &module))
        return {};
    std::wstring path(LongestPath, L'\0');
    path.resize(GetModuleFileNameW(module, path.data(), LongestPath));
    return QString::fromStdWString(path);
}

// The command line has the name.
void nameThisProcess(const QString &) { }

// Its process group of its own spares it Ctrl+C from the start.
void holdRequestsToEnd(QProcess &) { }

void ignoreRequestsToEnd()
{
    SetConsoleCtrlHandler(ignoreConsoleEvent, TRUE);
}

} // namespace Steward::Platform
