#include "platform/thread.h"

#include "platform/sleeping.h"
#include "platform/thisthread.h"

#include <system_error>
#include <utility>

namespace Steward::Platform {

namespace {

// std::thread::join() has no deadline, so it is called only once this has been announced. The
// destructors of pthread keys come later still.
struct ThreadEnd
{
    std::mutex mutex;
    std::condition_variable announced;
    bool hasCome = false; // mutex

    void announce()
    {
        const std::lock_guard lock(mutex);
        hasCome = true;
        announced.notify_all();
    }

    bool await(Thread::Deadline deadline)
    {
        std::unique_lock lock(mutex);
        return waitUntil(announced, lock, deadline, [this] { return hasCome; });
    }
};

} // namespace

struct Thread::Private
{
    const std::shared_ptr<ThreadEnd> end = std::make_shared<ThreadEnd>();
    std::thread thread;
};

Thread::Thread() : d(std::make_unique<Private>()) { }

Thread::~Thread()
{
    if (d->thread.joinable())
        d->thread.detach();
}

std::unique_ptr<Thread> Thread::start(std::function<void()> function)
{
    std::unique_ptr<Thread> started(new Thread);
    auto run = [function = std::move(function), end = started->d->end]() mutable {
        watchThisThread();
        std::exchange(function, nullptr)();
        callAfterThisThread([end] { end->announce(); });
    };
    try {
        started->d->thread = std::thread(std::move(run));
        return started;
    } catch (const std::system_error &) {
        return nullptr;
    }
}

bool Thread::join(Deadline deadline)
{
    if (d->thread.joinable() && d->thread.get_id() != std::this_thread::get_id()
        && d->end->await(deadline)) {
        d->thread.join();
    }
    return !d->thread.joinable();
}

} // namespace Steward::Platform
