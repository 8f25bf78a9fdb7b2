// How a helper's end is judged, and what it gets to finish first.

#include "files.h"
#include "futures.h"
#include "helper.h"
#include "testing.h"

#include <QSocketNotifier>
#include <QTemporaryDir>

#ifdef Q_OS_UNIX
#include <sys/resource.h>
#endif

using namespace Testing;
using Kind = Error::Kind;

namespace {

auto writes(const QByteArray &bytes)
{
    return [bytes](QProcess &process) {
        QObject::connect(&process, &QProcess::started, [&process, bytes] { process.write(bytes); });
    };
}

} // namespace

class tst_ProcessEndings : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void aSuccessCodeCompletesIt_data()
    {
        QTest::addColumn<bool>("endsDuringStart");
        QTest::newRow("later") << false;
        QTest::newRow("during its start") << true;
    }

    void aSuccessCodeCompletesIt()
    {
        QFETCH(bool, endsDuringStart);
        Process process = Helper().process({"exit", "3"}, [=](QProcess &program) {
            if (endsDuringStart)
                connect(&program, &QProcess::started, [&program] { program.waitForFinished(); });
        });
        process.successCodes = {0, 3};
        Service service = processService("setup", process);
        service.restartPolicy = retry(5);
        service.runToCompletion = true;
        Controller controller;
        VERIFY_OK(launch(controller, {service}));
        QCOMPARE(awaitOutcome(controller), (Outcome{Outcome::Cause::Completed, "setup"}));
        QCOMPARE(stateOf(controller, "setup"), ServiceState::Completed);
        QCOMPARE(infoOf(controller, "setup").totalRestarts, 0);
    }

    void aJobNeedsSuccessCodes()
    {
        Warnings::expectAbout("successCodes");
        Service service = Helper().service({"exit", "0"});
        service.runToCompletion = true;
        QCOMPARE(Controller().addService(service).kind(), Kind::InvalidConfiguration);
    }

    void aPermanentCodeIsNotRetried()
    {
        Warnings::expectAbout("code 78");
        Process process = Helper().process({"exit", "78"});
        process.permanentCodes = {78};
        Service service = processService("helper", process);
        service.restartPolicy = retry(5);
        Controller controller;
        VERIFY_OK(launch(controller, {service}));
        WAIT_COMPARE(stateOf(controller, "helper"), ServiceState::Failed);
        QCOMPARE(infoOf(controller, "helper").error.kind(), Kind::Permanent);
        QCOMPARE(infoOf(controller, "helper").totalRestarts, 0);
    }

    void itIsStoppedWithItsOwnSignal()
    {
        const QTemporaryDir directory;
        const Helper recorder, plain;
        Process saving =
            recorder.process({"save", QString::number(SIGINT), "0", directory.filePath("film")});
        Process dying = plain.process({"idle"});
        saving.stopSignal = dying.stopSignal = SIGINT;
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(launch(controller,
                         {processService("recorder", saving), processService("plain", dying)}));
        WAIT_UNTIL(recorder.hasPrinted(1) && plain.hasPrinted(1));
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(contentsOf(directory.filePath("film")), "saved");
    }

    void aFilterWithNoSignalEndsInItsOwnTime()
    {
        const QTemporaryDir directory;
        const QString file = directory.filePath("copy");
        // It reads nothing for longer than a signal would wait.
        Process filter = Helper().process({"copy", "1500", file}, writes("hello"));
        filter.stopSignal = Process::NoSignal;
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(bringUp(controller, {processService("filter", filter)}));
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(contentsOf(file), "hello");
    }

    void itsWaitsMoveBothInputAndOutput()
    {
        constexpr qint64 Size = 5'000'000; // more than the pipes of both ways hold
        const Shared<qint64> echoed;
        const Shared<QString> afterwards;
        const auto converse = [=](QProcess &process) {
            connect(&process, &QProcess::readyRead,
                    [=, &process] { echoed.set(echoed.get() + process.readAll().count('x')); });
            connect(&process, &QProcess::started, [=, &process] {
                process.write(QByteArray(Size, 'x'));
                while (process.bytesToWrite() > 0 && process.waitForBytesWritten()) { }
                while (echoed.get() < Size && process.waitForReadyRead()) { }
                afterwards.set(process.waitForReadyRead(20) ? "more" : nameOf(process.error()));
            });
        };
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(
            bringUp(controller, {processService("cat", {HELPER_PROGRAM, {"cat"}, converse})}));
        QCOMPARE(echoed.get(), Size);
        QCOMPARE(afterwards.get(), "Timedout");
        QCOMPARE(shutDown(controller), Outcome());
    }

    void aReaderMayWaitForTheRestOfAMessage()
    {
        const Log log;
        const auto converse = [log](QProcess &process) {
            connect(&process, &QProcess::readyRead, [log, &process] {
                log.add("begins");
                process.write("rest");
                while (!process.peek(100).endsWith("rest") && process.waitForReadyRead()) { }
                log.add("ends with " + nameOf(process.error()));
            });
        };
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(launch(controller, {processService("cat", {HELPER_PROGRAM, {"cat"}, converse})}));
        WAIT_COMPARE(log.text(), "begins, ends with UnknownError");
    }

    void whatWasWrittenJustBeforeTheStopIsRead_data()
    {
        QTest::addColumn<int>("size");
        QTest::addColumn<QString>("delay");
        QTest::newRow("a little") << 1'000 << "0";
        QTest::newRow("more than a pipe holds") << 3'000'000 << "0";
        QTest::newRow("by a program that is slow to start") << 1'000 << "400";
    }

    void whatWasWrittenJustBeforeTheStopIsRead()
    {
        QFETCH(int, size);
        QFETCH(QString, delay);
        const QTemporaryDir directory;
        const QString file = directory.filePath("copy");
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(bringUp(
            controller, {Helper().service({"copy", delay, file}, writes(QByteArray(size, 'x')))}));
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(contentsOf(file).size(), size);
    }

    void inputSurvivesWhatConfigureDoes()
    {
        const QTemporaryDir directory;
        for (const bool closes : {true, false}) {
            const QString file = directory.filePath(closes ? "closed" : "watched");
            const auto configure = [closes](QProcess &process) {
                writes("hello")(process);
                if (closes)
                    connect(&process, &QProcess::started, &process, &QProcess::closeWriteChannel);
                else
                    new QSocketNotifier(QSocketNotifier::Read, &process);
            };
            Controller controller({.shutdownTimeout = Patience});
            VERIFY_OK(bringUp(
                controller,
                {processService("copy", {HELPER_PROGRAM, {"copy", "400", file}, configure, {0}})}));
            QCOMPARE(shutDown(controller), Outcome());
            QCOMPARE(contentsOf(file), "hello");
        }
    }

    void aProgramThatNeverPausesIsStillSignalled()
    {
        const Counter reads;
        const auto slowReader = [reads](QProcess &process) {
            connect(&process, &QProcess::readyRead, [&process, reads] {
                process.readAll();
                std::this_thread::sleep_for(5ms);
                reads.next();
            });
        };
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(
            launch(controller, {processService("yes", {HELPER_PROGRAM, {"babble"}, slowReader})}));
        WAIT_UNTIL(reads.value() > 0);
        QCOMPARE(shutDown(controller), Outcome());
    }

    void itMayFinishWorkingOnItsInput()
    {
#ifdef Q_OS_WIN
        if (IsUnderWine)
            QSKIP("Wine does not tell the processor time of another process");
#endif
        const Helper helper;
        Process process = helper.process({"digest"}, writes("food"));
#ifdef Q_OS_UNIX
        // Only the signal's delay is at stake here, and a busy machine can starve the program.
        process.configure = [configure = process.configure](QProcess &program) {
            configure(program);
            program.setChildProcessModifier([] { setpriority(PRIO_PROCESS, 0, -10); });
        };
#endif
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(bringUp(controller, {processService("helper", process)}));
        QCOMPARE(shutDown(controller), Outcome());
        QVERIFY(helper.lines.contains("digested"));
    }

    void whatASuccessfulScriptLeavesBehindMayFinish()
    {
        const QTemporaryDir directory;
        const QString file = directory.filePath("sorted");
        Service job = processService("job", {.program = HELPER_PROGRAM,
                                             .arguments = {"delegate", "late", file},
                                             .successCodes = {0}});
        job.runToCompletion = true;
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(launch(controller, {job}));
        QCOMPARE(awaitOutcome(controller), (Outcome{Outcome::Cause::Completed, "job"}));
        QCOMPARE(contentsOf(file), "done");
    }

    void outputThatIsCutBeforeItIsReadIsWarnedOf()
    {
        Warnings::expectAbout("output is lost");
        const auto readAtTheEnd = [](QProcess &process) {
            connect(&process, &QProcess::finished, [&process] { process.readAll(); });
        };
        Controller controller;
        VERIFY_OK(launch(
            controller,
            {processService("helper", {HELPER_PROGRAM, {"flood", "1"}, readAtTheEnd, {0}})}));
        WAIT_COMPARE(stateOf(controller, "helper"), ServiceState::Completed);
    }

    void inputThatIsNeverReadIsReportedInBoundedTime()
    {
        Warnings::expectAbout("without reading the last 5 bytes");
        Controller controller({.shutdownTimeout = Never});
        VERIFY_OK(bringUp(controller, {Helper().service({"idle"}, writes("hello"))}));
        const Stopwatch watch;
        QCOMPARE(unfinishedOf(shutDown(controller)), "helper Failure");
        QVERIFY(watch.elapsed() < 5s);
    }

    void outputFromBehindAWrapperIsReadToItsEnd_data()
    {
        QTest::addColumn<QString>("errors");
        for (const char *errors : {"read", "merged", "in a file", "read with no event loop"})
            QTest::newRow(errors) << errors;
    }

    void outputFromBehindAWrapperIsReadToItsEnd()
    {
        QFETCH(QString, errors);
        const Helper helper;
        const Log errorLines;
        Service service = helper.service({"grandchild", "talkative"}, [=](QProcess &process) {
            if (errors == "merged")
                process.setProcessChannelMode(QProcess::MergedChannels);
            else if (errors == "in a file")
                process.setStandardErrorFile(QProcess::nullDevice());
            connect(&process, &QProcess::readyReadStandardError,
                    [&process, errorLines] { errorLines.add(process.readAllStandardError()); });
        });
        service.thread = errors.endsWith("loop") ? thread() : nullptr;
        QFuture<Outcome> done;
        {
            Controller controller({.shutdownTimeout = Patience});
            done = controller.done();
            VERIFY_OK(launch(controller, {service}));
            WAIT_UNTIL(helper.hasPrinted(2));
        }
        QCOMPARE(resultOf(done), Outcome());
        QCOMPARE(helper.lines.count(QString(99, 'x')), 2'000);
        QCOMPARE(helper.lines.contains("farewell"), errors == "merged");
        QCOMPARE(errorLines.entries().join(""), errors.startsWith("read") ? "farewell\n" : "");
    }

    void beingOvertakenKillsNothing()
    {
        Warnings::allowAbout("ended badly");
        const QTemporaryDir directory;
        const Gate stuck;
        const auto release = qScopeGuard([&] { stuck.open(); });
        const Helper helpers;
        std::vector<Service> services;
        for (int index = 0; index < 10; ++index) {
            // The first to stop needs more than its share of the last fifth.
            const QString name = QString::number(index);
            services.push_back(processService(
                name, helpers.process({"save", QString::number(SIGTERM), index == 9 ? "300" : "40",
                                       directory.filePath(name)})));
        }
        services.push_back({.name = "stuck", .stop = blocksAt(stuck)});
        Controller controller;
        VERIFY_OK(launch(controller, services));
        WAIT_UNTIL(helpers.hasPrinted(10));
        shutDown(controller);
        QCOMPARE(QDir(directory.path()).entryList(QDir::Files).size(), 10);
        QCOMPARE(Warnings::count("was killed"), 0);
    }
};

QTEST_GUILESS_MAIN(tst_ProcessEndings)
#include "tst_processendings.moc"
