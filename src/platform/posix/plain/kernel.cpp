#include "platform/posix/kernel.h"

#include "platform/threadid.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace Steward::Platform {

ThreadId thisThreadId()
{
    return 0;
}

ThreadId mainThreadId()
{
    return 0;
}

} // namespace Steward::Platform

namespace Steward::Platform::Kernel {

namespace {

// It leaves the child for QProcess to reap.
bool isZombieChild(pid_t child)
{
    siginfo_t info{};
    return waitid(P_PID, id_t(child), &info, WEXITED | WNOHANG | WNOWAIT) == 0
           && info.si_pid == child;
}

} // namespace

int descriptorsForEventLoop()
{
    return 2; // a pipe
}

// Qt needs two more pipes to watch the child, and the InputGauge needs one.
int descriptorsForLaunch()
{
    return 17;
}

bool openPipe(std::array<int, 2> &ends)
{
    if (pipe(ends.data()) != 0)
        return false;
    for (const int end : ends) {
        fcntl(end, F_SETFD, FD_CLOEXEC);
        fcntl(end, F_SETFL, O_NONBLOCK);
    }
    return true;
}

bool openSocketPair(std::array<int, 2> &ends)
{
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0)
        return false;
    for (const int end : ends) {
        fcntl(end, F_SETFD, FD_CLOEXEC);
#ifdef SO_NOSIGPIPE
        const int on = 1;
        setsockopt(end, SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof(on));
#endif
    }
    return true;
}

// macOS has long had the socket's option, but the flag only in later versions.
qint64 sendQuietly(int socket, std::string_view bytes)
{
#ifdef SO_NOSIGPIPE
    return send(socket, bytes.data(), bytes.size(), 0);
#else
    return send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
#endif
}

bool closeAllOnExec(int)
{
    return false;
}

void dieWithParent() { }

// POSIX cannot list a group, so a zombie counts as live until it is reaped. For an orphan, init
// does that at once. The leader has to wait for its service's thread, which may be blocked; macOS
// then refuses to signal the group if nothing else is in it.
qint64 findLiveMember(qint64 group, std::chrono::steady_clock::time_point, qint64 likely)
{
    const bool isRefused = kill(-pid_t(group), 0) != 0 && errno == EPERM;
    return isRefused && isZombieChild(pid_t(group)) ? 0 : likely;
}

} // namespace Steward::Platform::Kernel
