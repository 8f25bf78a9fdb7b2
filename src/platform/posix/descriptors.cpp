#include "platform/posix/descriptors.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <limits>
#include <mutex>

namespace Steward::Platform {

namespace {

// For whatever the application's own threads open meanwhile.
constexpr int SpareDescriptors = 8;
constexpr int Plenty = 512;
constexpr std::chrono::seconds LongestWait{1};

struct Ledger
{
    std::mutex mutex;
    std::condition_variable released;
    int reserved = 0; // mutex
};

// Never destroyed, as a service may start while the process exits.
Ledger &ledger()
{
    static auto *const instance = new Ledger;
    return *instance;
}

int descriptorLimit()
{
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    return int(std::min<rlim_t>(limit.rlim_cur, std::numeric_limits<int>::max()));
}

// Looks for unused numbers below the limit, from the top, where they are taken last. Opening files
// to find out would starve the process's other threads for a moment.
int freeDescriptors(int enough)
{
    int found = 0;
    for (int descriptor = descriptorLimit(); found < enough && descriptor > 0;)
        found += int(fcntl(--descriptor, F_GETFD) == -1);
    return found;
}

} // namespace

DescriptorReservation::DescriptorReservation(int wanted)
{
    std::unique_lock lock(ledger().mutex);
    // Others reserve more than they keep, and what they have already opened is counted twice.
    ledger().released.wait_for(lock, LongestWait, [&] {
        const int taken = ledger().reserved + SpareDescriptors;
        m_count = std::max(0, freeDescriptors(wanted + taken) - taken);
        return m_count == wanted || ledger().reserved == 0;
    });
    ledger().reserved += m_count;
}

DescriptorReservation::~DescriptorReservation()
{
    const std::lock_guard lock(ledger().mutex);
    ledger().reserved -= m_count;
    ledger().released.notify_all();
}

bool DescriptorReservation::leavesPlenty() const
{
    const std::lock_guard lock(ledger().mutex);
    const int needed = ledger().reserved + Plenty;
    return freeDescriptors(needed) == needed;
}

void inheritStandardStreamsAlone()
{
    constexpr int First = STDERR_FILENO + 1;
#ifdef CLOSE_RANGE_CLOEXEC
    if (close_range(First, std::numeric_limits<unsigned>::max(), CLOSE_RANGE_CLOEXEC) == 0)
        return;
#endif
    // The limit may be a billion, but the lowest free number is always the next to be used.
    constexpr int LongestGap = 65'536;
    const int limit = descriptorLimit();
    for (int descriptor = First, gap = 0; descriptor < limit && gap < LongestGap; ++descriptor)
        gap = fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0 ? 0 : gap + 1;
}

} // namespace Steward::Platform
