#pragma once

// Under Wine, gives Steward a GenerateConsoleCtrlEvent() that can send Ctrl+Break. Like Windows'
// own, it reaches only processes that are both in the group and on the caller's console.

#include "consoleevents.h"
#include "importhook.h"

#include <tlhelp32.h>

#include <algorithm>
#include <array>

namespace Testing {

inline BOOL WINAPI sendToGroup(DWORD event, DWORD group)
{
    std::array<DWORD, 64> neighbours{};
    if (event != CTRL_BREAK_EVENT || !GetConsoleProcessList(neighbours.data(), neighbours.size()))
        return FALSE;
    const HANDLE all = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
    PROCESSENTRY32W each{};
    each.dwSize = sizeof each;
    bool isDelivered = false;
    // No group of these tests goes deeper than the leader's children.
    for (bool isValid = Process32FirstW(all, &each); isValid;
         isValid = Process32NextW(all, &each)) {
        if ((each.th32ProcessID == group || each.th32ParentProcessID == group)
            && std::ranges::count(neighbours, each.th32ProcessID) > 0) {
            isDelivered = deliverConsoleEvent(each.th32ProcessID, event) || isDelivered;
        }
    }
    CloseHandle(all);
    return isDelivered;
}

inline const bool IsUnderWine = [] {
    if (!GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version"))
        return false;
    // With no terminal, Wine gives a program half a console, which keeps it from joining another.
    if (DWORD process = 0; GetConsoleProcessList(&process, 1) == 0)
        FreeConsole();
    static const ImportHook hook(stewardsModule(), "GenerateConsoleCtrlEvent", sendToGroup);
    return true;
}();

} // namespace Testing
