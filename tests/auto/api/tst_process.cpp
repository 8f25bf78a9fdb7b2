#include "processes.h"
#include "testing.h"

#include <QDir>
#include <QProcess>
#include <QScopeGuard>
#include <QTemporaryFile>

#include <csignal>

using namespace Testing;

namespace {

/// The default budget for a shutdown.
constexpr auto Budget = 5s;
/// What a busy machine may add to an ending. A program that sits out a budget takes longer.
constexpr auto Slack = 2500ms;

constexpr char HardExit[] = "without destructors";
constexpr char HardExitUnderVendor[] = R"(steward\.\w+: Exiting without destructors.*vendor)";

/// The pattern for the program's warnings from Steward that mention \a text.
QString stewardsAbout(const QString &text)
{
    return R"(steward\.\w+: .*)" + text;
}

QString contentsOf(const QString &path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

/// One run of supervisedprogram, or of another program.
class Program
{
public:
    explicit Program(const QStringList &arguments, const QString &path = SUPERVISED_PROGRAM)
    {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("QT_MESSAGE_PATTERN", "%{category}: %{message}");
        environment.insert("QT_FORCE_STDERR_LOGGING", "1");
        environment.insert("LC_ALL", "C.UTF-8");
        m_process.setProcessEnvironment(environment);
        m_process.start(path, arguments);
    }

    /// Waits until the program has said "ready" \a times times.
    bool isReady(int times = 1)
    {
        return eventually([&] { return output().count("ready") >= times; });
    }

    void send(int signalNumber)
    {
        QVERIFY(m_process.processId() > 0);
        QCOMPARE(kill(pid_t(m_process.processId()), signalNumber), 0);
    }

    bool hasPendingSignal() const
    {
        return statusOf(QByteArray::number(m_process.processId()), "ShdPnd")
                   .toULongLong(nullptr, 16)
               != 0;
    }

    void writeLine() { m_process.write("\n"); }

    /// Waits for the end, which is \a due from now, and gives the output and then "exit N" or
    /// "killed by N". A program that is late gives "still running".
    QString finish(std::chrono::milliseconds due = 0ms)
    {
        if (m_process.state() != QProcess::NotRunning
            && !m_process.waitForFinished(int((due + Slack).count())))
            return output() + "still running";
        // The program's warnings, and any sanitizer's report, are judged like the test's own.
        for (const QByteArray &line : m_process.readAllStandardError().split('\n')) {
            if (!line.isEmpty())
                qWarning("%s", line.constData());
        }
        const bool exited = m_process.exitStatus() == QProcess::NormalExit;
        return output() + (exited ? "exit " : "killed by ") + QString::number(m_process.exitCode());
    }

    QString procPath() const { return "/proc/" + QString::number(m_process.processId()); }

    /// How often each thread has left the processor.
    QStringList contextSwitches() const
    {
        const QDir tasks(procPath() + "/task");
        QStringList counts;
        for (const QString &task : tasks.entryList(QDir::Dirs | QDir::NoDotAndDotDot))
            counts +=
                contentsOf(tasks.filePath(task + "/status")).split('\n').filter("ctxt_switches");
        return counts;
    }

private:
    QString output()
    {
        m_output += m_process.readAllStandardOutput();
        return QString::fromUtf8(m_output).replace('\n', "; ");
    }

    QProcess m_process;
    QByteArray m_output;
};

using Handler = void (*)(int);

Handler handlerOf(int signalNumber)
{
    struct sigaction action = {};
    sigaction(signalNumber, nullptr, &action);
    return action.sa_handler;
}

void applicationsHandler(int) { }

} // namespace

/// What only a whole process shows: exit codes, OS signals and the end of the application.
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
        row("exit", "b stop; a stop; static; destructors; exit 1");
        row("exit with the controller on another thread",
            "b stop; a stop; static; destructors; exit 1");
        row("exit with the controller on another thread and no event loop",
            "b stop; a stop; static; destructors; exit 1");
        row("exit in a forked child",
            "destructors; child exit 0; b stop; a stop; Stop; destructors; exit 0");
        if (!UnderThreadSanitizer) { // It calls no handler in the child of a process with threads.
            row("signal in a forked child",
                "child killed by 15; b stop; a stop; Stop; destructors; exit 0");
        }
        row("double interrupt", "b stop; a stop; Signal 2; destructors; exit 0");
        row("nohup", "b stop; a stop; Signal 15; destructors; exit 0");
        row("repeat after Stopped", "Signal 15; survived; killed by 15");
        row("controllers in turn",
            "Signal 15; Signal 1; Signal 2; default; default; default; destructors; exit 0");
        row("broken error pipe", "b stop; a stop; Stop; destructors; exit 0");
        row("all streams closed", "Signal 15; exit 0");
        row("output streams closed", "Signal 15; exit 0");
        row("no application", "InvalidState; destructors; exit 0", "Application");
        row("few descriptors", "some run; the others failed; destructors; exit 0", "service \\d+");
        row("no threads", "Unavailable; a stop; destructors; exit 0", "[Tt]hread");
    }

    void ending()
    {
        QFETCH(QString, story);
        QFETCH(QString, warning);
        if (!warning.isEmpty())
            Warnings::expect(warning);
        Warnings::allow(stewardsAbout("no licence"));
        QCOMPARE(Program({QTest::currentDataTag()}).finish(1s), story);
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
            QCOMPARE(Program({QTest::currentDataTag()}).finish(1500ms),
                     "Stop; destructors; exit 0");
    }

    void aHardExitIsAnnouncedAndIsNoSuccess()
    {
        Warnings::allow(stewardsAbout("vendor"));
        Warnings::expect(HardExitUnderVendor);
        QCOMPARE(Program({"abandoned earlier"}).finish(), "Quit; hard exit; exit 1");
    }

    void aStopThatOnlyWaitsCausesNoHardExit()
    {
        Warnings::expect(stewardsAbout("uploader"));
        const Stopwatch stopwatch;
        QCOMPARE(Program({"stop that never finishes"}).finish(1s),
                 "Quit; uploader Timeout abandoned; destructors; exit 1");
        QVERIFY(stopwatch.elapsed() >= 1s);
        QCOMPARE(Warnings::count(HardExit), 0);
    }

    void aHostOutlivesThePluginThatItUnloads()
    {
        QCOMPARE(Program({PLUGIN}, PLUGIN_HOST).finish(), "used; unloaded; exit 0");
    }

    void tenThousandWorkersAllStopOnABusyMachine()
    {
        // Some may be refused a thread, or be overtaken, which makes the exit code 1.
        Warnings::allow(stewardsAbout("worker"));
        Warnings::allow("QThread::start");
        Warnings::allow("lines were lost");
        Program program({"many workers"});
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
        QCOMPARE(Program({QTest::currentDataTag(), journal.fileName()}).finish(due), story);
        QVERIFY(stopwatch.elapsed() >= due);
        QCOMPARE(contentsOf(journal.fileName()).count("sale\n"), 200);
    }

    void osSignals_data()
    {
        QTest::addColumn<QString>("mode");
        QTest::addColumn<int>("number");
        QTest::addColumn<QString>("story");
        const QString orderly = "ready; b stop; a stop; Signal %1; destructors; exit 0";

        QTest::newRow("SIGTERM") << "signals" << SIGTERM << orderly.arg(SIGTERM);
        QTest::newRow("SIGINT") << "signals" << SIGINT << orderly.arg(SIGINT);
        QTest::newRow("SIGHUP") << "signals" << SIGHUP << orderly.arg(SIGHUP);
        QTest::newRow("in a nested loop") << "nested loop" << SIGTERM << orderly.arg(SIGTERM);
        QTest::newRow("not asked for") << "signals not handled" << SIGTERM << "ready; killed by 15";
    }

    void osSignals()
    {
        QFETCH(QString, mode);
        QFETCH(int, number);
        QFETCH(QString, story);
        Program program({mode});
        QVERIFY(program.isReady());
        program.send(number);
        QCOMPARE(program.finish(), story);
    }

    void onlyALateInterruptCutsAShutdownShort_data()
    {
        QTest::addColumn<int>("first");
        QTest::addColumn<int>("second");
        QTest::newRow("SIGTERM twice") << SIGTERM << SIGTERM;
        QTest::newRow("SIGINT, SIGHUP") << SIGINT << SIGHUP;
        QTest::newRow("SIGINT twice") << SIGINT << SIGINT;
        QTest::newRow("SIGTERM, SIGINT") << SIGTERM << SIGINT;
    }

    void onlyALateInterruptCutsAShutdownShort()
    {
        QFETCH(int, first);
        QFETCH(int, second);
        Program program({"signal in shutdown"});
        QVERIFY(program.isReady());
        program.send(first);
        QVERIFY(program.isReady(2));
        linger(500ms);

        program.send(second);

        if (second == SIGINT) {
            QCOMPARE(program.finish(), "ready; ready; killed by 2");
            return;
        }
        WAIT_UNTIL(!program.hasPendingSignal());
        linger();
        program.writeLine();
        QCOMPARE(program.finish(),
                 QString("ready; ready; Signal %1; destructors; exit 0").arg(first));
    }

    void handlersAreBorrowedByOneControllerAtATime()
    {
        QHash<int, Handler> usual;
        for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE})
            usual.insert(number, std::signal(number, applicationsHandler));
        const auto restore = qScopeGuard([&] {
            for (const int number : usual.keys())
                std::signal(number, usual.value(number));
        });
        const auto taken = [&] {
            QSet<int> numbers;
            for (const int number : usual.keys()) {
                if (handlerOf(number) != applicationsHandler)
                    numbers.insert(number);
            }
            return numbers;
        };
        const QSet<int> none, trapped{SIGINT, SIGTERM, SIGHUP};
        Controller plain, first({.handleSignals = true}), second({.handleSignals = true});
        VERIFY_OK(plain.start());
        QCOMPARE(taken(), none);
        VERIFY_OK(first.start());
        QCOMPARE(taken(), trapped);

        Warnings::expectAbout("handleSignals");
        QCOMPARE(second.start().kind(), Error::Kind::InvalidState);
        QCOMPARE(second.state(), Controller::State::NeverStarted);
        QCOMPARE(taken(), trapped);
        QCOMPARE(shutDown(first), Outcome());
        QCOMPARE(taken(), none);

        VERIFY_OK(second.start());
        std::raise(SIGINT);
        QCOMPARE(awaitOutcome(second),
                 (Outcome{.cause = Outcome::Cause::Signal, .signalNumber = SIGINT}));
        QCOMPARE(taken(), none);
    }

    void aPauseIsHeldAgainstNoProbe()
    {
        Program program({"pause"});
        WAIT_UNTIL(contentsOf(program.procPath() + "/status").contains("T (stopped)"));
        linger(1500ms); // Longer than the probe's timeout, and than a result stays fresh.
        program.send(SIGCONT);
        QCOMPARE(program.finish(),
                 "healthy: db Ok, pump Ok; healthy: db Ok, pump Ok; destructors; exit 0");
    }

    void anIdleControllerNeverWakes()
    {
        if (UnderThreadSanitizer)
            QSKIP("ThreadSanitizer has a thread of its own, which wakes");
        Program program({"idle"});
        QVERIFY(program.isReady());
        QVERIFY(!program.contextSwitches().isEmpty());
        // The start-up may still be settling, so look for one quiet spell.
        QStringList counts;
        Stopwatch quiet;
        const auto hasBeenQuiet = [&] {
            const QStringList now = program.contextSwitches();
            if (std::exchange(counts, now) != now)
                quiet = {};
            return quiet.elapsed() > 1500ms;
        };
        QVERIFY(eventually(hasBeenQuiet));
        program.send(SIGTERM);
        QCOMPARE(program.finish(), "ready; Signal 15; destructors; exit 0");
    }
};

QTEST_GUILESS_MAIN(tst_Process)
#include "tst_process.moc"
