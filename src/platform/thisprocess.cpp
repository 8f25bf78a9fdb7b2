#include "platform/thisprocess.h"

#include <dlfcn.h>

#include <ctime>

namespace Steward::Platform {

std::chrono::nanoseconds processorTime()
{
    timespec used{};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

void keepLoaded()
{
    static const char landmark = 0;
    if (Dl_info library{}; dladdr(&landmark, &library) != 0)
        dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

} // namespace Steward::Platform
