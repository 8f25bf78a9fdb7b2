#include "platform/thisprocess.h"

#include "platform/windows/processexit.h"
#include "platform/windows/processortime.h"

#include <cstdlib>

namespace Steward::Platform {

namespace {

void (*givenForExit)() = nullptr;

void callWhatWasGiven()
{
    givenForExit();
}

} // namespace

std::chrono::nanoseconds processorTime()
{
    return processorTimeOf(GetCurrentProcess());
}

void keepLoaded(const void *landmark)
{
    HMODULE module = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       static_cast<const wchar_t *>(landmark), &module);
}

void callAtExit(void (*exiting)())
{
    givenForExit = exiting;
    addToProgramsExit<callWhatWasGiven>();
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
