#include "platform/descriptors.h"

#include <fcntl.h>
#include <sys/resource.h>

#include <algorithm>
#include <limits>

namespace Steward::Platform {

// Looks for unused numbers below the limit, from the top, where they are taken last. Opening files
// to find out would starve the process's other threads for a moment.
int freeDescriptors(int enough)
{
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    int descriptor = int(std::min<rlim_t>(limit.rlim_cur, std::numeric_limits<int>::max()));
    int found = 0;
    while (found < enough && descriptor > 0)
        found += int(fcntl(--descriptor, F_GETFD) == -1);
    return found;
}

} // namespace Steward::Platform
