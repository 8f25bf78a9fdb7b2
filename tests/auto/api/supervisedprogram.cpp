// The program that tst_process runs: supervisedprogram MODE [FILE]. Each mode is one small
// application, which tells on standard output what happened to it.

#include "processes.h"
#include "story.h"
#include "threadsanitizer.h"

#include <Steward/Handle>
#include <Steward/Supervisor>

#include <QAbstractEventDispatcher>
#include <QFile>
#include <QLoggingCategory>
#include <QScopeGuard>
#include <QThread>

#include <list>
#include <map>

#ifdef Q_OS_UNIX
#include <sys/resource.h>
#endif

using namespace Testing;

namespace {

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

/// The helpers still have work well after the deadline, but they are getting through it.
int callbacksThatKeepFinishing()
{
    static std::list<std::stop_callback<std::function<void()>>> callbacks;
    static std::mutex mutex;
    std::vector<Service> services;
    for (int i = 1; i <= 5; ++i) {
        const auto start = [i](const Context &context) {
            const std::lock_guard lock(mutex);
            callbacks.emplace_back(context.stopToken(),
                                   [i] { std::this_thread::sleep_for(i * 400ms); });
            return Error();
        };
        services.push_back({.name = QString::number(i), .start = start});
    }
    return execute({.shutdownTimeout = 1s}, services, quit);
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

/// Calls exit() as Qt does when the display server goes away. The static is as young as can be, and
/// so the first to be destroyed.
[[noreturn]] void exitWithYoungStatic()
{
    static const auto young = qScopeGuard([] { say("static"); });
    std::exit(1);
}

int exitUnderExec()
{
    return executePair([](Controller &controller) {
        QObject::disconnect(&controller, &Controller::stopped, nullptr, nullptr);
        exitWithYoungStatic();
    });
}

int exitWithOlderStatic()
{
    static const auto older = qScopeGuard([] { say("static"); });
    return executePair([](Controller &controller) {
        QObject::disconnect(&controller, &Controller::stopped, nullptr, nullptr);
        std::exit(1);
    });
}

int exitWithControllerOnAnotherThread(bool fromEventLoop)
{
    const Counter isUp;
    QThread thread;
    QObject::connect(&thread, &QThread::started, [isUp] {
        require(bringUp(*new Controller(QThread::currentThread()->eventDispatcher()),
                        {talkative("a"), talkative("b")}));
        isUp.next();
    });
    thread.start();
    blockUntil([&] { return isUp.value() > 0; });
    if (!fromEventLoop)
        exitWithYoungStatic();
    QTimer::singleShot(0, exitWithYoungStatic);
    return QCoreApplication::exec();
}

int exitInACallback()
{
    Service onMainThread = talkative("b");
    onMainThread.thread = QThread::currentThread();
    onMainThread.start = [](const Context &context) {
        QTimer::singleShot(0, context.scope(), context.guard([] { std::exit(3); }));
        return Error();
    };
    return execute({}, {onMainThread});
}

/// The supervisor is started first, and so hears aboutToQuit first.
int supervisorStopsLast(bool underExec)
{
    Supervisor supervisor;
    require(supervisor.attach(talkative("child")));
    require(supervisor.start());
    if (underExec)
        return execute({}, {talkative("a")}, quit);
    Controller controller;
    require(bringUp(controller, {talkative("a")}));
    QTimer::singleShot(0, &QCoreApplication::quit);
    return QCoreApplication::exec();
}

int supervisorLeavesWorkUnfinished()
{
    Supervisor supervisor;
    const auto stop = [](QDeadlineTimer) { return Error("disk full"); };
    require(supervisor.attach({.name = "child", .stop = stop}));
    require(supervisor.start());
    blockUntil([&] { return stateOf(supervisor, "child") == ServiceState::Running; });
    return execute({}, {idle("a")}, quit);
}

int supervisorAtQuit()
{
    Supervisor supervisor;
    require(supervisor.attach(talkative("child")));
    require(supervisor.start());
    blockUntil([&] { return stateOf(supervisor, "child") == ServiceState::Running; });
    QTimer::singleShot(0, &QCoreApplication::quit);
    const int code = QCoreApplication::exec();
    say("the loop has ended");
    return code;
}

/// The other controller stops last, at aboutToQuit, so its helper threads are only just ending when
/// Steward::exec() decides how to end.
int twoControllers()
{
    Controller other;
    require(bringUp(other, {{.name = "other", .run = untilCancelled(), .status = returns()}}));
    return execute({}, {idle("a")}, &Controller::stop);
}

/// The handler is still at work on the other controller's log when Steward::exec() decides.
int slowMessageHandler()
{
    QLoggingCategory::setFilterRules("steward.*=true");
    qInstallMessageHandler([](QtMsgType, const QMessageLogContext &, const QString &message) {
        if (message.contains("other") && message.contains("Stopped"))
            std::this_thread::sleep_for(1500ms); // longer than waitForStopped() waits for the log
    });
    return twoControllers();
}

/// The service is abandoned, but its thread is idle and runs none of the application's code.
int stopThatNeverFinishes()
{
    const auto promise = std::make_shared<QPromise<Error>>();
    promise->start();
    const auto stop = [promise](QDeadlineTimer) {
        Context::current().stoppedWhen(promise->future());
        return Error();
    };
    return execute({.shutdownTimeout = 1s}, {{.name = "uploader", .stop = stop}}, quit);
}

class Saver : public Worker
{
    Q_OBJECT

public:
    Error start(Context) override { return {}; }

    Error stop(QDeadlineTimer) override
    {
        Q_EMIT saved();
        return {};
    }

Q_SIGNALS:
    void saved();
};

/// Makes five calls and ends at once, through Steward::exec() or waitForStopped().
int lastResults(bool underExec)
{
    int results = 0;
    bool isSaved = false;
    const Handle<Saver> saver;
    Controller controller;
    require(controller.addService(saver.service("saver", [&] {
        auto worker = std::make_unique<Saver>();
        QObject::connect(worker.get(), &Saver::saved, qApp, [&] { isSaved = true; });
        return worker;
    })));
    const auto makeCalls = [&] {
        for (int i = 0; i < 5; ++i) {
            saver.call([](Saver &) { std::this_thread::sleep_for(1ms); })
                .then(qApp, [&](const Result<void> &result) {
                    std::this_thread::sleep_for(2ms);
                    results += int(!result.error);
                });
        }
    };

    int code = 0;
    if (underExec) {
        whenReady(controller, [&] {
            makeCalls();
            QCoreApplication::quit();
        });
        code = Steward::exec(controller);
    } else {
        require(bringUp(controller, {}));
        makeCalls();
        require(shutDown(controller).error);
    }
    say(QString::number(results) + " results");
    say(isSaved ? "saved" : "no signal");
    return code;
}

/// Ten thousand, or as many as the system allows. Each takes a thread and a descriptor.
int affordableWorkers()
{
#ifdef Q_OS_WIN
    return 1'000; // A process may have 10,000 windows, and each event loop and timer takes one.
#else
    rlim_t count = UnderSanitizer ? 500 : 10'000;
    for (const auto resource : {RLIMIT_NOFILE, RLIMIT_NPROC}) {
        rlimit limit{};
        getrlimit(resource, &limit);
        limit.rlim_cur = limit.rlim_max;
        setrlimit(resource, &limit);
        count = std::min(count, limit.rlim_max / 4 * 3);
    }
    return int(count);
#endif
}

int manyWorkers()
{
    static std::atomic<int> started = 0, stopped = 0;
    class Counted : public Worker
    {
        Error start(Context) override
        {
            ++started;
            return {};
        }

        Error stop(QDeadlineTimer) override
        {
            ++stopped;
            return {};
        }
    };

    const int count = affordableWorkers();
    // Too short for a turn each. The half that they then share has room for a noisy machine.
    Controller controller({.shutdownTimeout = 10s});
    for (int i = 0; i < count; ++i) {
        require(controller.addService(workerService("worker " + QString::number(i),
                                                    [] { return std::make_unique<Counted>(); })));
    }

    // These keep every core busy from the quit until the last stop.
    std::vector<std::jthread> rivals;
    const Gate quitting;
    for (int i = 0; i < 2 * QThread::idealThreadCount(); ++i) {
        rivals.emplace_back([quitting](const std::stop_token &token) {
            quitting.pass();
            while (!token.stop_requested() && stopped < started) { }
        });
    }
    // A container may refuse threads well within the limits, and those Workers fail.
    const auto isSettled = [](const ServiceInfo &info) {
        return info.state == ServiceState::Running || info.state == ServiceState::Failed;
    };
    QTimer poll;
    poll.callOnTimeout([&] {
        if (!std::ranges::all_of(controller.services(), isSettled))
            return;
        poll.stop();
        say("ready");
        quitting.open();
        QCoreApplication::quit();
    });
    poll.start(100ms);

    const auto report = [] {
        say(started > 0 && stopped == started
                ? QString("all stopped")
                : QString("%1 of %2 stopped").arg(stopped.load()).arg(started.load()));
    };
    const int code = Steward::exec(controller, report);
    quitting.open();
    report();
    return code;
}

/// The read holds the lock of the standard input.
int stuckReadingInput()
{
    const auto scan = [](const Context &) { return Error(QString::number(std::getchar())); };
    return execute({.shutdownTimeout = 200ms}, {{.name = "vendor", .run = scan}}, quit);
}

void keepThisThreadFromEnding()
{
    struct Stuck
    {
        ~Stuck() { std::this_thread::sleep_for(1h); }
    };
    static thread_local const Stuck connection;
}

int serviceThreadNeverEnds()
{
    const auto start = [](const Context &) {
        keepThisThreadFromEnding();
        return Error();
    };
    return execute({.shutdownTimeout = 500ms}, {{.name = "vendor", .start = start}}, quit);
}

int checkThreadNeverEnds()
{
    const auto check = [](const std::stop_token &) {
        keepThisThreadFromEnding();
        return CheckResult();
    };
    Controller controller({.shutdownTimeout = 200ms});
    require(controller.addHealthCheck({.name = "disk", .check = check}));
    whenReady(controller, &QCoreApplication::quit);
    return Steward::exec(controller);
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
        {"exit", exitUnderExec},
        {"exit with an older static", exitWithOlderStatic},
        {"exit with the controller on another thread",
         [] { return exitWithControllerOnAnotherThread(true); }},
        {"exit with the controller on another thread and no event loop",
         [] { return exitWithControllerOnAnotherThread(false); }},
        {"supervisor at quit", supervisorAtQuit},
        {"exit in a callback", exitInACallback},
        {"supervisor last", [] { return supervisorStopsLast(false); }},
        {"supervisor last under exec", [] { return supervisorStopsLast(true); }},
        {"supervisor unfinished under exec", supervisorLeavesWorkUnfinished},
        {"two controllers", twoControllers},
        {"slow message handler", slowMessageHandler},
        {"stop that never finishes", stopThatNeverFinishes},
        {"last results under exec", [] { return lastResults(true); }},
        {"last results in waitForStopped", [] { return lastResults(false); }},
        {"callbacks that keep finishing", callbacksThatKeepFinishing},
        {"many workers", manyWorkers},
        {"stuck reading input", stuckReadingInput},
        {"a service's thread never ends", serviceThreadNeverEnds},
        {"a check's thread never ends", checkThreadNeverEnds},
    };
    return modes.at(mode)();
}

} // namespace

int main(int argc, char *argv[])
{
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

#include "supervisedprogram.moc"
