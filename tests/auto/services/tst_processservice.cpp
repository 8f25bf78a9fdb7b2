#include "futures.h"
#include "helper.h"
#include "memory.h"
#include "processes.h"
#include "testing.h"

#include <Steward/ServiceKind>

#include <QTemporaryDir>
#include <QTimer>

using namespace Testing;
using Kind = Error::Kind;

const bool IsOnWindows = QSysInfo::kernelType() == "winnt";

class tst_ProcessService : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void itRunsUntilItIsStopped_data()
    {
        QTest::addColumn<QStringList>("arguments");
        QTest::addColumn<bool>("onThisThread");
        QTest::newRow("ended by the signal") << QStringList{"idle"} << false;
        QTest::newRow("exits with 0") << QStringList{"obey", "0"} << false;
        QTest::newRow("exits as a shell does") << QStringList{"obey", "143"} << false;
        QTest::newRow("on a borrowed thread") << QStringList{"idle"} << true;
    }

    void itRunsUntilItIsStopped()
    {
        QFETCH(QStringList, arguments);
        QFETCH(bool, onThisThread);
        const Helper helper;
        Service service = helper.service(arguments);
        service.thread = onThisThread ? thread() : nullptr;
        auto controller = std::make_unique<Controller>(ControllerOptions{Patience});
        const QFuture<Outcome> done = controller->done();
        VERIFY_OK(launch(*controller, {service}));
        WAIT_UNTIL(helper.hasPrinted(1) && controller->isReady());
        QVERIFY(isAlive(helper.pid()));
        QEventLoop loop;
        QTimer::singleShot(0, &loop, [&] {
            controller.reset();
            loop.quit();
        });
        loop.exec();
        QCOMPARE(resultOf(done), Outcome());
        QVERIFY(!isAlive(helper.pid()));
    }

    void aProgramThatCannotBeLaunchedIsNamed()
    {
        const QTemporaryDir directory;
        QFile text(directory.filePath("not-executable"));
        QVERIFY(text.open(QIODevice::WriteOnly));
        for (const QString &program :
             {text.fileName(), directory.filePath("missing"), QString("no-such-helper")}) {
            Warnings::expectAbout(program);
            Controller controller;
            VERIFY_OK(launch(controller, {processService("helper", {program})}));
            WAIT_COMPARE(controller.state(), Controller::State::UnableToStart);
            QVERIFY(infoOf(controller, "helper").error.message().contains(program));
        }
    }

    void badDescriptionsAreRefused()
    {
        Warnings::expectAbout("helper");
        Controller controller;
        for (const Process &process :
             {Process(), Process{"ls", {"a", QString(QChar(0))}},
#ifdef Q_OS_UNIX
              Process{.program = "ls",
              .successCodes =
                      { 256 }},
#endif
              Process{.program = "ls", .successCodes = {1}, .permanentCodes = {1}},
              Process{.program = "ls", .stopSignal = 0}}) {
            QCOMPARE(controller.addService(processService("helper", process)).kind(),
                     Kind::InvalidConfiguration);
        }
        VERIFY_OK(launch(controller, {Helper().service({"idle"}, [](QProcess &p) { p.start(); })}));
        WAIT_COMPARE(stateOf(controller, "helper"), ServiceState::Failed);
        QCOMPARE(infoOf(controller, "helper").error.kind(), Kind::InvalidConfiguration);
    }

    void anEndThatWasNotAskedForFailsTheRun_data()
    {
        QTest::addColumn<QStringList>("arguments");
        QTest::addColumn<QString>("how");
        QTest::addColumn<QString>("errors");
        QTest::newRow("success") << QStringList{"exit", "0"} << "exited with code 0"
                                 << "unread";
        QTest::newRow("code") << QStringList{"exit", "3"} << "exited with code 3"
                              << "read";
        QTest::newRow("lines") << QStringList{"exit", "3"} << "exited with code 3"
                               << "merged";
#ifdef Q_OS_WIN
        const char *const crashed = "crashed with 0xC0000005 (access violation)";
#else
        const char *const crashed = "was ended by signal 6";
#endif
        QTest::newRow("crash") << QStringList{"crash"} << crashed << "unread";
    }

    void anEndThatWasNotAskedForFailsTheRun()
    {
        QFETCH(QStringList, arguments);
        QFETCH(QString, how);
        QFETCH(QString, errors);
        Warnings::expectAbout("helper");
        const Helper helper;
        const Log read;
        const auto configure = [=](QProcess &process) {
            if (errors == "merged")
                process.setProcessChannelMode(QProcess::MergedChannels);
            if (errors != "read")
                return;
            connect(&process, &QProcess::readyReadStandardError,
                    [&process, read] { read.add(process.readAllStandardError()); });
        };
        Controller controller;
        VERIFY_OK(launch(controller, {helper.service(arguments, configure)}));
        WAIT_COMPARE(stateOf(controller, "helper"), ServiceState::Failed);
        const QStringList chain = infoOf(controller, "helper").error.chain();
        QVERIFY2(chain.first().startsWith("'" HELPER_PROGRAM "' " + how), qPrintable(chain[0]));
        QCOMPARE(chain.last(),
                 errors == "merged" ? helper.lines.entries().join('\n') : QString("out of paper"));
        QCOMPARE(read.entries().join(""), errors == "read" ? "out of paper\n" : "");
    }

    void anExitDuringAHandshakeFailsTheRun()
    {
        Warnings::expectAbout("helper");
        const auto shakeHands = [](QProcess &process) {
            process.setProcessChannelMode(QProcess::MergedChannels);
            connect(&process, &QProcess::readyRead, [&process] { process.readAll(); });
            connect(&process, &QProcess::started, [&process] { process.waitForFinished(); });
        };
        Controller controller;
        VERIFY_OK(launch(controller,
                         {processService("helper", {HELPER_PROGRAM, {"exit", "3"}, shakeHands})}));
        WAIT_COMPARE(stateOf(controller, "helper"), ServiceState::Failed);
        QVERIFY(infoOf(controller, "helper").error.message().endsWith("\nout of paper"));
    }

    void aHelperThatFailsAtOnceBacksOffQuietly()
    {
        Warnings::expectAbout("helper");
        Service service = Helper().service({"exit", "1"});
        service.restartPolicy = {.maxRestarts = 10, .initialBackoff = 1ms, .maxBackoff = 8ms};
        Controller controller;
        const Recorder recorder(controller);
        VERIFY_OK(launch(controller, {service}));
        WAIT_COMPARE(recorder.events.size(), 11);
        for (int i = 0; i < 10; ++i)
            QCOMPARE(recorder.events[i].retryIn.count(), std::min(1 << i, 8));
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(Warnings::count(Warnings::about("helper")), 6);
    }

    void argumentsAndTheEnvironmentArriveButNotSystemds()
    {
        const std::array names{"NOTIFY_SOCKET", "WATCHDOG_PID", "WATCHDOG_USEC", "KEPT"};
        for (const char *name : names)
            qputenv(name, "1");
        const auto restore = qScopeGuard([&] { std::ranges::for_each(names, qunsetenv); });
        const auto add = [](QProcess &process) {
            QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
            environment.insert("ADDED", "1");
            process.setProcessEnvironment(environment);
        };
        const Helper plain, configured;
        Service second = configured.service({"echo"}, add);
        second.name = "second";
        Controller controller;
        VERIFY_OK(launch(controller,
                         {plain.service({"echo", "a b", "", "$HOME;*", "\"'\\", "é"}), second}));
        WAIT_UNTIL(plain.hasPrinted(2) && configured.hasPrinted(2));
        QCOMPARE(plain.lines.entries().last(), "[a b][][$HOME;*][\"'\\][é];;;KEPT;;");
        QCOMPARE(configured.lines.entries().last(), ";;;KEPT;ADDED;");
    }

    void anAddedStartComesBeforeTheProgramAndAnAddedStopAfterIt()
    {
        const Log log;
        const auto note = [log](const auto &) {
            const QProcess *process = currentProcess();
            log.add(process ? nameOf(process->state()) : "none");
            return Error();
        };
        const Helper helper;
        Service service = helper.service({"obey", "0"});
        service.start = note;
        service.stop = note;
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(launch(controller, {service}));
        WAIT_UNTIL(helper.hasPrinted(1));
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(log.text(), "none, NotRunning");
    }

    void itGetsItsLastInputAndItsLastWordIsHeard()
    {
        Warnings::expectAbout("disk full");
        const Helper helper;
        Service service = helper.service({"obey", "4"});
        ServiceKind kind = *service.kind;
        kind.stop = [stop = kind.stop](QDeadlineTimer deadline) {
            currentProcess()->write("disk full");
            return stop(deadline);
        };
        service.kind = std::make_shared<ServiceKind>(kind);
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(launch(controller, {service}));
        WAIT_UNTIL(helper.hasPrinted(1));
        QVERIFY(!currentProcess());
        QCOMPARE(shutDown(controller).unfinished.value(0).error.message(),
                 "'" HELPER_PROGRAM "' exited with code 4: disk full");
    }

    void oneThatIgnoresSigtermIsKilledBeforeTheDeadline_data()
    {
        QTest::addColumn<bool>("isRestarting");
        QTest::newRow("running") << false;
        QTest::newRow("stopping with more time") << true;
    }

    void oneThatIgnoresSigtermIsKilledBeforeTheDeadline()
    {
        Warnings::expectAbout("was killed");
        const Helper helper;
        QFETCH(bool, isRestarting);
        Service service = helper.service({"deaf"});
        service.stopTimeout = Never;
        Controller controller({.shutdownTimeout = 2500ms});
        VERIFY_OK(bringUp(controller, {service}));
        WAIT_UNTIL(helper.hasPrinted(1));
        if (isRestarting)
            VERIFY_OK(controller.restartService("helper"));
        const Stopwatch stopwatch;
        QCOMPARE(unfinishedOf(shutDown(controller)), "helper Timeout");
        QVERIFY(stopwatch.elapsed() >= 1990ms);
        QVERIFY(!isAlive(helper.pid()));
    }

    void aProbeThatIsStuckOnItDoesNotKeepItAlive()
    {
        Warnings::expectAbout("helper");
        const Helper helper;
        Service service = helper.service({"deaf"});
        service.status = [polls = Counter()] {
            return polls.next() == 1 && currentProcess()->waitForFinished(-1) ? Error("ended")
                                                                              : Error();
        };
        service.restartPolicy = retry(RestartPolicy::Unlimited);
        service.restartPolicy.healthFailureThreshold = 1;
        service.probeTimeout = 500ms;
        service.stopTimeout = 200ms;
        Controller controller({.shutdownTimeout = 500ms});
        VERIFY_OK(launch(controller, {service}));
        WAIT_UNTIL(helper.hasPrinted(2) && controller.isReady());
        QVERIFY(!isAlive(helper.pid(0)));
    }

    void anAbandonedRunLosesItsProcess()
    {
        Warnings::expectAbout("helper");
        const Gate gate;
        const Shared<qint64> pid;
        Service service = Helper().service({"idle"});
        auto &mainStart = mainStartOf(service);
        mainStart = [=, start = mainStart](const Context &context) {
            const Error error = start(context);
            pid.set(currentProcess()->processId());
            gate.pass();
            return error;
        };
        Controller controller({.shutdownTimeout = 50ms});
        VERIFY_OK(launch(controller, {service}));
        WAIT_UNTIL(gate.isReached());
        QCOMPARE(unfinishedOf(shutDown(controller)), "helper Timeout abandoned");
        WAIT_UNTIL(!isAlive(pid.get()));
        gate.open();
#ifdef Q_OS_LINUX // It leaves no zombie either.
        WAIT_UNTIL(!QFile::exists("/proc/" + QString::number(pid.get())));
#endif
    }

    void grandchildrenEndWithIt_data()
    {
        QTest::addColumn<QString>("how");
        QTest::newRow("plain") << "plain";
        QTest::newRow("one that takes time to save") << "slow";
        QTest::newRow("one that ignores SIGTERM") << "deaf";
    }

    void grandchildrenEndWithIt()
    {
        QFETCH(QString, how);
        const QTemporaryDir directory;
        const QString file = directory.filePath("saved");
        const Helper helper;
        Controller controller({.shutdownTimeout = how == "deaf" ? 2500ms : Patience});
        VERIFY_OK(launch(controller, {helper.service({"grandchild", how, file})}));
        WAIT_UNTIL(helper.hasPrinted(2));
        QVERIFY(isAlive(helper.pid(1)));
        if (how == "deaf")
            Warnings::expectAbout("was killed");
        QCOMPARE(unfinishedOf(shutDown(controller)), how == "deaf" ? "helper Timeout" : "");
        QVERIFY(!isAlive(helper.pid(0)));
        QVERIFY(!isAlive(helper.pid(1)));
        QCOMPARE(QFile::exists(file), how == "slow");
    }

    void aFailedRunLeavesNoOrphan()
    {
        Warnings::expectAbout("helper");
        const Helper helper;
        const Shared<Context> context;
        Controller controller;
        VERIFY_OK(bringUp(controller, {helper.service({"orphan", "plain"}, [=](QProcess &) {
                              context.set(Context::current());
                          })}));
        WAIT_UNTIL(helper.hasPrinted(2));
        QVERIFY(context.get().post([] { currentProcess()->closeWriteChannel(); }));
        WAIT_COMPARE(stateOf(controller, "helper"), ServiceState::Failed);
        QVERIFY(!isAlive(helper.pid(1)));
    }

    void hundredsOfMegabytesLeaveMemoryFlat_data()
    {
        QTest::addColumn<QString>("reader");
        QTest::addColumn<int>("mostMegabytes");
        QTest::newRow("no reader") << "none" << 4;
        QTest::newRow("a reader") << "eager" << 4;
        // On Windows the 16 that are kept lie in one buffer, which may have doubled.
        QTest::newRow("a reader that takes nothing") << "lazy" << (IsOnWindows ? 40 : 24);
    }

    void hundredsOfMegabytesLeaveMemoryFlat()
    {
        QFETCH(QString, reader);
        QFETCH(int, mostMegabytes);
        Warnings::expectAbout("helper");
        if (reader == "lazy")
            Warnings::expectAbout("output is lost");
        const Shared<qint64> read, heapAtExit;
        const auto configure = [=](QProcess &process) {
            connect(&process, &QProcess::finished, [=] { heapAtExit.set(heapInUse()); });
            if (reader == "none")
                return;
            connect(&process, &QProcess::readyRead, [=, &process] {
                if (reader == "eager")
                    read.set(read.get() + process.readAll().count('x'));
            });
        };
        // Under Wine each byte passes through a server that all tests share.
        const int megabytes = IsOnWindows ? 60 : 200;
        const QStringList arguments{"flood", QString::number(megabytes)};
        const qint64 before = heapInUse();
        Controller controller;
        VERIFY_OK(
            launch(controller, {processService("helper", {HELPER_PROGRAM, arguments, configure})}));
        WAIT_COMPARE(stateOf(controller, "helper"), ServiceState::Failed);
        QCOMPARE_LT(heapAtExit.get() - before, qint64(mostMegabytes) << 20);
        QCOMPARE(read.get(), reader == "eager" ? qint64(megabytes) << 20 : 0);
        const QString tail = infoOf(controller, "helper").error.cause().message();
        QVERIFY(tail.endsWith("xout of paper"));
        QCOMPARE_LE(tail.size(), 1'024);
    }
};

QTEST_GUILESS_MAIN(tst_ProcessService)
#include "tst_processservice.moc"
