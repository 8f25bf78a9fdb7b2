#pragma once

// Wine sends no Ctrl+Break and closes no console, and a test cannot close a real one without ending
// itself. So tests deliver console events by hand, in the way that Windows does.

#include "win32.h"

#include <bit>

namespace Testing {

/// Starts the thread that calls that process's handlers, and gives its handle. A system DLL has one
/// address in all processes.
inline HANDLE startConsoleEvent(HANDLE process, DWORD event, DWORD threadFlags = 0)
{
    const FARPROC routine = GetProcAddress(GetModuleHandleW(L"kernel32.dll"), "CtrlRoutine");
    if (!routine)
        qFatal("This system has no CtrlRoutine");
    return CreateRemoteThread(process, nullptr, 0, std::bit_cast<LPTHREAD_START_ROUTINE>(routine),
                              ULongToPtr(event), threadFlags, nullptr);
}

/// Calls the handlers of that process on a new thread of its own, and waits for that. Returns false
/// if the process exits with 0 meanwhile, or if Wine drops the event, as it does with all of them
/// in a process that ignores Ctrl+C.
inline bool deliverConsoleEvent(DWORD processId, DWORD event)
{
    const HANDLE process = OpenProcess(PROCESS_ALL_ACCESS, FALSE, processId);
    if (!process)
        return false;
    DWORD result = 0;
    if (const HANDLE thread = startConsoleEvent(process, event)) {
        WaitForSingleObject(thread, INFINITE);
        GetExitCodeThread(thread, &result);
        CloseHandle(thread);
    }
    CloseHandle(process);
    return result != 0;
}

} // namespace Testing
