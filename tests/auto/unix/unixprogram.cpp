// The program that tst_unixendings runs: unixprogram MODE. Each mode is one small application.

#include "shortage.h"
#include "story.h"
#include "threadsanitizer.h"

#include <QDir>
#include <QEventLoop>

#include <csignal>
#include <map>

#include <pthread.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace Testing;

namespace {

bool isForkedChild = false;

void awaitSignal(Controller &)
{
    say("ready");
}

int signalInNestedLoop()
{
    return executePair(
        [](Controller &) {
            QEventLoop dialog;
            QTimer::singleShot(0, [] { say("ready"); });
            dialog.exec();
        },
        true);
}

/// The shutdown lasts until the test writes a line.
int signalInShutdown()
{
    const auto stop = [](QDeadlineTimer) {
        say("ready");
        std::getchar();
        return Error();
    };
    return execute({.shutdownTimeout = Never, .handleSignals = true},
                   {{.name = "vendor", .stop = stop}}, awaitSignal);
}

int doubleInterrupt()
{
    return executePair(
        [](Controller &) {
            std::raise(SIGINT);
            std::raise(SIGINT);
        },
        true);
}

int hangUpUnderNohup()
{
    std::signal(SIGHUP, SIG_IGN);
    return executePair(
        [](Controller &) {
            std::raise(SIGHUP);
            std::raise(SIGTERM);
        },
        true);
}

void stopThrough(int signalNumber)
{
    Controller controller({.handleSignals = true});
    require(controller.start());
    std::raise(signalNumber);
    tell(awaitOutcome(controller));
}

/// Repeats the signal that has just stopped a controller, unless the machine was so slow that it
/// would no longer count as a repeat.
void repeatUnlessLate(int signalNumber, const Stopwatch &sinceFirst)
{
    if (sinceFirst.elapsed() < 250ms)
        std::raise(signalNumber);
}

int repeatAfterStopped()
{
    const Stopwatch sinceFirst;
    stopThrough(SIGTERM);
    for (const int signalNumber : {SIGTERM, SIGHUP, SIGINT})
        repeatUnlessLate(signalNumber, sinceFirst);
    say("survived");
    std::this_thread::sleep_for(500ms);
    std::raise(SIGTERM);
    return 0;
}

int controllersInTurn()
{
    const Stopwatch sinceFirst;
    stopThrough(SIGTERM);
    require(Controller({.handleSignals = true}).start());
    repeatUnlessLate(SIGTERM, sinceFirst);
    stopThrough(SIGHUP);

    // This SIGINT is its controller's first signal, and not an impatient second one.
    std::this_thread::sleep_for(500ms);
    stopThrough(SIGINT);

    std::this_thread::sleep_for(500ms);
    require(Controller({.handleSignals = true}).start());
    for (const int signalNumber : {SIGTERM, SIGHUP, SIGINT})
        say(std::signal(signalNumber, SIG_DFL) == SIG_DFL ? "default" : "still taken");
    return 0;
}

int brokenErrorPipe()
{
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0)
        return 2;
    dup2(ends[1], STDERR_FILENO);
    std::ranges::for_each(ends, close);

    const int code = executePair(
        [](Controller &controller) {
            qWarning("nobody reads this");
            controller.stop();
        },
        true);
    qWarning("nor this");
    return code;
}

/// Closes the standard streams from \a first on, which decides what takes their numbers.
int closedStreams(int first)
{
    const int output = dup(STDOUT_FILENO);
    for (int stream = STDERR_FILENO; stream >= first; --stream)
        close(stream);
    Controller controller({.handleSignals = true});
    require(controller.start());

    for (int stream = first; stream <= STDERR_FILENO; ++stream) {
        if (struct stat file = {}; fstat(stream, &file) == 0 && S_ISFIFO(file.st_mode))
            dprintf(output, "descriptor %d is a pipe\n", stream);
        [[maybe_unused]] const auto written = write(stream, "hello\n", 6);
    }
    std::raise(SIGTERM);
    dprintf(output, "Signal %d\n", awaitOutcome(controller).signalNumber);
    return 0;
}

/// Tells how a forked child that calls \a action ends, and that its parent carries on.
int forkedChild(const std::function<void()> &action)
{
    const auto forkAndWait = [&](Controller &controller) {
        const pid_t child = fork();
        if (child == -1)
            qFatal("cannot fork");
        if (child == 0) {
            isForkedChild = true;
            alarm(10); // A child that hangs must not outlive the test.
            action();
            _exit(2);
        }
        int status = 0;
        waitpid(child, &status, 0);
        say(WIFEXITED(status) ? "child exit " + QString::number(WEXITSTATUS(status))
                              : "child killed by " + QString::number(WTERMSIG(status)));
        linger();
        controller.stop();
    };
    return executePair(forkAndWait, true);
}

/// Stops the whole process in the middle of a probe, while another service's result is fresh.
int pauseInProbe()
{
    Controller controller;
    const Counter polls;
    const auto status = [&] {
        if (polls.next() == 1) {
            std::raise(SIGSTOP);
            say(summaryOf(controller.status()));
            std::this_thread::sleep_for(50ms);
            say(summaryOf(controller.status()));
        }
        return CheckResult();
    };
    Service db{.name = "db",
               .status = returns(),
               .restartPolicy = {.healthFailureThreshold = 1},
               .probeInterval = 50ms,
               .probeTimeout = 1s};
    Service pump = db;
    pump.name = "pump";
    pump.start = [](const Context &context) { return context.waitFor("db"); };
    pump.status = status;
    require(launch(controller, {db, pump}));
    return blockUntil([&] { return polls.value() > 3; }) && shutDown(controller) == Outcome() ? 0
                                                                                              : 1;
}

int fewDescriptors()
{
    constexpr int count = 100;
    Controller controller;
    for (int i = 0; i < count; ++i)
        require(controller.addService(idle("service " + QString::number(i))));
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur =
        QDir("/proc/self/fd").entryList(QDir::AllEntries | QDir::System).size() + count / 2;
    setrlimit(RLIMIT_NOFILE, &limit);

    require(controller.start());
    const auto countIn = [&](ServiceState state) {
        const QList<ServiceInfo> infos = controller.services();
        return std::count_if(infos.begin(), infos.end(),
                             [&](const ServiceInfo &info) { return info.state == state; });
    };
    if (blockUntil([&] {
            return countIn(ServiceState::Running) + countIn(ServiceState::Failed) == count;
        })) {
        say(countIn(ServiceState::Running) >= count / 10 ? "some run" : "too few run");
        say(countIn(ServiceState::Failed) > 0 ? "the others failed" : "none failed");
    }
    return shutDown(controller) == Outcome() ? 0 : 1;
}

int noThreads()
{
    std::optional<ThreadShortage> shortage(std::in_place);
    Controller controller;
    say(nameOf(launch(controller, {talkative("a")}).kind()));

    shortage.reset();
    require(bringUp(controller, {}));
    return 0;
}

int stayIdle()
{
    return execute(
        {.handleSignals = true},
        {
            idle("plain"),
            {.name = "probed", .status = returns(), .probeInterval = Never},
            {.name = "loop", .run = untilCancelled(), .status = returns(), .probeInterval = Never},
        },
        awaitSignal);
}

/// Without Steward::exec() there is no hard exit, so a stuck callback may return during the
/// destructors of statics.
int returnDuringExit(bool callsExit)
{
    static const Gate gate;
    static const Gate returning;
    static std::atomic<bool> areStaticsGone = false;
    static const auto complain = [](const char *what) {
        if (areStaticsGone)
            std::puts(what);
    };
    qInstallMessageHandler([](QtMsgType, const QMessageLogContext &, const QString &) {
        complain("logged too late");
    });
    std::atexit([] {
        areStaticsGone = true;
        gate.open();
        blockUntil([] { return returning.isReached(); });
        std::this_thread::sleep_for(200ms);
    });
    returning.open();

    const auto start = [](const Context &context) {
        QObject::connect(context.scope(), &QObject::destroyed,
                         [] { complain("deleted too late"); });
        gate.pass();
        returning.pass();
        return Error("late");
    };
    Controller controller({.shutdownTimeout = 50ms});
    require(launch(controller, {{.name = "vendor", .start = start}}));
    blockUntil([] { return gate.isReached(); });
    if (callsExit)
        std::exit(0);
    return 0;
}

int runMode(const QString &mode)
{
    const std::map<QString, std::function<int()>> modes = {
        {"signals", [] { return executePair(awaitSignal, true); }},
        {"signals not handled", [] { return executePair(awaitSignal); }},
        {"nested loop", signalInNestedLoop},
        {"signal in shutdown", signalInShutdown},
        {"double interrupt", doubleInterrupt},
        {"return after main", [] { return returnDuringExit(false); }},
        {"return during exit", [] { return returnDuringExit(true); }},
        {"nohup", hangUpUnderNohup},
        {"repeat after Stopped", repeatAfterStopped},
        {"controllers in turn", controllersInTurn},
        {"broken error pipe", brokenErrorPipe},
        {"all streams closed", [] { return closedStreams(STDIN_FILENO); }},
        {"output streams closed", [] { return closedStreams(STDOUT_FILENO); }},
        {"signal in a forked child", [] { return forkedChild([] { std::raise(SIGTERM); }); }},
        {"exit in a forked child", [] { return forkedChild([] { std::exit(0); }); }},
        {"pause", pauseInProbe},
        {"few descriptors", fewDescriptors},
        {"no threads", noThreads},
        {"idle", stayIdle},
    };
    return modes.at(mode)();
}

} // namespace

// A forked child has lost the other threads, so all that they held would look leaked.
extern "C" int __lsan_is_turned_off()
{
    return isForkedChild;
}

int main(int argc, char *argv[])
{
    // Whatever started the tests may have had these ignored.
    for (const int signalNumber : {SIGINT, SIGHUP, SIGPIPE})
        std::signal(signalNumber, SIG_DFL);
    std::atexit([] { std::puts("destructors"); });
    const QCoreApplication application(argc, argv);
    return runMode(QCoreApplication::arguments().value(1));
}
