#include "platform/posix/guardian.h"

#include "platform/posix/descriptors.h"
#include "platform/posix/kernel.h"

#include <QScopedValueRollback>

#include <fcntl.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <tuple>
#include <vector>

namespace Steward::Platform {

namespace {

constexpr const char *Shell = "/bin/sh";
// Each line of its input gives a slot and its group, which is 0 once the group has gone. It goes in
// the environment, as `ps` and `systemctl status` would print all of an argument.
constexpr const char *Script = R"(script=
trap '' HUP INT TERM
last=0
while read -r slot group; do
    eval "group_$slot=$group"
    [ "$slot" -gt "$last" ] && last=$slot
done
while [ "$last" -ge 0 ]; do
    eval "group=\${group_$last:-0}"
    [ "$group" -gt 0 ] && kill -s KILL -- "-$group"
    last=$((last - 1))
done)";

// Read between fork and exec too, where no lock can be taken.
std::atomic<int> socketToGuardian = -1;
thread_local bool isLaunching = false;

void tell(int slot, qint64 group)
{
    std::array<char, 40> line{};
    char *end = std::to_chars(line.data(), line.data() + 12, slot).ptr;
    *end++ = ' ';
    end = std::to_chars(end, end + 20, group).ptr;
    *end++ = '\n';
    while (Kernel::sendQuietly(socketToGuardian, {line.data(), end}) == -1 && errno == EINTR) { }
}

// A copy of this process would otherwise keep the socket open after this one has ended.
void closeInForkedChild()
{
    if (!isLaunching && socketToGuardian != -1)
        close(socketToGuardian.exchange(-1));
}

[[noreturn]] void becomeGuardian(int socket)
{
    setsid(); // out of reach of signals to this process's group or terminal
    dup2(socket, STDIN_FILENO);
    fcntl(STDIN_FILENO, F_SETFD, 0);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    inheritStandardStreamsAlone();
    const std::array<const char *, 2> environment{Script, nullptr};
    if (chdir("/") == 0)
        execle(Shell, "sh", "-c", R"(eval "$script")", "steward-guardian", nullptr,
               environment.data());
    _exit(EXIT_FAILURE);
}

class Guardian
{
public:
    // Never destroyed, as a helper may be stopped while the process exits.
    static Guardian &instance()
    {
        static auto *const guardian = new Guardian;
        return *guardian;
    }

    // Also gives whether the guardian is running.
    std::pair<int, bool> takeSlot()
    {
        const std::lock_guard lock(m_mutex);
        if (m_process <= 0 || waitpid(m_process, nullptr, WNOHANG) != 0)
            start();
        auto slot = std::find(m_groups.begin(), m_groups.end(), std::nullopt);
        if (slot == m_groups.end())
            slot = m_groups.emplace(slot);
        *slot = 0;
        ++m_wards;
        return {int(slot - m_groups.begin()), m_process > 0};
    }

    void remember(int slot, qint64 group)
    {
        const std::lock_guard lock(m_mutex);
        m_groups[slot] = group;
        tell(slot, group);
    }

    void releaseSlot(int slot)
    {
        const std::lock_guard lock(m_mutex);
        m_groups[slot].reset();
        tell(slot, 0);
        if (--m_wards == 0)
            end();
    }

private:
    Guardian() { pthread_atfork(nullptr, nullptr, closeInForkedChild); }

    // Also in place of one that someone has killed.
    void start()
    {
        m_process = 0;
        std::array<int, 2> ends{};
        if (access(Shell, X_OK) != 0 || !Kernel::openSocketPair(ends))
            return;
        // Above the standard streams, which may be closed and are replaced in each helper.
        const int ours = fcntl(ends[0], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(ends[0]);
        m_process = fork();
        if (m_process == 0)
            becomeGuardian(ends[1]);
        close(ends[1]);
        if (const int old = socketToGuardian.exchange(ours); old != -1)
            close(old);
        for (std::size_t slot = 0; slot < m_groups.size(); ++slot)
            tell(int(slot), m_groups[slot].value_or(0));
    }

    void end()
    {
        if (m_process > 0 && waitpid(m_process, nullptr, WNOHANG) == 0) {
            // This ends it too, if this process has lost the right to signal it.
            shutdown(socketToGuardian, SHUT_RDWR);
            kill(m_process, SIGKILL);
            while (waitpid(m_process, nullptr, 0) == -1 && errno == EINTR) { }
        }
        m_process = 0;
        m_groups.clear();
        if (socketToGuardian != -1)
            close(socketToGuardian.exchange(-1));
    }

    std::mutex m_mutex; // guards everything below
    pid_t m_process = 0;
    std::vector<std::optional<qint64>> m_groups; // by slot; empty where the slot is free
    int m_wards = 0;
};

} // namespace

Ward::Ward()
{
    std::tie(m_slot, m_isGuarded) = Guardian::instance().takeSlot();
}

Ward::~Ward()
{
    Guardian::instance().releaseSlot(m_slot);
}

void Ward::launch(const std::function<qint64()> &fork) const
{
    const QScopedValueRollback launching(isLaunching, true);
    Guardian::instance().remember(m_slot, fork());
}

void Ward::dismiss() const
{
    Guardian::instance().remember(m_slot, 0);
}

void Ward::enlist() const
{
    tell(m_slot, getpid());
}

} // namespace Steward::Platform
