#include "platform/thread.h"

#include "platform/exithold.h"
#include "platform/windows/ownedhandle.h"

#include <process.h>

#include <algorithm>
#include <optional>
#include <thread>
#include <tuple>

// MinGW's std::thread destroys its thread_local objects under a lock of the runtime's, and needs
// the loader's lock to do so. Every other thread takes those two in the opposite order as it ends.
// And if the process exits meanwhile, it waits for the first lock for ever.

namespace Steward::Platform {

namespace {

struct ThreadStart
{
    std::function<void()> function;
    std::optional<ExitHold> untilUp{std::in_place};
};

unsigned __stdcall runThread(void *argument) noexcept
{
    const std::unique_ptr<ThreadStart> start(static_cast<ThreadStart *>(argument));
    std::ignore = std::this_thread::get_id(); // MinGW's runtime registers the thread at this
    start->untilUp.reset();
    start->function();
    return 0;
}

} // namespace

struct Thread::Private
{
    OwnedHandle thread;
    unsigned id = 0;
};

Thread::Thread() : d(std::make_unique<Private>()) { }

Thread::~Thread() = default;

std::unique_ptr<Thread> Thread::start(std::function<void()> function)
{
    if (ExitHold::isTooLate())
        return nullptr; // the caller may hold a lock, and must not be killed with it
    std::unique_ptr<Thread> started(new Thread);
    auto start = std::make_unique<ThreadStart>();
    start->function = std::move(function);
    started->d->thread =
        own(HANDLE(_beginthreadex(nullptr, 0, runThread, start.get(), 0, &started->d->id)));
    if (!started->d->thread)
        return nullptr;
    std::ignore = start.release();
    return started;
}

bool Thread::join(Deadline deadline)
{
    using namespace std::chrono;
    if (d->id == GetCurrentThreadId())
        return false;
    for (Deadline now = steady_clock::now(); now < deadline; now = steady_clock::now()) {
        const milliseconds slice = ceil<milliseconds>(std::min(deadline, now + days(1)) - now);
        if (WaitForSingleObject(d->thread.get(), DWORD(slice.count())) != WAIT_TIMEOUT)
            break;
    }
    return WaitForSingleObject(d->thread.get(), 0) == WAIT_OBJECT_0;
}

} // namespace Steward::Platform
