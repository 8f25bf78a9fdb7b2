#include "platform/posix/descriptors.h"

#include "platform/posix/kernel.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <condition_variable>
#include <mutex>
#include <vector>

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
#ifdef Q_OS_DARWIN
    // RLIMIT_NOFILE may be infinite there, or above what the kernel allows. This is the lower one.
    return getdtablesize();
#else
    const long limit = sysconf(_SC_OPEN_MAX);
    return limit >= 0 && limit < INT_MAX ? int(limit) : INT_MAX;
#endif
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

// If the standard streams are closed, a new pipe gets their numbers, and log lines with them. So
// such pipes serve only to fill those numbers while the real one is opened.
Error openPipeAboveStandardStreams(std::array<int, 2> &pipe)
{
    Error error;
    std::vector<int> fillers;
    for (std::array<int, 2> ends{};;) {
        if (!Kernel::openPipe(ends)) {
            error = {Error::Kind::Unavailable, qt_error_string(errno)};
            break;
        }
        if (std::ranges::min(ends) > STDERR_FILENO) {
            pipe = ends;
            break;
        }
        fillers.insert(fillers.end(), ends.begin(), ends.end());
    }
    // Each write end goes before its read end, so that a log line meets no broken pipe.
    std::for_each(fillers.rbegin(), fillers.rend(), close);
    return error;
}

qint64 bytesInPipe(int end)
{
    int count = 0;
    return ioctl(end, FIONREAD, &count) == 0 ? count : 0;
}

void inheritStandardStreamsAlone()
{
    constexpr int First = STDERR_FILENO + 1;
    if (Kernel::closeAllOnExec(First))
        return;
    // The limit may be a billion, but the lowest free number is always the next to be used.
    constexpr int LongestGap = 65'536;
    const int limit = descriptorLimit();
    for (int descriptor = First, gap = 0; descriptor < limit && gap < LongestGap; ++descriptor)
        gap = fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0 ? 0 : gap + 1;
}

} // namespace Steward::Platform
