// The program that tst_windowsendings runs: windowsprogram MODE. Each mode is one small
// application.

#include "consoleevents.h"
#include "importhook.h"
#include "story.h"

#include <Steward/Handle>
#include <Steward/Process>
#include <Steward/Supervisor>

#include <map>

using namespace Testing;

namespace {

void awaitEvent(Controller &)
{
    say("ready");
}

/// Lasts until the test writes a line.
Error stopAtNextLine(QDeadlineTimer)
{
    say("ready");
    std::getchar();
    say("stop returns");
    return {};
}

int slowShutdown()
{
    return execute({.shutdownTimeout = Never, .handleSignals = true},
                   {{.name = "vendor", .stop = stopAtNextLine}}, awaitEvent);
}

int stuckShutdown()
{
    const auto save = [](QDeadlineTimer deadline) {
        say(deadline < QDeadlineTimer(4s) ? "journal stop within 4 s" : "journal stop");
        return Error();
    };
    return execute({.shutdownTimeout = Never, .handleSignals = true},
                   {{.name = "journal", .stop = save}, {.name = "vendor", .stop = stopAtNextLine}},
                   awaitEvent);
}

/// As a system service. Its helper is this program, which ends with its input.
int helperAndNoConsole()
{
    FreeConsole();
    const Process helper{QCoreApplication::applicationFilePath(), {"helper"}};
    return execute({.handleSignals = true}, {processService("helper", helper)}, awaitEvent);
}

BOOL WINAPI applicationsHandler(DWORD)
{
    say("the application's handler");
    return TRUE;
}

void pressCtrlC()
{
    deliverConsoleEvent(GetCurrentProcessId(), CTRL_C_EVENT);
}

int handlersInTurn()
{
    for (int turn = 0; turn < 2; ++turn) {
        SetConsoleCtrlHandler(applicationsHandler, TRUE);
        Controller controller({.handleSignals = true});
        require(controller.start());
        const Stopwatch sinceFirst;
        pressCtrlC();
        tell(awaitOutcome(controller));
        if (sinceFirst.elapsed() < 250ms)
            pressCtrlC(); // a repeat
        std::this_thread::sleep_for(550ms);
        pressCtrlC();
    }
    return 0;
}

/// Stands in for a window of Qt GUI's, and answers the end of the session as that does.
void openQtWindow()
{
    WNDCLASSW type{};
    type.lpszClassName = L"QtStandIn";
    type.lpfnWndProc = [](HWND window, UINT message, WPARAM wParam, LPARAM lParam) {
        if (message == WM_ENDSESSION && wParam) {
            QMetaObject::invokeMethod(qApp, "aboutToQuit");
            QCoreApplication::quit();
        }
        return DefWindowProcW(window, message, wParam, lParam);
    };
    RegisterClassW(&type);
    CreateWindowW(type.lpszClassName, L"", WS_POPUP, 0, 0, 1, 1, nullptr, nullptr, nullptr,
                  nullptr);
}

class Journal : public Worker
{
public:
    Error start(Context) override { return {}; }

    Error stop(QDeadlineTimer) override
    {
        std::this_thread::sleep_for(200ms);
        say(QString::number(entries) + " saved");
        return {};
    }

    int entries = 0;
};

/// Has a journal that gets its last entry from a slot of aboutToQuit, and a Supervisor beside it.
/// What the end of the session is to interrupt goes in \a meanwhile.
int desktop(const std::function<void()> &meanwhile)
{
    Supervisor supervisor;
    require(supervisor.attach(talkative("child")));
    require(supervisor.start());
    blockUntil([&] { return stateOf(supervisor, "child") == ServiceState::Running; });

    const Handle<Journal> journal;
    const Service service = journal.service("journal", [] { return std::make_unique<Journal>(); });
    return execute({}, {service}, [&](Controller &) {
        QObject::connect(qApp, &QCoreApplication::aboutToQuit, [journal] {
            say("aboutToQuit");
            journal.post([](Journal &worker) { ++worker.entries; });
        });
        meanwhile();
    });
}

/// With no return to the main loop, as if Windows killed the process at once.
[[noreturn]] void pumpMessagesForEver()
{
    say("ready");
    for (MSG message{};; DispatchMessageW(&message))
        GetMessageW(&message, nullptr, 0, 0);
}

int withoutStopOnQuit()
{
    Controller controller({.stopOnQuit = false});
    require(bringUp(controller, {talkative("a")}));
    pumpMessagesForEver();
}

/// The news comes to a dialog that a service on the main thread has opened.
int insideACallback()
{
    Service dialog = talkative("dialog");
    dialog.thread = QThread::currentThread();
    dialog.start = [](const Context &context) {
        QTimer::singleShot(100ms, context.scope(), context.guard([] { pumpMessagesForEver(); }));
        return Error();
    };
    return execute({}, {talkative("a"), dialog});
}

/// The session ends while an ordinary quit waits for a service.
int duringAQuit()
{
    QObject::connect(qApp, &QCoreApplication::aboutToQuit, [] { say("aboutToQuit"); });
    Controller controller;
    require(bringUp(controller, {{.name = "vendor", .stop = stopAtNextLine}}));
    QTimer::singleShot(0, &QCoreApplication::quit);
    return QCoreApplication::exec();
}

/// Qt GUI was told, and the process is killed before any other window is.
int killedAfterAboutToQuit()
{
    return executePair([](Controller &) {
        QMetaObject::invokeMethod(qApp, "aboutToQuit");
        TerminateProcess(GetCurrentProcess(), 9);
    });
}

/// During exit(), the first thread that reaches a static object blocks inside its initialisation.
/// The main thread then waits for that.
int deadlockInsideExit()
{
    const auto useStatic = [] { static const QString text = QString::number(1); };
    const auto stop = [useStatic](QDeadlineTimer) {
        useStatic();
        return Error();
    };
    Controller controller({.shutdownTimeout = 1s});
    require(addAll(controller, {talkative("a"), {.name = "late", .stop = stop}}));
    whenReady(controller, [] { std::exit(0); });
    return Steward::exec(controller, useStatic);
}

/// A thread_local object that announces its destruction, and then takes its time.
struct SlowToDestroy
{
    ~SlowToDestroy()
    {
        hasBegun = true;
        std::this_thread::sleep_for(500ms);
        say("thread ends");
    }

    static inline std::atomic<bool> hasBegun = false;
};

/// Lets a check return after its controller is gone, and returns as its thread is ending.
void leaveAThreadEnding()
{
    const Gate gate;
    const auto check = [gate](const std::stop_token &) {
        static thread_local const SlowToDestroy slow;
        gate.pass();
        return CheckResult();
    };
    {
        Controller controller({.shutdownTimeout = 100ms});
        require(controller.addHealthCheck({.name = "late", .check = check, .timeout = Never}));
        require(controller.start());
        blockUntil([&] { return gate.isReached(); });
    }
    gate.open();
    blockUntil([] { return SlowToDestroy::hasBegun.load(); });
}

int exitAsAThreadEnds()
{
    leaveAThreadEnding();
    return 0;
}

int stopAsAThreadEnds()
{
    Controller controller;
    require(bringUp(controller, {idle("a")}));
    leaveAThreadEnding();
    controller.stop();
    tell(awaitOutcome(controller));
    return 0;
}

/// Windows forgets a process's handlers when that leaves a console, which Wine does not.
struct ForgetfulConsole
{
    static BOOL WINAPI setHandler(PHANDLER_ROUTINE routine, BOOL adds)
    {
        handler = routine;
        return SetConsoleCtrlHandler(routine, adds);
    }

    static BOOL WINAPI leave()
    {
        SetConsoleCtrlHandler(handler, FALSE);
        hasLeft = true;
        return FreeConsole();
    }

    static inline std::atomic<PHANDLER_ROUTINE> handler = nullptr;
    static inline std::atomic<bool> hasLeft = false;
    const ImportHook setting{stewardsModule(), "SetConsoleCtrlHandler", setHandler};
    const ImportHook leaving{stewardsModule(), "FreeConsole", leave};
};

/// As a system service. Its helper is this program, which ends soon after its input.
int afterAHelpersStop()
{
    FreeConsole();
    const ForgetfulConsole console;
    const Process helper{QCoreApplication::applicationFilePath(), {"slow helper"}};
    return execute({.handleSignals = true}, {processService("helper", helper)},
                   [](Controller &controller) {
                       require(controller.stopService("helper").result());
                       say(ForgetfulConsole::hasLeft ? "ready" : "no console was joined");
                   });
}

int slowHelper()
{
    std::getchar();
    std::this_thread::sleep_for(1500ms);
    return 0;
}

int runMode(const QString &mode)
{
    const std::map<QString, std::function<int()>> modes = {
        {"handled", [] { return executePair(awaitEvent, true); }},
        {"not handled", [] { return executePair(awaitEvent); }},
        {"slow shutdown", slowShutdown},
        {"stuck shutdown", stuckShutdown},
        {"handlers in turn", handlersInTurn},
        {"no window", [] { return desktop(pumpMessagesForEver); }},
        {"a window",
         [] {
             return desktop([] {
                 openQtWindow();
                 pumpMessagesForEver();
             });
         }},
        {"left alive", [] { return desktop([] { say("ready"); }); }},
        {"without stopOnQuit", withoutStopOnQuit},
        {"inside a callback", insideACallback},
        {"deadlock inside exit", deadlockInsideExit},
        {"ExitProcess", [] { return executePair([](Controller &) { ExitProcess(4); }); }},
        {"exit as a thread ends", exitAsAThreadEnds},
        {"stop as a thread ends", stopAsAThreadEnds},
        {"after a helper's stop", afterAHelpersStop},
        {"slow helper", slowHelper},
        {"during a quit", duringAQuit},
        {"a helper and no console", helperAndNoConsole},
        {"helper", [] { return std::getchar() == EOF ? 0 : 1; }},
        {"killed after aboutToQuit", killedAfterAboutToQuit},
    };
    return modes.at(mode)();
}

} // namespace

int main(int argc, char *argv[])
{
    SetConsoleCtrlHandler(nullptr,
                          FALSE); // Whatever started the tests may have had Ctrl+C ignored.
    std::atexit([] { std::puts("destructors"); });
    const QCoreApplication application(argc, argv);
    return runMode(QCoreApplication::arguments().value(1));
}
