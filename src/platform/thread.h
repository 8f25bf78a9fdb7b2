#pragma once

#include <Steward/global.h>

#include <chrono>
#include <functional>
#include <memory>

namespace Steward::Platform {

// A thread with no event loop. If it has not been joined, the destructor leaves it behind, so its
// function has to own all that it uses.
class STEWARD_CORE_EXPORT Thread
{
public:
    using Deadline = std::chrono::steady_clock::time_point;

    // Null if the system has no thread to spare.
    static std::unique_ptr<Thread> start(std::function<void()> function);
    ~Thread();
    Q_DISABLE_COPY_MOVE(Thread)

    // Waits for the thread's end, which comes after the destructors of its thread_local objects.
    // Returns whether that has come. On the thread itself it returns at once.
    bool join(Deadline deadline = Deadline::max());

private:
    Thread();

    struct Private;
    const std::unique_ptr<Private> d;
};

} // namespace Steward::Platform
