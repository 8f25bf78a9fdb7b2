#include "consoleevents.h"
#include "program.h"

#include <csignal>

using namespace Testing;

namespace {

/// The exit code with which these tests kill a program in Windows' place.
constexpr UINT KilledCode = 9;

void killAsWindowsWould(const Program &program)
{
    if (const HANDLE process = OpenProcess(PROCESS_TERMINATE, FALSE, DWORD(program.id()))) {
        TerminateProcess(process, KilledCode);
        CloseHandle(process);
    }
}

/// The program's top-level window of that class, or null.
HWND windowOf(const Program &program, const wchar_t *type)
{
    for (HWND window = nullptr; (window = FindWindowExW(nullptr, window, type, nullptr));) {
        DWORD owner = 0;
        if (GetWindowThreadProcessId(window, &owner) && owner == program.id())
            return window;
    }
    return nullptr;
}

HWND stewardsWindow(const Program &program)
{
    return windowOf(program, L"StewardSessionWatch");
}

bool agreesToEnd(HWND window)
{
    return SendMessageW(window, WM_QUERYENDSESSION, 0, ENDSESSION_LOGOFF) != FALSE;
}

void endSession(HWND window, bool doesEnd = true)
{
    SendMessageW(window, WM_ENDSESSION, doesEnd, ENDSESSION_LOGOFF);
}

} // namespace

/// A whole process under Windows' console events, and at the end of the session.
class tst_WindowsEndings : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void aConsoleEventBeginsTheShutdown_data()
    {
        QTest::addColumn<int>("event");
        QTest::addColumn<int>("number");
        QTest::newRow("Ctrl+C") << CTRL_C_EVENT << SIGINT;
        QTest::newRow("Ctrl+Break") << CTRL_BREAK_EVENT << SIGBREAK;
        QTest::newRow("the console closes") << CTRL_CLOSE_EVENT << SIGTERM;
        QTest::newRow("the system shuts down") << CTRL_SHUTDOWN_EVENT << SIGTERM;
    }

    void aConsoleEventBeginsTheShutdown()
    {
        QFETCH(int, event);
        QFETCH(int, number);
        Program program(WINDOWS_PROGRAM, {"handled"});
        QVERIFY(program.isReady());
        if (deliverConsoleEvent(DWORD(program.id()), event) && number == SIGTERM)
            killAsWindowsWould(program);
        QCOMPARE(program.finish(),
                 QString("ready; b stop; a stop; Signal %1; destructors; exit 0").arg(number));
    }

    void noEventIsTakenUnasked()
    {
        Program program(WINDOWS_PROGRAM, {"not handled"});
        QVERIFY(program.isReady());
        deliverConsoleEvent(DWORD(program.id()), CTRL_C_EVENT);
        const QString story = program.finish();
        QVERIFY2(story.contains(QRegularExpression("^ready; (exit|killed by) -?\\d+$")),
                 qPrintable(story));
    }

    void aClosingConsoleLeavesEveryServiceItsStop()
    {
        Warnings::allow("steward\\.\\w+: .*vendor");
        Program program(WINDOWS_PROGRAM, {"stuck shutdown"});
        QVERIFY(program.isReady());
        const std::jthread windows([&program, id = DWORD(program.id())] {
            deliverConsoleEvent(id, CTRL_CLOSE_EVENT);
            killAsWindowsWould(program);
        });
        // What follows Stopped races with the kill.
        const QString story = program.finish(Patience);
        QVERIFY2(story.startsWith("ready; ready; journal stop within 4 s; "), qPrintable(story));
    }

    void thatWaitHoldsUpNoHelpersStop()
    {
        Program program(WINDOWS_PROGRAM, {"a helper and no console"});
        QVERIFY(program.isReady());
        deliverConsoleEvent(DWORD(program.id()), CTRL_SHUTDOWN_EVENT);
        QCOMPARE(program.finish(), "ready; Signal 15; destructors; exit 0");
    }

    void eventsAreStillHeardAfterAHelpersStop()
    {
        Program program(WINDOWS_PROGRAM, {"after a helper's stop"});
        QVERIFY(program.isReady());
        deliverConsoleEvent(DWORD(program.id()), CTRL_SHUTDOWN_EVENT);
        QCOMPARE(program.finish(), "ready; Signal 15; destructors; exit 0");
    }

    void onlyALateCtrlCCutsAShutdownShort_data()
    {
        QTest::addColumn<int>("second");
        QTest::addColumn<QString>("story");
        QTest::newRow("Ctrl+Break")
            << CTRL_BREAK_EVENT << "ready; ready; stop returns; Signal 2; destructors; exit 0";
        QTest::newRow("Ctrl+C")
            << CTRL_C_EVENT
            << QString("ready; ready; killed by %1").arg(int(STATUS_CONTROL_C_EXIT));
    }

    void onlyALateCtrlCCutsAShutdownShort()
    {
        QFETCH(int, second);
        QFETCH(QString, story);
        Program program(WINDOWS_PROGRAM, {"slow shutdown"});
        QVERIFY(program.isReady());
        deliverConsoleEvent(DWORD(program.id()), CTRL_C_EVENT);
        QVERIFY(program.isReady(2));
        linger(550ms);
        deliverConsoleEvent(DWORD(program.id()), second);
        if (second != CTRL_C_EVENT)
            program.writeLine();
        QCOMPARE(program.finish(), story);
    }

    void theApplicationsHandlerIsAskedAgainAfterStopped()
    {
        const QString turn = "Signal 2; the application's handler; ";
        QCOMPARE(Program(WINDOWS_PROGRAM, {"handlers in turn"}).finish(2s),
                 turn + turn + "destructors; exit 0");
    }

    void exitEndsEvenIfItsLockHoldsAServiceUp()
    {
        Warnings::expect("steward\\.\\w+: .*late");
        QCOMPARE(Program(WINDOWS_PROGRAM, {"deadlock inside exit"}).finish(8s), "a stop; exit 1");
    }

    void exitProcessWaitsForNothing()
    {
        QCOMPARE(Program(WINDOWS_PROGRAM, {"ExitProcess"}).finish(), "exit 4");
    }

    void aThreadThatIsEndingHangsNothing_data()
    {
        QTest::addColumn<QString>("rest");
        QTest::newRow("exit as a thread ends") << "destructors; exit 0";
        QTest::newRow("stop as a thread ends") << "Stop; destructors; exit 0";
    }

    void aThreadThatIsEndingHangsNothing()
    {
        QFETCH(QString, rest);
        Warnings::allow("steward\\.\\w+: .*late");
        QStringList story =
            Program(WINDOWS_PROGRAM, {QTest::currentDataTag()}).finish(2s).split("; ");
        QVERIFY2(story.removeOne("thread ends"), qPrintable(story.join("; ")));
        QCOMPARE(story.join("; "), rest);
    }

    void aLogOffLosesNothing_data()
    {
        QTest::addColumn<QString>("mode");
        QTest::addColumn<QString>("order");
        QTest::newRow("a program without windows") << "no window"
                                                   << "Steward";
        QTest::newRow("killed once Qt's window has answered") << "a window"
                                                              << "Qt";
        QTest::newRow("Qt's window first") << "a window"
                                           << "Qt Steward";
        QTest::newRow("Qt's window last") << "a window"
                                          << "Steward Qt";
    }

    void aLogOffLosesNothing()
    {
        QFETCH(QString, mode);
        QFETCH(QString, order);
        Program program(WINDOWS_PROGRAM, {mode});
        QVERIFY(program.isReady());
        QVERIFY(agreesToEnd(stewardsWindow(program)));
        for (const QString &whose : order.split(' '))
            endSession(whose == "Qt" ? windowOf(program, L"QtStandIn") : stewardsWindow(program));
        killAsWindowsWould(program);
        QCOMPARE(program.finish(), "ready; aboutToQuit; 1 saved; Quit; child stop; exit 9");
    }

    void aboutToQuitMayBeTheOnlyWarning()
    {
        if (QT_VERSION >= QT_VERSION_CHECK(6, 5, 0))
            QSKIP("From Qt 6.5 on, an ordinary quit looks the same");
        QCOMPARE(Program(WINDOWS_PROGRAM, {"killed after aboutToQuit"}).finish(),
                 "b stop; a stop; Quit; exit 9");
    }

    void aLogOffDuringAQuitRepeatsNoSlot()
    {
        Program program(WINDOWS_PROGRAM, {"during a quit"});
        QVERIFY(program.isReady());
        const HWND window = stewardsWindow(program);
        QVERIFY(agreesToEnd(window));
        QVERIFY(SendNotifyMessageW(window, WM_ENDSESSION, TRUE, ENDSESSION_LOGOFF));
        SendMessageW(window, WM_NULL, 0, 0); // is answered once that has been taken up
        program.writeLine();
        QCOMPARE(program.finish(), "aboutToQuit; ready; stop returns; destructors; exit 0");
    }

    void aLogOffThatIsCalledOffStopsNothing()
    {
        Program program(WINDOWS_PROGRAM, {"handled"});
        QVERIFY(program.isReady());
        const HWND window = stewardsWindow(program);
        QVERIFY(!IsWindowVisible(window));
        QVERIFY(agreesToEnd(window));
        endSession(window, false);
        SendMessageW(window, WM_CLOSE, 0, 0);
        QCOMPARE(stewardsWindow(program), window);
        deliverConsoleEvent(DWORD(program.id()), CTRL_C_EVENT);
        QCOMPARE(program.finish(), "ready; b stop; a stop; Signal 2; destructors; exit 0");
    }

    void aProgramThatIsNotKilledEndsByItself()
    {
        Program program(WINDOWS_PROGRAM, {"left alive"});
        QVERIFY(program.isReady());
        QVERIFY(agreesToEnd(stewardsWindow(program)));
        endSession(stewardsWindow(program));
        QCOMPARE(program.finish(),
                 "ready; aboutToQuit; 1 saved; Quit; child stop; destructors; exit 0");
    }

    void aLogOffStopsEveryController_data()
    {
        QTest::addColumn<QString>("story");
        QTest::newRow("without stopOnQuit") << "ready; a stop; exit 9";
        QTest::newRow("inside a callback") << "ready; dialog stop; a stop; Quit; exit 1";
    }

    void aLogOffStopsEveryController()
    {
        QFETCH(QString, story);
        Program program(WINDOWS_PROGRAM, {QTest::currentDataTag()});
        QVERIFY(program.isReady());
        QVERIFY(agreesToEnd(stewardsWindow(program)));
        endSession(stewardsWindow(program));
        killAsWindowsWould(program);
        QCOMPARE(program.finish(), story);
    }
};

QTEST_GUILESS_MAIN(tst_WindowsEndings)
#include "tst_windowsendings.moc"
