#include "platform/thisprocess.h"

#include "platform/windows/processdetach.h"
#include "platform/windows/processortime.h"

#include <process.h>

#include <bit>
#include <cstdlib>

namespace Steward::Platform {

std::chrono::nanoseconds processorTime()
{
    return processorTimeOf(GetCurrentProcess());
}

void keepLoaded()
{
    static const wchar_t landmark = 0;
    HMODULE module = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       &landmark, &module);
}

// A DLL has an atexit() of its own, whose functions are called only after Windows has killed the
// other threads. The same goes for its thread_local objects. So this uses the program's list, which
// the C runtime keeps.
void callAtExit(void (*exiting)())
{
    keepLoaded();
    static void (*const function)() = exiting;
    // msvcrt.dll also goes through that list after ExitProcess().
    void (*const unlessTooLate)() = [] {
        if (!isProcessDetaching())
            function();
    };
#ifdef _UCRT
    _crt_atexit(unlessTooLate);
#else
    const FARPROC programs = GetProcAddress(GetModuleHandleW(L"msvcrt.dll"), "atexit");
    std::bit_cast<int (*)(void (*)())>(programs)(unlessTooLate);
#endif
}

void workInsideExit(std::chrono::milliseconds limit, const std::function<void()> &work)
{
    const auto giveUp = [](void *, BOOLEAN) { exitWithFailure(EXIT_FAILURE); };
    HANDLE timer = nullptr;
    const bool isTimed =
        limit.count() < INFINITE
        && CreateTimerQueueTimer(&timer, nullptr, giveUp, nullptr, DWORD(limit.count()), 0, 0);
    work();
    if (isTimed)
        DeleteTimerQueueTimer(nullptr, timer, nullptr);
}

// Even _Exit() would run the static destructors of every DLL.
void exitWithFailure(int code)
{
    TerminateProcess(GetCurrentProcess(), UINT(code != 0 ? code : EXIT_FAILURE));
    Q_UNREACHABLE();
}

} // namespace Steward::Platform
