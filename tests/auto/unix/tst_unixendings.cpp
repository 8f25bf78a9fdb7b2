#include "files.h"
#include "processes.h"
#include "program.h"

#include <QDir>
#include <QScopeGuard>

#include <csignal>

using namespace Testing;

namespace {

void send(const Program &program, int signalNumber)
{
    QVERIFY(program.id() > 0);
    QCOMPARE(kill(pid_t(program.id()), signalNumber), 0);
}

bool hasPendingSignal(const Program &program)
{
    return statusOf(QByteArray::number(program.id()), "ShdPnd").toULongLong(nullptr, 16) != 0;
}

QString procPath(const Program &program)
{
    return "/proc/" + QString::number(program.id());
}

/// How often each thread has left the processor.
QStringList contextSwitches(const Program &program)
{
    const QDir tasks(procPath(program) + "/task");
    QStringList counts;
    for (const QString &task : tasks.entryList(QDir::Dirs | QDir::NoDotAndDotDot))
        counts += QString::fromUtf8(contentsOf(tasks.filePath(task + "/status")))
                      .split('\n')
                      .filter("ctxt_switches");
    return counts;
}

using Handler = void (*)(int);

Handler handlerOf(int signalNumber)
{
    struct sigaction action = {};
    sigaction(signalNumber, nullptr, &action);
    return action.sa_handler;
}

void applicationsHandler(int) { }

} // namespace

/// A whole process under Unix's signals, forks and limits.
class tst_UnixEndings : public QObject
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

        row("exit in a forked child",
            "destructors; child exit 0; b stop; a stop; Stop; destructors; exit 0");
        if (!UnderThreadSanitizer) { // It calls no handler in the child of a process with threads.
            row("signal in a forked child",
                "child killed by 15; b stop; a stop; Stop; destructors; exit 0");
        }
        row("double interrupt", "b stop; a stop; Signal 2; destructors; exit 0");
        row("return after main", "destructors; exit 0");
        row("return during exit", "destructors; exit 0");
        row("nohup", "b stop; a stop; Signal 15; destructors; exit 0");
        row("repeat after Stopped", "Signal 15; survived; killed by 15");
        row("controllers in turn",
            "Signal 15; Signal 1; Signal 2; default; default; default; destructors; exit 0");
        row("broken error pipe", "b stop; a stop; Stop; destructors; exit 0");
        row("all streams closed", "Signal 15; exit 0");
        row("output streams closed", "Signal 15; exit 0");
        row("few descriptors", "some run; the others failed; destructors; exit 0", "service \\d+");
        row("no threads", "Unavailable; a stop; destructors; exit 0", "[Tt]hread");
    }

    void ending()
    {
        QFETCH(QString, story);
        QFETCH(QString, warning);
        if (!warning.isEmpty())
            Warnings::expect(warning);
        QCOMPARE(Program(UNIX_PROGRAM, {QTest::currentDataTag()}).finish(1s), story);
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
        Program program(UNIX_PROGRAM, {mode});
        QVERIFY(program.isReady());
        send(program, number);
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
        Program program(UNIX_PROGRAM, {"signal in shutdown"});
        QVERIFY(program.isReady());
        send(program, first);
        QVERIFY(program.isReady(2));
        linger(500ms);

        send(program, second);

        if (second == SIGINT) {
            QCOMPARE(program.finish(), "ready; ready; killed by 2");
            return;
        }
        WAIT_UNTIL(!hasPendingSignal(program));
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
        Program program(UNIX_PROGRAM, {"pause"});
        WAIT_UNTIL(contentsOf(procPath(program) + "/status").contains("T (stopped)"));
        linger(1500ms); // Longer than the probe's timeout, and than a result stays fresh.
        send(program, SIGCONT);
        QCOMPARE(program.finish(),
                 "healthy: db Ok, pump Ok; healthy: db Ok, pump Ok; destructors; exit 0");
    }

    void anIdleControllerNeverWakes()
    {
        if (UnderThreadSanitizer)
            QSKIP("ThreadSanitizer has a thread of its own, which wakes");
        Program program(UNIX_PROGRAM, {"idle"});
        QVERIFY(program.isReady());
        QVERIFY(!contextSwitches(program).isEmpty());
        // The start-up may still be settling, so look for one quiet spell.
        QStringList counts;
        Stopwatch quiet;
        const auto hasBeenQuiet = [&] {
            const QStringList now = contextSwitches(program);
            if (std::exchange(counts, now) != now)
                quiet = {};
            return quiet.elapsed() > 1500ms;
        };
        QVERIFY(eventually(hasBeenQuiet));
        send(program, SIGTERM);
        QCOMPARE(program.finish(), "ready; Signal 15; destructors; exit 0");
    }
};

QTEST_GUILESS_MAIN(tst_UnixEndings)
#include "tst_unixendings.moc"
