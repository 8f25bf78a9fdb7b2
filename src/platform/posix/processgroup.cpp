#include "platform/processgroup.h"

#include "platform/posix/descriptors.h"
#include "platform/posix/guardian.h"
#include "platform/posix/kernel.h"

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <mutex>
#include <optional>
#include <utility>

using namespace Qt::StringLiterals;

namespace Steward::Platform {

namespace {

constexpr int HighestExitCode = 255;

int highestSignal()
{
#ifdef SIGRTMAX
    return SIGRTMAX; // FreeBSD's NSIG leaves out the real-time signals
#else
    return NSIG - 1;
#endif
}

// The next three run between fork and exec.
void resetSignals()
{
    for (int number = 1; number <= highestSignal(); ++number)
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

// The guardian does this for the whole group. On Linux, this holds even if the guardian is killed.
void dieWithHost(pid_t host)
{
    Kernel::dieWithParent();
    if (getppid() != host)
        _exit(EXIT_FAILURE);
}

} // namespace

struct ProcessGroup::Private
{
    void send(int signal) const
    {
        if (id > 0)
            ::kill(-pid_t(id), signal);
    }

    bool findOutIfEmpty()
    {
        if (id == 0)
            return true;
        if (!isGone()) {
            liveMember = Kernel::findLiveMember(id, launched, liveMember);
            if (liveMember != 0)
                return false;
            send(SIGKILL); // the search can miss a process that was forked meanwhile
        }
        forget();
        return true;
    }

    bool isGone() const { return ::kill(-pid_t(id), 0) != 0 && errno == ESRCH; }

    void forget()
    {
        id = 0;
        ward->dismiss();
    }

    std::mutex mutex; // guards everything below
    std::optional<Ward> ward;
    qint64 id = 0; // 0 before the launch, and once it is known to be empty
    std::chrono::steady_clock::time_point launched;
    qint64 liveMember = 0; // the last that was seen
    bool wasAsked = false;
    bool killed = false;
};

bool ProcessGroup::isSignal(int number)
{
    return number > 0 && number <= highestSignal() && number != SIGSTOP;
}

bool ProcessGroup::isExitCode(int code)
{
    return code >= 0 && code <= HighestExitCode;
}

bool ProcessGroup::isExit(End end)
{
    return end.status == QProcess::NormalExit;
}

bool ProcessGroup::isObedient(End end, int signal)
{
    return isExit(end) ? end.code == 0 || end.code == SignalExitBase + signal : end.code == signal;
}

QString ProcessGroup::describe(End end)
{
    if (isExit(end))
        return u"exited with code %1"_s.arg(end.code);
    return u"was ended by signal %1 (%2)"_s.arg(QString::number(end.code),
                                                QString::fromLocal8Bit(strsignal(end.code)));
}

std::shared_ptr<void> ProcessGroup::keepReady()
{
    return std::make_shared<Ward>();
}

ProcessGroup::ProcessGroup() : d(std::make_unique<Private>()) { }

ProcessGroup::~ProcessGroup() = default;

Error ProcessGroup::launch(QProcess &process)
{
    const DescriptorReservation descriptors(Kernel::descriptorsForLaunch());
    if (descriptors.count() < Kernel::descriptorsForLaunch()) {
        return {Error::Kind::Unavailable, u"the process has run out of file descriptors"_s,
                Error(qt_error_string(EMFILE))};
    }
#if QT_VERSION >= QT_VERSION_CHECK(6, 7, 0)
    // Qt would begin a second session, which fails, and after a vfork restore the signal mask.
    QProcess::UnixProcessParameters parameters = process.unixProcessParameters();
    parameters.flags.setFlag(QProcess::UnixProcessFlag::CreateNewSession, false);
    parameters.flags.setFlag(QProcess::UnixProcessFlag::UseVFork, false);
    process.setUnixProcessParameters(parameters);
#endif
    std::unique_lock lock(d->mutex);
    const Ward &ward = d->ward.emplace();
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
    d->id = d->liveMember = process.processId();
    d->launched = std::chrono::steady_clock::now();
    return {};
}

std::chrono::nanoseconds ProcessGroup::processorTime()
{
    timespec used{};
#if defined(_POSIX_CPUTIME) && _POSIX_CPUTIME >= 0 // not macOS
    const std::lock_guard lock(d->mutex);
    if (clockid_t clock{}; d->id > 0 && clock_getcpuclockid(pid_t(d->id), &clock) == 0)
        clock_gettime(clock, &used);
#endif
    return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

void ProcessGroup::resume()
{
    const std::lock_guard lock(d->mutex);
    d->send(SIGCONT);
}

void ProcessGroup::askToEnd(int signal)
{
    const std::lock_guard lock(d->mutex);
    if (!std::exchange(d->wasAsked, true))
        d->send(signal);
}

void ProcessGroup::kill()
{
    const std::lock_guard lock(d->mutex);
    d->killed = d->killed || !d->findOutIfEmpty();
    d->send(SIGKILL);
}

bool ProcessGroup::wasKilled()
{
    const std::lock_guard lock(d->mutex);
    return d->killed;
}

bool ProcessGroup::isEmpty()
{
    const std::lock_guard lock(d->mutex);
    return d->findOutIfEmpty();
}

void ProcessGroup::forgetIfGone()
{
    const std::lock_guard lock(d->mutex);
    if (d->id != 0 && d->isGone())
        d->forget();
}

} // namespace Steward::Platform
