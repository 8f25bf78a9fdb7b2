#pragma once

// Wine sends no Ctrl+Break and closes no console, and a test cannot close a real one without ending
// itself. So tests deliver console events by hand, in the way that Windows does.

#include <qt_windows.h>

#include <bit>

namespace Testing {

/// Calls the handlers of that process on a new thread of its own, and waits until they have
/// returned or the process has ended. Returns false if Wine has dropped the event, as it does with
/// all of them in a process that ignores Ctrl+C.
inline bool deliverConsoleEvent(DWORD processId, DWORD event)
{
    const auto routine = std::bit_cast<LPTHREAD_START_ROUTINE>(
        GetProcAddress(GetModuleHandleW(L"kernelbase.dll"), "CtrlRoutine"));
    const HANDLE process = OpenProcess(PROCESS_ALL_ACCESS, FALSE, processId);
    if (!process)
        return false;
    DWORD result = 0;
    if (const HANDLE thread =
            CreateRemoteThread(process, nullptr, 0, routine, ULongToPtr(event), 0, nullptr)) {
        WaitForSingleObject(thread, INFINITE);
        GetExitCodeThread(thread, &result);
        CloseHandle(thread);
    }
    CloseHandle(process);
    return result != 0;
}

} // namespace Testing
