#pragma once

#include "platform/thisprocess.h"

#include <qt_windows.h>

#include <process.h>

#include <bit>
#include <cstdlib>

namespace Steward::Platform {

// Whether ExitProcess() has killed the other threads, whose locks will never be released.
inline bool isProcessDetaching()
{
    return std::bit_cast<BOOLEAN(NTAPI *)()>(
        GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "RtlDllShutdownInProgress"))();
}

// A DLL has an atexit() of its own, whose functions are called only after Windows has killed the
// other threads. The same goes for its thread_local objects. So this uses the program's list, which
// the C runtime keeps.
template <void (*exiting)()>
void addToProgramsExit()
{
    static const char landmark = 0;
    keepLoaded(&landmark);
    // msvcrt.dll also goes through that list after ExitProcess().
    void (*const unlessTooLate)() = [] {
        if (!isProcessDetaching())
            exiting();
    };
#ifdef _UCRT
    _crt_atexit(unlessTooLate);
#else
    const FARPROC programs = GetProcAddress(GetModuleHandleW(L"msvcrt.dll"), "atexit");
    std::bit_cast<int (*)(void (*)())>(programs)(unlessTooLate);
#endif
}

} // namespace Steward::Platform
