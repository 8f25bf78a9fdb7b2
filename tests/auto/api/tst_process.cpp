#include "testing.h"

#include <QDir>
#include <QProcess>
#include <QScopeGuard>
#include <QTemporaryFile>

#include <csignal>

using namespace Testing;

namespace {

QString contentsOf(const QString &path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

/// One run of supervisedprogram.
class Program
{
public:
    explicit Program(const QStringList &arguments)
    {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("QT_MESSAGE_PATTERN", "%{category}: %{message}");
        environment.insert("QT_FORCE_STDERR_LOGGING", "1");
        environment.insert("LC_ALL", "C.UTF-8");
        m_process.setProcessEnvironment(environment);
        m_process.start(SUPERVISED_PROGRAM, arguments);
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

    /// Waits for the end, and gives the output and then "exit N" or "killed by N".
    QString finish()
    {
        if (!eventually([&] { return m_process.state() == QProcess::NotRunning; }))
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
        row("abandoned earlier", "Quit; hard exit; exit 0", "vendor");
        row("abandoned and released", "Quit; destructors; exit 0", "vendor");
        row("slow continuation in a supervisor", "Quit; destructors; exit 0");
        row("stopOnQuit", "a stop; Quit; destructors; exit 0");
        row("no stopOnQuit", "Running; a stop; destructors; exit 0");
        row("child of the application", "a stop; destructors; exit 0");
        row("supervisor beside a controller", "a stop; child stop; destructors; exit 0");
        row("outlives the application", "a stop; Stopped; destructors; exit 0");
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
        Warnings::allow("steward\\.\\w+: .*(no licence|without running)");
        QCOMPARE(Program({QTest::currentDataTag()}).finish(), story);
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
        if (story.contains("vendor"))
            Warnings::expect("steward\\.service: .*vendor");
        QTemporaryFile journal;
        QVERIFY(journal.open());
        QCOMPARE(Program({QTest::currentDataTag(), journal.fileName()}).finish(), story);
        QCOMPARE(contentsOf(journal.fileName()).count("sale\n"), 200);
    }

    void osSignals_data()
    {
        QTest::addColumn<QString>("mode");
        QTest::addColumn<QList<int>>("numbers");
        QTest::addColumn<QString>("story");
        const QString orderly = "ready; b stop; a stop; Signal %1; destructors; exit 0";

        QTest::newRow("SIGTERM") << "signals" << QList{SIGTERM} << orderly.arg(SIGTERM);
        QTest::newRow("SIGINT") << "signals" << QList{SIGINT} << orderly.arg(SIGINT);
        QTest::newRow("in a nested loop")
            << "nested loop" << QList{SIGTERM} << orderly.arg(SIGTERM);
        QTest::newRow("not asked for")
            << "signals not handled" << QList{SIGTERM} << "ready; killed by 15";
        QTest::newRow("twice") << "second signal" << QList{SIGTERM, SIGTERM}
                               << "ready; ready; killed by 15";
        QTest::newRow("one of each")
            << "second signal" << QList{SIGTERM, SIGINT} << "ready; ready; killed by 2";
    }

    void osSignals()
    {
        QFETCH(QString, mode);
        QFETCH(QList<int>, numbers);
        QFETCH(QString, story);
        Program program({mode});
        for (int i = 0; i < numbers.size(); ++i) {
            QVERIFY(program.isReady(i + 1));
            program.send(numbers.at(i));
        }
        QCOMPARE(program.finish(), story);
    }

    void handlersAreBorrowedByOneControllerAtATime()
    {
        const Handler interrupt = std::signal(SIGINT, applicationsHandler);
        const Handler terminate = std::signal(SIGTERM, applicationsHandler);
        const auto restore = qScopeGuard([&] {
            std::signal(SIGINT, interrupt);
            std::signal(SIGTERM, terminate);
        });
        const auto taken = [] {
            return int(handlerOf(SIGINT) != applicationsHandler)
                   + int(handlerOf(SIGTERM) != applicationsHandler);
        };
        Controller plain, first({.handleSignals = true}), second({.handleSignals = true});
        VERIFY_OK(plain.start());
        QCOMPARE(taken(), 0);
        VERIFY_OK(first.start());
        QCOMPARE(taken(), 2);

        Warnings::expectAbout("handleSignals");
        QCOMPARE(second.start().kind(), Error::Kind::InvalidState);
        QCOMPARE(second.state(), Controller::State::NeverStarted);
        QCOMPARE(taken(), 2);
        QCOMPARE(shutDown(first), Outcome());
        QCOMPARE(taken(), 0);

        VERIFY_OK(second.start());
        std::raise(SIGINT);
        QCOMPARE(awaitOutcome(second),
                 (Outcome{.cause = Outcome::Cause::Signal, .signalNumber = SIGINT}));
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
