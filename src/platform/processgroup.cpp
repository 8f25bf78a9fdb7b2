#include "platform/processgroup.h"

#include <QDirIterator>
#include <QFile>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

using namespace Qt::StringLiterals;

namespace Steward::Platform {

namespace {

// A shell or a runtime that ends on a signal exits with this plus its number.
constexpr int SignalExitBase = 128;

bool isLiveMember(pid_t process, pid_t group)
{
    if (process <= 0 || getpgid(process) != group)
        return false;
    QFile file(u"/proc/%1/status"_s.arg(process));
    // With no descriptor to look with, whatever exists counts as live.
    if (!file.open(QIODevice::ReadOnly))
        return getpgid(process) == group;
    const QByteArray status = file.readAll();
    return !status.isEmpty()
           && !(status.contains("\nState:\tZ") && status.contains("\nThreads:\t1\n"));
}

// An orphan that has exited stays in its group until it is reaped, which in a container may be
// never. So this looks for a member that is not a zombie.
// It gives one, or 0 for none, and tries `likely` first.
pid_t findLiveMember(pid_t group, pid_t likely)
{
    if (::kill(-group, 0) != 0 && errno == ESRCH)
        return 0;
    if (isLiveMember(likely, group))
        return likely;
    QDirIterator entries(u"/proc"_s, QDir::Dirs);
    if (!entries.hasNext())
        return likely;
    while (entries.hasNext()) {
        const pid_t process = entries.nextFileInfo().fileName().toInt();
        if (isLiveMember(process, group))
            return process;
    }
    return 0;
}

} // namespace

void ProcessGroup::prepare(QProcess &process)
{
#if QT_VERSION >= QT_VERSION_CHECK(6, 7, 0)
    // A new session is a new group too, and a group's leader cannot make one.
    const bool needsGroup = !process.unixProcessParameters().flags.testFlag(
        QProcess::UnixProcessFlag::CreateNewSession);
#else
    const bool needsGroup = true;
#endif
    // The user's own comes first, as a change of user would clear the death signal.
    process.setChildProcessModifier([=, host = getpid(), users = process.childProcessModifier()] {
        if (users)
            users();
        if (needsGroup)
            setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != host)
            _exit(EXIT_FAILURE);
    });
}

bool ProcessGroup::isObedient(int code, QProcess::ExitStatus status)
{
    return status == QProcess::CrashExit ? code == SIGTERM
                                         : code == 0 || code == SignalExitBase + SIGTERM;
}

QString ProcessGroup::describeSignal(int code)
{
    return u"signal %1 (%2)"_s.arg(QString::number(code), QString::fromLocal8Bit(strsignal(code)));
}

ProcessGroup::~ProcessGroup()
{
    std::ranges::for_each(m_heldPipes, ::close);
}

void ProcessGroup::terminate()
{
    const std::lock_guard lock(m_mutex);
    if (m_id <= 0)
        return;
    // QProcess closes its pipes when the leader ends. If that is a wrapper script, the real program
    // would die of SIGPIPE on its first word of farewell.
    for (const int output : {STDOUT_FILENO, STDERR_FILENO}) {
        const QByteArray path = u"/proc/%1/fd/%2"_s.arg(m_id).arg(output).toLatin1();
        struct stat file = {};
        if (stat(path.constData(), &file) != 0 || !S_ISFIFO(file.st_mode))
            continue;
        if (const int pipe = open(path.constData(), O_RDONLY | O_NONBLOCK | O_CLOEXEC); pipe >= 0)
            m_heldPipes.push_back(pipe);
    }
    // A stopped process would not act on SIGTERM. SIGCONT comes first because it could hang a
    // program that is already exiting, as a leak checker stops the threads then.
    ::kill(-pid_t(m_id), SIGCONT);
    ::kill(-pid_t(m_id), SIGTERM);
}

void ProcessGroup::kill()
{
    const std::lock_guard lock(m_mutex);
    if (m_id > 0 && ::kill(-pid_t(m_id), SIGKILL) == 0)
        m_killed = true;
}

bool ProcessGroup::wasKilled()
{
    const std::lock_guard lock(m_mutex);
    return m_killed;
}

bool ProcessGroup::isEmpty()
{
    const std::lock_guard lock(m_mutex);
    if (m_id == 0)
        return true;
    m_liveMember = findLiveMember(pid_t(m_id), pid_t(m_liveMember));
    if (m_liveMember == 0) {
        // The search can miss a process that was forked meanwhile.
        ::kill(-pid_t(m_id), SIGKILL);
        m_id = 0;
    }
    return m_id == 0;
}

} // namespace Steward::Platform
