#include "platform/processgroup.h"

#include <QDirIterator>
#include <QFile>

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

using namespace Qt::StringLiterals;

namespace Steward::Platform {

namespace {

// A shell or a runtime that ends on a signal exits with this plus its number.
constexpr int SignalExitBase = 128;

// An orphan that has exited stays in its group until it is reaped, which in a container may be
// never. So this looks for a member that is not a zombie.
bool hasLiveMember(pid_t group)
{
    if (::kill(-group, 0) != 0)
        return false;
    for (QDirIterator entries(u"/proc"_s, QDir::Dirs); entries.hasNext();) {
        const QFileInfo entry = entries.nextFileInfo();
        const pid_t process = entry.fileName().toInt();
        if (process <= 0 || getpgid(process) != group)
            continue;
        QFile file(entry.filePath() + u"/stat"_s);
        const QByteArray line = file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
        if (!line.isEmpty() && !line.mid(line.lastIndexOf(')')).startsWith(") Z"))
            return true;
    }
    return false;
}

} // namespace

void ProcessGroup::prepare(QProcess &process)
{
    // The user's own comes first, as a change of user would clear the death signal.
    process.setChildProcessModifier([host = getpid(), users = process.childProcessModifier()] {
        if (users)
            users();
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

void ProcessGroup::terminate()
{
    const std::lock_guard lock(m_mutex);
    // A stopped process would not act on it.
    if (m_id > 0 && ::kill(-pid_t(m_id), SIGTERM) == 0)
        ::kill(-pid_t(m_id), SIGCONT);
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
    if (m_id > 0 && !hasLiveMember(pid_t(m_id))) {
        // The search can miss a process that was forked meanwhile, or whose first thread has ended.
        ::kill(-pid_t(m_id), SIGKILL);
        m_id = 0;
    }
    return m_id == 0;
}

} // namespace Steward::Platform
