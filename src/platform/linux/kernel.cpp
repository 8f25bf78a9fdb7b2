#include "platform/posix/kernel.h"

#include "platform/linux/groupcensus.h"
#include "platform/threadid.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <limits>

namespace Steward::Platform {

ThreadId thisThreadId()
{
    return ThreadId(gettid());
}

ThreadId mainThreadId()
{
    return ThreadId(getpid());
}

} // namespace Steward::Platform

namespace Steward::Platform::Kernel {

int descriptorsForEventLoop()
{
    return 1; // an eventfd
}

int descriptorsForLaunch()
{
    return 12;
}

bool openPipe(std::array<int, 2> &ends)
{
    return pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) == 0;
}

bool openSocketPair(std::array<int, 2> &ends)
{
    return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0;
}

qint64 sendQuietly(int socket, std::string_view bytes)
{
    return send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

bool closeAllOnExec([[maybe_unused]] int first)
{
#ifdef CLOSE_RANGE_CLOEXEC
    return close_range(first, std::numeric_limits<unsigned>::max(), CLOSE_RANGE_CLOEXEC) == 0;
#else
    return false;
#endif
}

void dieWithParent()
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

qint64 findLiveMember(qint64 group, std::chrono::steady_clock::time_point launched, qint64 likely)
{
    return GroupCensus::instance().findLiveMember(group, launched, likely);
}

} // namespace Steward::Platform::Kernel
