#pragma once

// Under Wine, gives Steward a GenerateConsoleCtrlEvent() that can send Ctrl+Break. Like Windows'
// own, it reaches only processes that are both in the group and on the caller's console.

#include "consoleevents.h"

#include <tlhelp32.h>

#include <algorithm>
#include <array>
#include <span>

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

/// Replaces a function in the table of what that module imports.
inline void replaceImport(HMODULE module, FARPROC original, FARPROC replacement)
{
    auto *const base = reinterpret_cast<std::byte *>(module);
    const auto *const headers = reinterpret_cast<IMAGE_NT_HEADERS *>(
        base + reinterpret_cast<IMAGE_DOS_HEADER *>(base)->e_lfanew);
    const IMAGE_DATA_DIRECTORY table =
        headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IAT];
    const std::span imports(reinterpret_cast<FARPROC *>(base + table.VirtualAddress),
                            table.Size / sizeof(FARPROC));
    DWORD before = 0;
    VirtualProtect(imports.data(), table.Size, PAGE_READWRITE, &before);
    std::ranges::replace(imports, original, replacement);
}

inline const bool IsUnderWine = [] {
    if (!GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version"))
        return false;
    // With no terminal, Wine gives a program half a console, which keeps it from joining another.
    if (DWORD process = 0; GetConsoleProcessList(&process, 1) == 0)
        FreeConsole();
    const HMODULE library = GetModuleHandleW(L"libStewardCore.dll"); // null in a static build
    replaceImport(library ? library : GetModuleHandleW(nullptr),
                  GetProcAddress(GetModuleHandleW(L"kernel32.dll"), "GenerateConsoleCtrlEvent"),
                  std::bit_cast<FARPROC>(&sendToGroup));
    return true;
}();

} // namespace Testing
