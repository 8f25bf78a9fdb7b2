#include "files.h"
#include "program.h"

#include <QTemporaryFile>

using namespace Testing;

namespace {

/// The default budget for a shutdown.
constexpr auto Budget = 5s;

constexpr char HardExit[] = "without destructors";
constexpr char HardExitUnderVendor[] = R"(steward\.\w+: Exiting without destructors.*vendor)";

/// The pattern for the program's warnings from Steward that mention \a text.
QString stewardsAbout(const QString &text)
{
    return R"(steward\.\w+: .*)" + text;
}

} // namespace

/// What only a whole process shows: exit codes and the end of the application.
class tst_Process : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void ending_data()
    {
        QTest::addColumn<QString>("story");
        QTest::addColumn<QString>("warning");
        const auto row = [](const char *mode, const char *story, const char *warning = "") {
            QTest::newRow(mode) << story << warning;
        };

        row("quit", "aboutToQuit; b stop; a stop; Quit; destructors; exit 0");
        row("exit code", "b stop; a stop; Quit; destructors; exit 7");
        row("stop", "b stop; a stop; Stop; destructors; exit 0");
        row("stop with error", "b stop; a stop; Stop; destructors; exit 1");
        row("refused", "destructors; exit 1", "shutdownTimeout");
        row("disk full", "Quit; journal Failure; destructors; exit 1", "journal.*disk full");
        row("disk full and exit code", "Quit; journal Failure; destructors; exit 7", "disk full");
        row("job completes", "Completed; destructors; exit 0");
        row("job throws", "GaveUp; destructors; exit 1", "job.*boom");
        row("job interrupted", "Quit; destructors; exit 1");
        row("abandoned and released", "Quit; destructors; exit 0", "vendor");
        row("callbacks that keep finishing", "Quit; destructors; exit 0");
        row("slow continuation in a supervisor", "Quit; destructors; exit 0");
        row("stopOnQuit", "a stop; Quit; destructors; exit 0");
        row("no stopOnQuit", "Running; a stop; destructors; exit 0");
        row("child of the application", "a stop; destructors; exit 0");
        row("supervisor beside a controller", "a stop; child stop; destructors; exit 0");
        row("outlives the application", "a stop; Stopped; destructors; exit 0");
        row("supervisor at quit", "child stop; the loop has ended; destructors; exit 0");
        row("supervisor last", "a stop; child stop; destructors; exit 0");
        row("supervisor last under exec", "a stop; Quit; child stop; destructors; exit 0");
        row("supervisor unfinished under exec", "Quit; destructors; exit 1", "disk full");
        row("exit in a callback", "b stop; destructors; exit 3");
        row("last results under exec", "5 results; saved; destructors; exit 0");
        row("last results in waitForStopped", "5 results; saved; destructors; exit 0");
        row("exit with an older static", "b stop; a stop; static; destructors; exit 1");
#ifdef Q_OS_WIN // Its runtime destroys the statics that are younger than the first start() first.
        const char *const withYoungStatic = "static; b stop; a stop; destructors; exit 1";
#else
        const char *const withYoungStatic = "b stop; a stop; static; destructors; exit 1";
#endif
        row("exit", withYoungStatic);
        row("exit with the controller on another thread", withYoungStatic);
        row("exit with the controller on another thread and no event loop", withYoungStatic);
        row("no application", "InvalidState; destructors; exit 0", "Application");
    }

    void ending()
    {
        QFETCH(QString, story);
        QFETCH(QString, warning);
        if (!warning.isEmpty())
            Warnings::expect(warning);
        Warnings::allow(stewardsAbout("no licence"));
        QCOMPARE(Program(SUPERVISED_PROGRAM, {QTest::currentDataTag()}).finish(1s), story);
    }

    void aCleanQuitAlwaysReturnsFromMain_data()
    {
        QTest::addColumn<int>("runs");
        // A race that is lost one time in five slips through 40 runs one time in 7,000.
        QTest::newRow("two controllers") << 40;
        QTest::newRow("slow message handler") << 2; // This one is no race.
    }

    void aCleanQuitAlwaysReturnsFromMain()
    {
        QFETCH(int, runs);
        for (int i = 0; i < runs; ++i)
            QCOMPARE(Program(SUPERVISED_PROGRAM, {QTest::currentDataTag()}).finish(1500ms),
                     "Stop; destructors; exit 0");
    }

    void aHardExitIsAnnouncedAndIsNoSuccess()
    {
        Warnings::allow(stewardsAbout("vendor"));
        Warnings::expect(HardExitUnderVendor);
        QCOMPARE(Program(SUPERVISED_PROGRAM, {"abandoned earlier"}).finish(),
                 "Quit; hard exit; exit 1");
    }

    void aHardExitDoesNotWaitForInput()
    {
        Warnings::allow(stewardsAbout("vendor"));
        QCOMPARE(Program(SUPERVISED_PROGRAM, {"stuck reading input"}).finish(2s),
                 "Quit; vendor Timeout abandoned; hard exit; exit 1");
    }

    void aThreadThatNeverEndsIsLeftBehind()
    {
#ifdef Q_OS_WIN
        QSKIP("That thread holds the loader's lock, which every other needs to end");
#endif
        Warnings::allow(stewardsAbout("vendor"));
        QCOMPARE(Program(SUPERVISED_PROGRAM, {"a service's thread never ends"}).finish(2s),
                 "Quit; vendor Timeout abandoned; hard exit; exit 1");
        Warnings::expect(stewardsAbout("still running: .*thread_local"));
        QCOMPARE(Program(SUPERVISED_PROGRAM, {"a check's thread never ends"}).finish(2s), "exit 1");
    }

    void aStopThatOnlyWaitsCausesNoHardExit()
    {
        Warnings::expect(stewardsAbout("uploader"));
        const Stopwatch stopwatch;
        QCOMPARE(Program(SUPERVISED_PROGRAM, {"stop that never finishes"}).finish(1s),
                 "Quit; uploader Timeout abandoned; destructors; exit 1");
        QVERIFY(stopwatch.elapsed() >= 1s);
        QCOMPARE(Warnings::count(HardExit), 0);
    }

    void aHostOutlivesThePluginThatItUnloads()
    {
        QCOMPARE(Program(PLUGIN_HOST, {PLUGIN}).finish(), "used; unloaded; exit 0");
    }

    void tenThousandWorkersAllStopOnABusyMachine()
    {
        // Some may be refused a thread, or be overtaken, which makes the exit code 1.
        Warnings::allow(stewardsAbout("worker"));
        Warnings::allow("QThread::start");
        Warnings::allow("lines were lost");
        Program program(SUPERVISED_PROGRAM, {"many workers"});
        // So many threads are slow to start and to end.
        const QString story = program.finish(24 * Budget);
        QVERIFY2(story.contains(QRegularExpression("^ready; all stopped; .*exit [01]$")),
                 qPrintable(story));
    }

    void everyQueuedWriteIsSaved_data()
    {
        QTest::addColumn<QString>("story");
        QTest::newRow("journal") << "Quit; destructors; exit 0";
        QTest::newRow("journal and stuck worker")
            << "Quit; vendor Timeout abandoned; hard exit; exit 1";
    }

    void everyQueuedWriteIsSaved()
    {
        QFETCH(QString, story);
        const bool isStuck = story.contains("vendor");
        if (isStuck) {
            Warnings::expect("steward\\.service: .*vendor");
            Warnings::expect(HardExitUnderVendor);
        }
        QTemporaryFile journal;
        QVERIFY(journal.open());
        const std::chrono::milliseconds due = isStuck ? 3s : 0s; // That program's budget is 3 s.
        const Stopwatch stopwatch;
        QCOMPARE(
            Program(SUPERVISED_PROGRAM, {QTest::currentDataTag(), journal.fileName()}).finish(due),
            story);
        QVERIFY(stopwatch.elapsed() >= due);
        QCOMPARE(contentsOf(journal.fileName()).count("sale\n"), 200);
    }
};

QTEST_GUILESS_MAIN(tst_Process)
#include "tst_process.moc"
