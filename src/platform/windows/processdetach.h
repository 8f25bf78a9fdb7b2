#pragma once

#include <qt_windows.h>

#include <bit>

namespace Steward::Platform {

// Whether ExitProcess() has killed the other threads, whose locks will never be released.
inline bool isProcessDetaching()
{
    return std::bit_cast<BOOLEAN(NTAPI *)()>(
        GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "RtlDllShutdownInProgress"))();
}

} // namespace Steward::Platform
