#include "platform/exithold.h"

#include "platform/windows/processexit.h"

#include <atomic>
#include <climits>

// Nothing here waits through the C++ library, which would take the lock in question.

namespace Steward::Platform {

namespace {

// A hold that lasts this long is stuck.
constexpr ULONGLONG PatienceMs = 5'000;
// If the kill has not come by then, a static destructor may be waiting for the thread.
constexpr ULONGLONG TimeToKillMs = 1'000;
constexpr int ExitHasGoneOn = INT_MIN / 2;

std::atomic<int> holds = 0; // plus ExitHasGoneOn, once it has
std::atomic<DWORD> exitingThread = 0;
std::atomic<ULONGLONG> killDue = 0;

void awaitHolds()
{
    exitingThread = GetCurrentThreadId();
    for (const ULONGLONG end = GetTickCount64() + PatienceMs; GetTickCount64() < end; Sleep(1)) {
        killDue = GetTickCount64() + TimeToKillMs;
        if (int none = 0; holds.compare_exchange_strong(none, ExitHasGoneOn))
            return;
    }
    holds += ExitHasGoneOn;
}

// As Steward is loaded, so that the wait comes after the destructors of the program's statics.
[[maybe_unused]] const bool areHoldsAwaited = (addToProgramsExit<awaitHolds>(), true);

} // namespace

bool ExitHold::isTooLate()
{
    return holds < 0 && GetCurrentThreadId() != exitingThread && GetTickCount64() < killDue;
}

void ExitHold::count(int change)
{
    holds += change;
    while (change > 0 && isTooLate())
        Sleep(1);
}

} // namespace Steward::Platform
