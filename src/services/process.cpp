#include "platform/processgroup.h"
#include "services/drainedprocess.h"
#include "services/scoped.h"

#include <Steward/process.h>

#include <QPromise>
#include <QThread>
#include <QTimer>

using namespace Qt::StringLiterals;
using namespace std::chrono_literals;

namespace Steward {

namespace {

using Platform::ProcessGroup;

// Nothing announces the end of a grandchild.
constexpr Duration GroupRecheck = 10ms;

// Leaves time to see the group go, and to clean up.
QDeadlineTimer shortlyBefore(QDeadlineTimer deadline)
{
    if (deadline.isForever())
        return deadline;
    const Duration left(deadline.remainingTime());
    return deadline - std::clamp(left / 5, std::min(100ms, left / 2), 500ms).count();
}

// With these, the program could speak to systemd in its host's name.
void hideSystemd(QProcess &process)
{
    QProcessEnvironment environment = process.processEnvironment();
    if (environment.inheritsFromParent())
        environment = QProcessEnvironment::systemEnvironment();
    for (const QString &name : {u"NOTIFY_SOCKET"_s, u"WATCHDOG_PID"_s, u"WATCHDOG_USEC"_s})
        environment.remove(name);
    process.setProcessEnvironment(environment);
}

// One run of the program. It lives in the run's scope.
class ProcessRun final : public DrainedProcess // clazy:exclude=missing-qobject-macro
{
public:
    explicit ProcessRun(const Context &context) : m_context(context) { setParent(context.scope()); }
    ~ProcessRun() override;

    Error launch(const Process &description);
    Error stop(QDeadlineTimer deadline);

private:
    Context::Alarm killAt(QDeadlineTimer deadline) const;
    void ended();
    bool isOver() const { return state() == NotRunning && m_group->isEmpty(); }
    Error exitError() const;

    const Context m_context;
    std::shared_ptr<ProcessGroup> m_group; // once the program has started
    bool m_askedToEnd = false;
    Error m_stopResult;
    QPromise<Error> m_stopped;

    // These kill from helper threads, as the service's may be blocked on the program itself.
    Context::Alarm m_killIfAbandoned;
    Context::Alarm m_killAfterStop;
    Context::Alarm m_killAfterCancel; // set by the callback below
    std::optional<std::stop_callback<std::function<void()>>> m_onCancel;
};

ProcessRun::~ProcessRun()
{
    m_onCancel.reset();
    disconnect(this, nullptr, this, nullptr);
    if (m_group)
        m_group->kill();
    if (state() != NotRunning) {
        kill();
        waitForFinished();
    }
}

Error ProcessRun::launch(const Process &description)
{
    setProgram(description.program);
    setArguments(description.arguments);
    hideSystemd(*this);
    drainAround([&] {
        if (description.configure)
            description.configure(*this);
    });
    if (state() != NotRunning)
        return {Error::Kind::InvalidConfiguration, u"configure must not start the process"_s};
    hideSystemd(*this);
    ProcessGroup::prepare(*this);

    start();
    if (!waitForStarted(-1))
        return Error(u"cannot start '%1'"_s.arg(program()), Error(errorString()));

    m_group = std::make_shared<ProcessGroup>(processId());
    connect(this, &QProcess::finished, this, &ProcessRun::ended);
    m_killIfAbandoned = killAt(QDeadlineTimer::Forever);
    m_onCancel.emplace(m_context.stopToken(), [this] {
        m_killAfterCancel = killAt(shortlyBefore(m_context.stopDeadline()));
    });
    return {};
}

Error ProcessRun::stop(QDeadlineTimer deadline)
{
    m_askedToEnd = true;
    m_killAfterStop = killAt(shortlyBefore(deadline));
    closeWriteChannel();
    m_group->terminate();

    // A borrowed thread that is ending, or destroying the controller, runs no timers.
    while (QThread::currentThread()->loopLevel() == 0 && !isOver() && !deadline.hasExpired()) {
        if (!waitForFinished(int(GroupRecheck.count())) && state() == NotRunning)
            QThread::msleep(GroupRecheck.count());
    }
    if (isOver())
        return m_stopResult;

    auto *recheck = new QTimer(this);
    const auto finishIfOver = [this, recheck] {
        if (!recheck->isActive() || !isOver())
            return;
        recheck->stop();
        m_stopped.addResult(m_stopResult);
        m_stopped.finish();
    };
    connect(recheck, &QTimer::timeout, this, finishIfOver);
    connect(this, &QProcess::finished, this, finishIfOver);
    recheck->start(GroupRecheck);
    m_stopped.start();
    m_context.stoppedWhen(m_stopped.future());
    return {};
}

Context::Alarm ProcessRun::killAt(QDeadlineTimer deadline) const
{
    return m_context.setAlarm(deadline, [group = m_group] { group->kill(); });
}

void ProcessRun::ended()
{
    if (m_group->wasKilled()) {
        m_stopResult = {Error::Kind::Timeout,
                        u"'%1' did not end in time, and was killed"_s.arg(program())};
    } else if (!m_askedToEnd) {
        m_context.fail(exitError());
    } else if (!ProcessGroup::isObedient(exitCode(), exitStatus())) {
        m_stopResult = exitError();
    }
    m_group->isEmpty(); // lets go of its number now, as `stop` may be a while
}

Error ProcessRun::exitError() const
{
    const QString how = exitStatus() == CrashExit
                            ? u"was ended by "_s + ProcessGroup::describeSignal(exitCode())
                            : u"exited with code %1"_s.arg(exitCode());
    const QString tail = errorTail();
    return Error(u"'%1' %2"_s.arg(program(), how), tail.isEmpty() ? Error() : Error(tail));
}

} // namespace

Service processService(const QString &name, Process process)
{
    if (process.program.isEmpty())
        return defectiveService(name, u"program is empty; name the program to run");
    if (process.program.contains(u'\0') || !process.arguments.filter(u"\0"_s).isEmpty())
        return defectiveService(name, u"program and arguments cannot hold a null character");

    const auto start = [process = std::move(process)](const Context &context) {
        return (new ProcessRun(context))->launch(process);
    };
    const auto stop = [](QDeadlineTimer deadline) {
        auto *run = findInScope<ProcessRun>(Context::current());
        return run ? run->stop(deadline) : outOfReach(u"the process");
    };
    return {.name = name, .start = start, .stop = stop};
}

QProcess *currentProcess()
{
    return findInScope<ProcessRun>(Context::current());
}

} // namespace Steward
