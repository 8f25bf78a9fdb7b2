#include "platform/processgroup.h"
#include "services/drainedprocess.h"
#include "services/scoped.h"

#include <Steward/process.h>

#include <QCoreApplication>
#include <QPromise>

#include <thread>

using namespace Qt::StringLiterals;
using namespace std::chrono_literals;

namespace Steward {

namespace {

using Platform::ProcessGroup;

// Nothing announces the end of a grandchild.
constexpr Duration GroupRecheck = 5ms;
constexpr Duration TimeToReap = 1s;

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
    Error stop();

protected:
    void customEvent(QEvent *) override;

private:
    void adopt();
    void ended();
    void beginWatch();
    void watch();
    void nudge();
    Error exitError() const;

    const Context m_context;
    std::optional<ProcessGroup> m_group; // once the program has started
    std::optional<QPromise<Error>> m_stopped; // from `stop` until the group has gone
    Error m_stopResult;
    bool m_askedToEnd = false;

    // A helper thread watches the end, as the service's may be blocked on the program itself, or be
    // running no timers.
    std::optional<std::stop_callback<std::function<void()>>> m_onCancel;
    std::once_flag m_watchBegun;
    Context::Alarm m_watch;
    std::atomic<bool> m_nudged = false;
    std::atomic<bool> m_isDying = false;
};

ProcessRun::~ProcessRun()
{
    m_onCancel.reset();
    disconnect(this, nullptr, this, nullptr);
    if (m_group)
        m_group->kill();
    m_isDying = true;
    m_watch.reset();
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
    // Before the user's slots, which may wait for the program and see it end.
    connect(this, &QProcess::started, this, &ProcessRun::adopt);
    drainAround([&] {
        if (description.configure)
            description.configure(*this);
    });
    if (state() != NotRunning || m_group)
        return {Error::Kind::InvalidConfiguration, u"configure must not start the process"_s};
    hideSystemd(*this);
    ProcessGroup::prepare(*this);

    start();
    if (!waitForStarted(-1))
        return Error(u"cannot start '%1'"_s.arg(program()), Error(errorString()));
    return {};
}

void ProcessRun::adopt()
{
    if (m_group)
        return;
    m_group.emplace(processId());
    connect(this, &QProcess::finished, this, &ProcessRun::ended);
    m_onCancel.emplace(m_context.stopToken(), [this] { beginWatch(); });
}

void ProcessRun::ended()
{
    nudge();
    if (m_group->wasKilled())
        return;
    if (!m_askedToEnd)
        m_context.fail(exitError());
    else if (!ProcessGroup::isObedient(exitCode(), exitStatus()))
        m_stopResult = exitError();
}

Error ProcessRun::stop()
{
    m_askedToEnd = true;
    m_group->terminate();
    closeWriteChannel();
    beginWatch();

    m_stopped.emplace().start();
    m_context.stoppedWhen(m_stopped->future());
    customEvent(nullptr);
    return {};
}

// On any thread.
void ProcessRun::beginWatch()
{
    std::call_once(m_watchBegun, [this] {
        m_watch = m_context.setAlarm(QDeadlineTimer(0), [this] { watch(); });
        if (!m_watch)
            m_group->kill(); // the run is abandoned already
    });
}

// On a helper, from the cancellation until the group has gone, or nothing more can be done.
void ProcessRun::watch()
{
    QDeadlineTimer killAt(QDeadlineTimer::Forever);
    for (bool isOver = false; !isOver;) {
        std::this_thread::sleep_for(GroupRecheck);
        killAt = std::min(killAt, shortlyBefore(m_context.stopDeadline()));
        const bool isLastTry = m_context.isAbandoned() || m_isDying;
        const bool isEmpty = m_group->isEmpty();
        if (!isEmpty && (killAt.hasExpired() || isLastTry))
            m_group->kill();
        isOver = isEmpty || isLastTry;
        nudge();
    }
}

// On any thread.
void ProcessRun::nudge()
{
    if (!m_nudged.exchange(true))
        QCoreApplication::postEvent(this, new QEvent(QEvent::User));
}

// Finishes the stop, if the group has gone.
void ProcessRun::customEvent(QEvent *)
{
    m_nudged = false;
    if (!m_stopped)
        return;
    const bool isEmpty = m_group->isEmpty();
    // This moves its input and output even without an event loop.
    waitForFinished(isEmpty ? int(TimeToReap.count()) : 0);
    if (!m_stopped || state() != NotRunning || !(isEmpty || m_context.isAbandoned()))
        return;

    const Error killed(Error::Kind::Timeout,
                       u"'%1' did not end in time, and was killed"_s.arg(program()));
    m_stopped->addResult(m_group->wasKilled() ? killed : m_stopResult);
    m_stopped->finish();
    m_stopped.reset();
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
    const auto stop = [](QDeadlineTimer) {
        auto *run = findInScope<ProcessRun>(Context::current());
        return run ? run->stop() : outOfReach(u"the process");
    };
    return serviceOfKind(name, {start, stop});
}

QProcess *currentProcess()
{
    return findInScope<ProcessRun>(Context::current());
}

} // namespace Steward
