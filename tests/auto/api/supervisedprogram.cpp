// The program that tst_process runs: supervisedprogram MODE [FILE]. Each mode is one small
// application, which tells on standard output what happened to it.

#include "processes.h"
#include "services.h"
#include "threadsanitizer.h"

#include <Steward/Exec>
#include <Steward/Supervisor>

#include <QDir>
#include <QEventLoop>
#include <QFile>
#include <QTimer>

#include <csignal>
#include <cstdio>
#include <map>

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

using namespace Testing;

namespace {

void say(const QString &line)
{
    std::puts(qPrintable(line));
    std::fflush(stdout);
}

void require(const Error &error)
{
    if (error)
        qFatal("%s", qPrintable(error.message()));
}

Service talkative(const QString &name)
{
    const auto stop = [name](QDeadlineTimer) {
        say(name + (QCoreApplication::instance() ? " stop" : " stop without an application"));
        return Error();
    };
    return {.name = name, .stop = stop};
}

/// Calls \a action from the event loop, once the controller is ready.
void whenReady(Controller &controller, const std::function<void()> &action)
{
    QTimer::singleShot(0, &controller, [&controller, action] {
        if (blockUntil([&] { return controller.readiness().healthy; }))
            action();
    });
}

/// Runs \a services under Steward::exec(), and tells the cause of the shutdown.
int execute(const ControllerOptions &options, const std::vector<Service> &services,
            const std::function<void(Controller &)> &action = {})
{
    Controller controller(options);
    require(addAll(controller, services));
    QObject::connect(&controller, &Controller::stopped, [](const Outcome &outcome) {
        say(nameOf(outcome.cause)
            + (outcome.signalNumber ? ' ' + QString::number(outcome.signalNumber) : QString()));
        if (!outcome.isComplete())
            say(unfinishedOf(outcome));
    });
    if (action)
        whenReady(controller, [&] { action(controller); });
    // Not flushed here: the hard exit must do that.
    return Steward::exec(controller, [] { std::puts("hard exit"); });
}

int executePair(const std::function<void(Controller &)> &action, bool handleSignals = false)
{
    return execute({.handleSignals = handleSignals}, {talkative("a"), talkative("b")}, action);
}

void quit(Controller &)
{
    QCoreApplication::quit();
}

void awaitSignal(Controller &)
{
    say("ready");
}

int quitWithLateSlot()
{
    return executePair([](Controller &) {
        QObject::connect(qApp, &QCoreApplication::aboutToQuit, [] {
            std::this_thread::sleep_for(50ms);
            say("aboutToQuit");
        });
        QCoreApplication::quit();
    });
}

int refusedStart()
{
    QTimer::singleShot(0, [] { say("the loop ran"); });
    return execute({.shutdownTimeout = 0ms}, {talkative("a")});
}

int failingFlush(int code)
{
    return execute({}, {{.name = "journal", .stop = returns(Error("disk full"))}},
                   [code](Controller &) { QCoreApplication::exit(code); });
}

int job(const std::function<Error(Context)> &run,
        const std::function<void(Controller &)> &action = {})
{
    return execute({}, {{.name = "job", .run = run, .runToCompletion = true}}, action);
}

/// Queues 200 writes to a journal and quits, with \a later added after the journal.
int journalThenQuit(const Service &later)
{
    const Shared<QFile *> journal;
    const auto start = [journal,
                        path = QCoreApplication::arguments().value(2)](const Context &context) {
        journal.set(new QFile(path, context.scope()));
        return journal.get()->open(QIODevice::WriteOnly) ? Error() : Error("cannot open");
    };
    return execute({.shutdownTimeout = 3s}, {{.name = "journal", .start = start}, later},
                   [journal](Controller &) {
                       for (int i = 0; i < 200; ++i) {
                           post(journal.get(), [journal] {
                               std::this_thread::sleep_for(100us);
                               journal.get()->write("sale\n");
                           });
                       }
                       QCoreApplication::quit();
                   });
}

/// Abandons a thread under one controller, and then runs another cleanly.
int afterAbandonment(bool released)
{
    const Gate gate;
    {
        Controller earlier({.shutdownTimeout = 50ms});
        require(launch(earlier, {{.name = "vendor", .start = blocksAt(gate)}}));
        blockUntil([&] { return gate.isReached(); });
    }
    if (released) {
        gate.open();
        // Also the helper that deletes that thread. The sanitizer has one of its own.
        blockUntil([] { return statusOf("self", "Threads").toInt() <= 1 + UnderThreadSanitizer; });
    }
    return execute({}, {}, quit);
}

/// One of the supervisor's own helpers is still at work when the controller has Stopped.
int slowContinuationInASupervisor()
{
    const Gate gate;
    Supervisor supervisor;
    require(supervisor.attach({.name = "child", .stop = blocksAt(gate)}));
    return execute({}, {supervisor.asService("children")}, [&](Controller &controller) {
        supervisor.stop().then([](const Outcome &) { std::this_thread::sleep_for(200ms); });
        gate.open();
        quit(controller);
    });
}

int plainEventLoop(bool stopOnQuit)
{
    Controller controller({.stopOnQuit = stopOnQuit});
    require(bringUp(controller, {talkative("a")}));
    QTimer::singleShot(0, &QCoreApplication::quit);
    const int code = QCoreApplication::exec();
    const std::optional<Outcome> outcome = controller.outcome();
    say(outcome ? nameOf(outcome->cause) : nameOf(controller.state()));
    return code;
}

/// Leaves it to the end of the application to stop a supervisor, which services may be using.
int supervisorBesideAController()
{
    auto *supervisor = new Supervisor(qApp);
    require(supervisor->attach(talkative("child")));
    require(supervisor->start());
    blockUntil([&] { return stateOf(*supervisor, "child") == ServiceState::Running; });
    return bringUp(*new Controller(qApp), {talkative("a")}) ? 1 : 0;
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

int secondSignal()
{
    const auto stop = [](QDeadlineTimer) {
        say("ready");
        Gate().pass();
        return Error();
    };
    return execute({.shutdownTimeout = Never, .handleSignals = true},
                   {{.name = "vendor", .stop = stop}}, awaitSignal);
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
    pthread_attr_t usual, impossible;
    pthread_getattr_default_np(&usual);
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, std::size_t(1) << 60);
    pthread_setattr_default_np(&impossible);
    Controller controller;
    say(nameOf(launch(controller, {talkative("a")}).kind()));

    pthread_setattr_default_np(&usual);
    pthread_attr_destroy(&usual);
    pthread_attr_destroy(&impossible);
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

int runMode(const QString &mode)
{
    const std::map<QString, std::function<int()>> modes = {
        {"quit", quitWithLateSlot},
        {"exit code", [] { return executePair([](Controller &) { QCoreApplication::exit(7); }); }},
        {"stop", [] { return executePair(&Controller::stop); }},
        {"stop with error",
         [] { return executePair([](Controller &c) { c.stopWithError(Error("no licence")); }); }},
        {"refused", refusedStart},
        {"disk full", [] { return failingFlush(0); }},
        {"disk full and exit code", [] { return failingFlush(7); }},
        {"job completes", [] { return job(returns()); }},
        {"job throws", [] { return job(throws()); }},
        {"job interrupted", [] { return job(untilCancelled(), quit); }},
        {"journal", [] { return journalThenQuit(idle("worker")); }},
        {"journal and stuck worker",
         [] {
             return journalThenQuit(
                 {.name = "vendor", .run = blocksAt(Gate()), .stopTimeout = 50ms});
         }},
        {"abandoned earlier", [] { return afterAbandonment(false); }},
        {"abandoned and released", [] { return afterAbandonment(true); }},
        {"slow continuation in a supervisor", slowContinuationInASupervisor},
        {"stopOnQuit", [] { return plainEventLoop(true); }},
        {"no stopOnQuit", [] { return plainEventLoop(false); }},
        {"child of the application",
         [] { return bringUp(*new Controller(qApp), {talkative("a")}) ? 1 : 0; }},
        {"supervisor beside a controller", supervisorBesideAController},
        {"signals", [] { return executePair(awaitSignal, true); }},
        {"signals not handled", [] { return executePair(awaitSignal); }},
        {"nested loop", signalInNestedLoop},
        {"second signal", secondSignal},
        {"pause", pauseInProbe},
        {"few descriptors", fewDescriptors},
        {"no threads", noThreads},
        {"idle", stayIdle},
    };
    return modes.at(mode)();
}

} // namespace

int main(int argc, char *argv[])
{
    // A shell may have started the tests with SIGINT ignored.
    std::signal(SIGINT, SIG_DFL);
    std::atexit([] { std::puts("destructors"); });
    const QString mode = argc > 1 ? argv[1] : "";

    if (mode == "no application") {
        say(nameOf(Controller().start().kind()));
        return 0;
    }
    if (mode == "outlives the application") {
        Controller controller({.stopOnQuit = false});
        {
            const QCoreApplication application(argc, argv);
            require(bringUp(controller, {talkative("a")}));
        }
        say(nameOf(controller.state()));
        return 0;
    }
    const QCoreApplication application(argc, argv);
    return runMode(mode);
}
