#include "platform/thisthread.h"

#include "platform/exithold.h"
#include "platform/threadid.h"
#include "platform/windows/ownedhandle.h"

#ifdef __GLIBCXX__
#include <cxxabi.h>
#endif

// The destructors of thread_local objects run in no order that holds across DLLs, and under the
// loader's lock. So the thread is watched from outside: its handle is signalled after all of them.

namespace Steward::Platform {

namespace {

struct WatchedThread
{
    ExitHold untilReported;
    OwnedHandle thread;
    std::function<void()> ended;
};

void CALLBACK reportThreadEnd(PTP_CALLBACK_INSTANCE, void *context, PTP_WAIT wait, TP_WAIT_RESULT)
{
    const std::unique_ptr<WatchedThread> watched(static_cast<WatchedThread *>(context));
    CloseThreadpoolWait(wait);
    watched->ended();
}

#ifdef __GLIBCXX__
// As a thread ends, MinGW's runtime both frees the storage of its thread_local objects and runs
// their destructors, in the order in which the process first needed each. Freeing first crashes any
// thread that has used a QRegularExpression, if only by loading a plugin. So this gets in first.
[[gnu::constructor(101)]] void destroyThreadLocalsBeforeFreeingThem()
{
    abi::__cxa_thread_atexit([](void *) {}, nullptr, nullptr);
}
#endif

} // namespace

ThreadId thisThreadId()
{
    return 0;
}

ThreadId mainThreadId()
{
    return 0;
}

void watchThisThread() { }

void callAfterThisThread(std::function<void()> ended)
{
    auto watched = std::make_unique<WatchedThread>();
    watched->thread = duplicate(GetCurrentThread());
    watched->ended = std::move(ended);
    const PTP_WAIT wait =
        watched->thread ? CreateThreadpoolWait(reportThreadEnd, watched.get(), nullptr) : nullptr;
    if (wait)
        SetThreadpoolWait(wait, watched.release()->thread.get(), nullptr);
    else
        watched->ended(); // a little early is better than never
}

} // namespace Steward::Platform
