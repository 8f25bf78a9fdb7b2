#include "platform/thisprocess.h"

#include <dlfcn.h>

#include <cstdlib>
#include <ctime>

namespace Steward::Platform {

std::chrono::nanoseconds processorTime()
{
    timespec used{};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

void keepLoaded(const void *landmark)
{
    if (Dl_info library{}; dladdr(landmark, &library) != 0)
        dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

void callAtExit(void (*exiting)())
{
    // exit() destroys the calling thread's thread_local objects before any static.
    struct Watch
    {
        void (*exiting)();
        ~Watch() { exiting(); }
    };
    thread_local const Watch watch{exiting};
#if defined(Q_OS_LINUX) && !defined(__GLIBC__)
    // But not with musl or Bionic, where only this comes before the statics that exist now.
    std::atexit(exiting);
#endif
}

void workInsideExit(std::chrono::milliseconds, const std::function<void()> &work)
{
    work();
}

void exitWithFailure(int code)
{
    // A parent process sees the lowest byte alone.
    std::_Exit(code % 256 != 0 ? code : EXIT_FAILURE);
}

} // namespace Steward::Platform
