#include "platform/processgroup.h"

#include "platform/descriptors.h"

#include <unistd.h>
#ifdef Q_OS_LINUX
#include <sys/prctl.h>
#endif

#include <cerrno>
#include <csignal>
#include <cstring>
#include <ctime>

using namespace Qt::StringLiterals;

namespace Steward::Platform {

namespace {

// A shell or a runtime that ends on a signal exits with this plus its number.
constexpr int SignalExitBase = 128;
constexpr int HighestExitCode = 255;

// The next three run between fork and exec.
void resetSignals()
{
    for (int number = 1; number < NSIG; ++number)
        std::signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
}

// In the host's session, the kernel would stop the program when it touched the terminal.
void leadNewSession(pid_t hostsGroup)
{
    if (getsid(0) == getpid() || setsid() != -1)
        return;
    setpgid(0, hostsGroup); // the leader of a group may not begin a session
    setsid();
}

// The guardian does this for the whole group. This still holds if someone kills the guardian too.
void dieWithHost(pid_t host)
{
#ifdef Q_OS_LINUX
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    if (getppid() != host)
        _exit(EXIT_FAILURE);
}

} // namespace

bool ProcessGroup::isSignal(int number)
{
    return number > 0 && number < NSIG && number != SIGSTOP;
}

bool ProcessGroup::isExitCode(int code)
{
    return code >= 0 && code <= HighestExitCode;
}

bool ProcessGroup::isObedient(int code, QProcess::ExitStatus status, int signal)
{
    return status == QProcess::CrashExit ? code == signal
                                         : code == 0 || code == SignalExitBase + signal;
}

QString ProcessGroup::describeSignal(int code)
{
    return u"signal %1 (%2)"_s.arg(QString::number(code), QString::fromLocal8Bit(strsignal(code)));
}

Error ProcessGroup::launch(QProcess &process)
{
#if QT_VERSION >= QT_VERSION_CHECK(6, 7, 0)
    // Qt would begin a second session, which fails, and after a vfork restore the signal mask.
    QProcess::UnixProcessParameters parameters = process.unixProcessParameters();
    parameters.flags.setFlag(QProcess::UnixProcessFlag::CreateNewSession, false);
    parameters.flags.setFlag(QProcess::UnixProcessFlag::UseVFork, false);
    process.setUnixProcessParameters(parameters);
#endif
    std::unique_lock lock(m_mutex);
    const Ward &ward = m_ward.emplace();
    lock.unlock();
    if (!ward.isGuarded())
        return {Error::Kind::Unavailable, u"/bin/sh could not be started to guard it"_s};

    // The user's own may undo the cleaning, and may change the user, which clears the death signal.
    process.setChildProcessModifier(
        [&ward, host = getpid(), hostsGroup = getpgrp(), users = process.childProcessModifier()] {
            ward.enlist();
            resetSignals();
            inheritStandardStreamsAlone();
            if (users)
                users();
            leadNewSession(hostsGroup);
            dieWithHost(host);
        });
    ward.launch([&] {
        process.start();
        return process.processId();
    });
    lock.lock();
    m_id = m_liveMember = process.processId();
    m_launched = GroupCensus::Clock::now();
    return {};
}

std::chrono::nanoseconds ProcessGroup::processorTime()
{
    timespec used{};
#if _POSIX_CPUTIME >= 0
    const std::lock_guard lock(m_mutex);
    if (clockid_t clock{}; m_id > 0 && clock_getcpuclockid(pid_t(m_id), &clock) == 0)
        clock_gettime(clock, &used);
#endif
    return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

void ProcessGroup::resume()
{
    const std::lock_guard lock(m_mutex);
    send(SIGCONT);
}

void ProcessGroup::signal(int number)
{
    const std::lock_guard lock(m_mutex);
    send(number);
}

void ProcessGroup::kill()
{
    const std::lock_guard lock(m_mutex);
    m_killed = m_killed || !findOutIfEmpty();
    send(SIGKILL);
}

bool ProcessGroup::wasKilled()
{
    const std::lock_guard lock(m_mutex);
    return m_killed;
}

bool ProcessGroup::isEmpty()
{
    const std::lock_guard lock(m_mutex);
    return findOutIfEmpty();
}

void ProcessGroup::send(int number) const
{
    if (m_id > 0)
        ::kill(-pid_t(m_id), number);
}

void ProcessGroup::forgetIfGone()
{
    const std::lock_guard lock(m_mutex);
    if (m_id != 0 && isGone())
        forget();
}

bool ProcessGroup::findOutIfEmpty()
{
    if (m_id == 0)
        return true;
    if (!isGone()) {
        m_liveMember = GroupCensus::instance().findLiveMember(m_id, m_launched, m_liveMember);
        if (m_liveMember != 0)
            return false;
        send(SIGKILL); // the search can miss a process that was forked meanwhile
    }
    forget();
    return true;
}

bool ProcessGroup::isGone() const
{
    return ::kill(-pid_t(m_id), 0) != 0 && errno == ESRCH;
}

void ProcessGroup::forget()
{
    m_id = 0;
    m_ward->dismiss();
}

} // namespace Steward::Platform
