// What only a Worker in a child process can do to its host, and what its host does about it.

#include "device.h"
#include "memory.h"
#include "program.h"

#include <Steward/Logbook>
#include <Steward/Stacks>

#include <QSignalSpy>

using namespace Testing;
using Kind = Error::Kind;
using enum ServiceState;

namespace {

void exitWith(Device &, int code)
{
    std::_Exit(code);
}

void quitApplication(Device &)
{
    QCoreApplication::quit();
}

void sayFarewell(Device &device)
{
    Q_EMIT device.sampled("farewell");
    qWarning("last words");
    device.crash();
}

void crashInTimer(Device &device)
{
    device.context().every(1ms, [&device] { device.crash(); });
}

void giveUp(Device &)
{
    qFatal("out of paper");
}

[[maybe_unused]] int overflow(Device &device, int depth)
{
    volatile char frame[512] = {};
    return depth < 0 ? 0 : overflow(device, depth + 1) + frame[0];
}

void printGarbage(Device &)
{
    std::fputs("\x01\x02 for the output\n", stdout);
    std::fflush(stdout);
}

QByteArray produce(Device &, qint64 size)
{
    return QByteArray(size, 'x');
}

void flood(Device &device, int count)
{
    for (int i = 0; i < count; ++i)
        Q_EMIT device.sampled(QByteArray(1 << 20, 'x'));
}

QString variable(Device &, const QByteArray &name)
{
    return qEnvironmentVariable(name.constData());
}

qint64 startSleeper(Device &)
{
    auto *sleeper = new QProcess; // as a vendor's library leaks one
    sleeper->start("sleep", {"1000"});
    const qint64 process = sleeper->processId();
    static QProcess *volatile kept [[maybe_unused]] = sleeper;
    return process;
}

struct Lopsided
{
    friend QDataStream &operator<<(QDataStream &stream, Lopsided) { return stream << 1 << 2; }
    friend QDataStream &operator>>(QDataStream &stream, Lopsided &) { return stream; }
};

Lopsided giveLopsided(Device &)
{
    return {};
}

void takeLopsided(Device &device, Lopsided)
{
    device.note("took");
}

void waitInEventLoop(Device &device)
{
    device.note("began");
    QEventLoop().exec();
}

#ifdef Q_OS_UNIX
int endThread(Device &)
{
    pthread_exit(nullptr);
}
#endif

Service probedOften(Service service)
{
    service.probeInterval = 20ms;
    service.probeTimeout = 300ms;
    service.stopTimeout = 2s;
    return service;
}

} // namespace

class tst_IsolatedFaults : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void aCrashCancelsTheCallInHandAndNoOther()
    {
        Warnings::expectAbout("off its rail");
        Warnings::expectAbout("began and did not finish");
        Bench bench;
        VERIFY_OK(bench.bringUp());
        const auto before = bench.call<&Device::blockAt>("go");
        const auto crashing = bench.call<&Device::crash>();
        VERIFY_OK(bench.handle.post(method<&Device::note>("posted")));
        const auto after = bench.call<&Device::note>("called");
        bench.folder.raise("go");

        QCOMPARE(kindOf(before), Kind::NoError);
        QCOMPARE(kindOf(crashing), Kind::Cancelled);
        QCOMPARE(kindOf(after), Kind::NoError);
        QCOMPARE(bench.folder.story(), "began 1, finished 1, crash 1, posted 2, called 2");
        const QStringList chain = bench.info().error.chain();
        QVERIFY2(chain.first().contains(QRegularExpression(
                     R"(^its process .*9.* during a call to 'device' \(.*Device::crash.*\)$)")),
                 qPrintable(chain.first()));
        QCOMPARE(chain.last(), "the print head is off its rail");
    }

    void whatItSentBeforeItCrashedArrives()
    {
        Warnings::expect("^default: last words$");
        Warnings::allowAbout("device");
        Bench bench;
        QStringList order;
        bench.handle.connect(&Device::sampled, this,
                             [&](const QByteArray &text) { order << text; });
        connect(&bench.controller, &Controller::serviceFailed, this, [&] { order << "failed"; });
        VERIFY_OK(bench.bringUp());
        VERIFY_OK(bench.handle.post(method<sayFarewell>()));
        WAIT_COMPARE(order.join(' '), "farewell failed");
    }

    void everyWayToEndUnaskedFailsTheRun_data()
    {
        QTest::addColumn<std::function<void(Bench<> &)>>("harm");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char *name, std::function<void(Bench<> &)> harm,
                            const char *expected) { QTest::newRow(name) << harm << expected; };
        row(
            "exit 3", [](auto &bench) { bench.handle.post(method<exitWith>(3)); },
            "exited with code 3 during .*exitWith");
        row(
            "exit 0", [](auto &bench) { bench.handle.post(method<exitWith>(0)); },
            "exited with code 0");
        row(
            "quit", [](auto &bench) { bench.handle.post(method<quitApplication>()); },
            "has asked the application to quit");
        row(
            "qFatal", [](auto &bench) { bench.handle.post(method<giveUp>()); }, "out of paper");
        row(
            "timer", [](auto &bench) { bench.handle.post(method<crashInTimer>()); },
            R"(during a timer of 'device' \(tst_isolatedfaults.cpp:\d+\))");
        row(
            "killed while idle",
            [](auto &bench) { killProcess(bench.template valueOf<&Device::process>()); },
            "^its process .*9");
    }

    void everyWayToEndUnaskedFailsTheRun()
    {
        QFETCH(std::function<void(Bench<> &)>, harm);
        QFETCH(QString, expected);
        Warnings::expectAbout("device");
        Bench bench;
        VERIFY_OK(bench.bringUp());
        harm(bench);
        BLOCK_UNTIL(bench.isInRun(2));
        const QString message = bench.info().error.message();
        QVERIFY2(message.contains(QRegularExpression(expected)), qPrintable(message));
        QCOMPARE(bench.valueOf<&Device::run>(), 2);
    }

    void aValueThatCannotBeReadCostsOnlyItsCall()
    {
        Warnings::expectAbout("could not carry out a post");
        Bench bench;
        VERIFY_OK(bench.bringUp());
        VERIFY_OK(bench.handle.post(method<takeLopsided>(Lopsided())));
        const Error ofArgument = resultOf(bench.call<takeLopsided>(Lopsided())).error;
        QVERIFY(ofArgument.message().startsWith("it did not run, as an argument is unreadable"));
        const Error ofResult = resultOf(bench.call<giveLopsided>()).error;
        QVERIFY(ofResult.message().contains("check its operator<< and operator>>"));
        QCOMPARE(ofResult.kind(), Kind::Failure);
        QCOMPARE(bench.valueOf<&Device::run>(), 1);
        QCOMPARE(bench.folder.story(), "");
    }

    void aCallThatEndsItsThreadIsNoSuccess()
    {
#ifdef Q_OS_UNIX
        if (UnderSanitizer)
            QSKIP("The sanitizers do not follow a thread that ends in this way");
        Warnings::allowAbout("device");
        Bench bench;
        VERIFY_OK(bench.bringUp());
        QVERIFY(
            QList({Kind::Exception, Kind::Cancelled}).contains(kindOf(bench.call<endThread>())));
        QCOMPARE(bench.valueOf<&Device::run>(), 2);
#else
        QSKIP("This calls pthread_exit()");
#endif
    }

    void aHangInAnEventLoopIsKilledEvenDuringARestart()
    {
        Warnings::expectAbout("was killed during a call to 'device'");
        Warnings::allowAbout("device");
        Bench bench;
        Service service = bench.service();
        service.probeInterval = service.probeTimeout = 300ms;
        VERIFY_OK(bringUp(bench.controller, {service}));
        VERIFY_OK(bench.handle.post(method<waitInEventLoop>()));
        BLOCK_UNTIL(bench.folder.hasNoted("began 1"));
        VERIFY_OK(bench.controller.restartService("device")); // which waits 90 s for sound work
        QCOMPARE(bench.valueOf<&Device::run>(), 2);
    }

    void aCrashInTheStartIsAFailedStart()
    {
        Warnings::expectAbout("off its rail");
        Bench bench;
        bench.folder.raise("die in start");
        VERIFY_OK(launch(bench.controller, {bench.service()}));
        QCOMPARE(bench.valueOf<&Device::run>(), 2);
        QVERIFY(bench.info().error.message().contains("during start of 'device'"));
        VERIFY_OK(bench.info().stopError);
    }

    void aCrashThatIsSeenTogetherWithTheStartIsNoFailedStart()
    {
        Warnings::expectAbout("off its rail");
        Warnings::allowAbout("did not finish");
        Bench bench;
        bench.folder.raise("die after start");
        const QSignalSpy failures(&bench.controller, &Controller::serviceFailed);
        const auto sleepThroughItsLife = [](QProcess &process) {
            QTimer::singleShot(0, &process, [&process] {
                blockUntil([&] { return !isAlive(process.processId()); });
            });
        };
        VERIFY_OK(launch(bench.controller,
                         {bench.handle.service("device", factory<Device>(bench.folder.path()),
                                               sleepThroughItsLife)}));
        WAIT_COMPARE(failures.size(), 1);
        QCOMPARE(failures[0][0].value<ServiceEvent>().kind, ServiceEvent::Kind::Failed);
    }

    void aStopThatCrashesOrHangsIsAnErrorAndLeavesNoProcess_data()
    {
        QTest::addColumn<QString>("flag");
        QTest::addColumn<QString>("expected");
        QTest::newRow("crash") << "die in stop"
                               << "during stop of 'device': the print head";
        QTest::newRow("hang") << "hang in stop"
                              << "was killed during stop of 'device'";
        QTest::newRow("hung destructor") << "hang in destructor"
                                         << "was killed during a destructor of 'device'";
    }

    void aStopThatCrashesOrHangsIsAnErrorAndLeavesNoProcess()
    {
        QFETCH(QString, flag);
        QFETCH(QString, expected);
        Warnings::expectAbout(expected);
        Bench bench;
        Service service = bench.service();
        service.stopTimeout = 5s;
        VERIFY_OK(bringUp(bench.controller, {service}));
        const qint64 process = bench.valueOf<&Device::process>();
        bench.folder.raise(flag);
        const Outcome outcome = shutDown(bench.controller);
        QVERIFY2(outcome.unfinished.value(0).error.message().contains(expected),
                 qPrintable(unfinishedOf(outcome)));
        QVERIFY(!outcome.unfinished.last().abandoned);
        QVERIFY(!isAlive(process));
    }

    void aHangIsKilledWithNoSetting_data()
    {
        QTest::addColumn<bool>("hasOwnProbe");
        QTest::newRow("the Worker's probe") << false;
        QTest::newRow("a probe in the host") << true;
    }

    void aHangIsKilledWithNoSetting()
    {
        QFETCH(bool, hasOwnProbe);
        Warnings::expectAbout("device");
        Bench bench;
        Service service = probedOften(bench.service());
        if (hasOwnProbe)
            service.status = returns(CheckResult());
        VERIFY_OK(bringUp(bench.controller, {service}));
        const qint64 process = bench.valueOf<&Device::process>();
        VERIFY_OK(bench.handle.post(method<&Device::blockAt>("never")));
        const auto behind = bench.call<&Device::process>();
        QVERIFY(resultOf(behind).value.value_or(process) != process);
        QVERIFY(!isAlive(process));
        QCOMPARE(bench.info().error.kind(), Kind::Unhealthy);
        QVERIFY(Warnings::count("hung: timed out.* a call to 'device' .*Device::blockAt") > 0);
    }

    void aHangThatWillBeKilledFailsNoLiveness()
    {
        Warnings::expectAbout("device");
        Bench bench;
        Service service = bench.service();
        service.probeInterval = 1h; // so the third probe, which would end the hang, never comes
        service.probeTimeout = 1s;
        VERIFY_OK(bringUp(bench.controller, {service}));
        BLOCK_UNTIL(bench.controller.readiness().healthy);
        VERIFY_OK(bench.handle.post(method<&Device::blockAt>("go")));
        BLOCK_UNTIL(bench.folder.hasNoted("began 1"));
        QVERIFY(refresh(bench.controller));
        BLOCK_UNTIL(bench.info().health == Health::Unhealthy);
        QVERIFY(!bench.controller.readiness().healthy);
        QVERIFY(bench.controller.liveness().healthy);
        bench.folder.raise("go");
    }

    void aLongCallWithinItsTimeoutIsBusyAndNotHung()
    {
        Bench bench;
        Service service = probedOften(bench.service());
        service.probeTimeout = 1s;
        VERIFY_OK(bringUp(bench.controller, {service}));
        const auto call = bench.call<&Device::blockAt>("go");
        BLOCK_UNTIL(bench.info().healthMessage.startsWith("busy with a call to 'device'"));
        linger(300ms);
        bench.folder.raise("go");
        QCOMPARE(kindOf(call), Kind::NoError);
        QCOMPARE(bench.info().totalRestarts, 0);
    }

    void aStartThatHangsIsKilled()
    {
        Warnings::expectAbout("device");
        Bench bench;
        bench.folder.raise("hang in start");
        Service service = bench.service();
        service.startTimeout = service.stopTimeout = 2s;
        VERIFY_OK(launch(bench.controller, {service}));
        QVERIFY(bench.valueOf<&Device::run>() >= 2);
        QCOMPARE(bench.info().error.kind(), Kind::Timeout);
    }

    void aMessagePastTheLimitIsRefusedAndHarmsNothing()
    {
        Warnings::expectAbout("MaxIsolatedMessageSize");
        Bench bench;
        VERIFY_OK(bench.bringUp());
        const auto tooLarge = bench.call<&Device::echo>(QByteArray(MaxIsolatedMessageSize, 'x'));
        QVERIFY(tooLarge.isFinished());
        QCOMPARE(kindOf(tooLarge), Kind::Unavailable);

        const Error ofResult = resultOf(bench.call<produce>(MaxIsolatedMessageSize)).error;
        QCOMPARE(ofResult.kind(), Kind::Failure);
        QVERIFY(ofResult.message().startsWith("the call ran, but its result would take"));
        QCOMPARE(bench.valueOf<&Device::echo>(QByteArray(64 << 20, 'x')).size(), 64 << 20);
        QCOMPARE(bench.valueOf<&Device::run>(), 1);
    }

    void aFloodOfSignalsWaitsForAFrozenReceiverAndLosesNone()
    {
        constexpr int Megabytes = 300;
        Bench bench;
        int heard = 0;
        bench.handle.connect(&Device::sampled, this, [&](const QByteArray &) { ++heard; });
        Service service = probedOften(bench.service());
        service.probeTimeout = Patience;
        VERIFY_OK(bringUp(bench.controller, {service}));
        const qint64 before = heapInUse();
        VERIFY_OK(bench.handle.post(method<flood>(Megabytes)));
        BLOCK_UNTIL(bench.info().healthMessage.contains("far behind"));
        std::this_thread::sleep_for(100ms); // frozen, with the flood held back
        QVERIFY(heapInUse() - before < qint64(150) << 20);
        WAIT_COMPARE(heard, Megabytes);
        QCOMPARE(bench.info().totalRestarts, 0);
    }

    void itsProcessCanBeConfiguredAndItsOutputIsNoPartOfTheChannel()
    {
        Bench bench;
        const Log output;
        const auto configure = [output](QProcess &process) {
            QProcessEnvironment environment = process.processEnvironment();
            environment.insert("PORT", "COM7");
            process.setProcessEnvironment(environment);
            process.setProcessChannelMode(QProcess::SeparateChannels);
            connect(&process, &QProcess::readyReadStandardOutput, &process,
                    [&process, output] { output.add(process.readAllStandardOutput().trimmed()); });
        };
        VERIFY_OK(bringUp(
            bench.controller,
            {bench.handle.service("device", factory<Device>(bench.folder.path()), configure)}));
        VERIFY_OK(bench.handle.post(method<printGarbage>()));
        QCOMPARE(bench.valueOf<variable>(QByteArray("PORT")), "COM7");
        BLOCK_UNTIL(output.text() == "\x01\x02 for the output");
    }

    void aBorrowedThreadIsRefused()
    {
        Warnings::expectAbout("leave thread unset");
        Bench bench;
        Service service = bench.service();
        service.thread = thread();
        QCOMPARE(bench.controller.addService(service).kind(), Kind::InvalidConfiguration);
    }

    void aMistakeInMainIsPermanentAndStartsNoChild_data()
    {
        QTest::addColumn<QString>("cure");
        QTest::newRow("no call") << "does not call Steward::serveIsolated()";
        QTest::newRow("late") << "calls Steward::serveIsolated() too late";
        QTest::newRow("other class") << "does not name this Worker";
    }

    void aMistakeInMainIsPermanentAndStartsNoChild()
    {
        QFETCH(QString, cure);
        Warnings::expect(QRegularExpression::escape(cure));
        const QString story = Program(ISOLATING_HOST, {QTest::currentDataTag()}).finish(Patience);
        QVERIFY2(story.startsWith("permanent: main() " + cure), qPrintable(story));
    }

    void aChildDoesNotOutliveItsHost()
    {
        Program host(ISOLATING_HOST, {});
        QVERIFY(host.isReady());
        killProcess(host.id());
        const qint64 child =
            host.finish(Patience).section("ready ", 1).section(';', 0, 0).toLongLong();
        QVERIFY(child > 0);
        BLOCK_UNTIL(!isAlive(child));
    }

    void aChildIsAnOrdinaryProcessOnLinux()
    {
#ifdef Q_OS_LINUX
        Bench bench;
        VERIFY_OK(bench.bringUp());
        const qint64 process = bench.valueOf<&Device::process>();
        QCOMPARE(statusOf(QByteArray::number(process), "Name"), "device");

        // As `pkill` sends it to the host and its children alike.
        ::kill(pid_t(process), SIGTERM);
        const qint64 sleeper = bench.valueOf<startSleeper>();
        BLOCK_UNTIL(statusOf(QByteArray::number(sleeper), "Name") == "sleep");
        const QDir descriptors("/proc/" + QString::number(sleeper) + "/fd");
        BLOCK_UNTIL(
            descriptors.entryList(QDir::AllEntries | QDir::System | QDir::NoDotAndDotDot).size()
            == 3);
        QVERIFY(shutDown(bench.controller).isComplete());
        QCOMPARE(bench.folder.story(), "stop 1, deleted 1");
        QVERIFY(!isAlive(sleeper));
#else
        Q_UNUSED(startSleeper);
        QSKIP("This reads /proc");
#endif
    }

    void anUpdateChangesNoChildsBuild()
    {
#ifdef Q_OS_LINUX
        const QTemporaryDir folder(QCoreApplication::applicationDirPath() + "/update");
        const QString program = folder.filePath("host");
        QVERIFY(QFile::copy(ISOLATING_HOST, program));
        Program host(program, {});
        QVERIFY(host.isReady());
        QVERIFY(QFile::remove(program) && QFile::copy("/bin/false", program));
        host.writeLine();
        QVERIFY(host.isReady(2));
        killProcess(host.id());
        QVERIFY(!host.finish(Patience).contains("ready 0"));
#else
        QSKIP("Only Linux can start a file that has been replaced");
#endif
    }

    void aChildOfAnotherBuildIsRefused()
    {
#if defined(Q_OS_LINUX) && !defined(STEWARD_STATIC)
        Warnings::expectAbout("another build");
        QFile maps("/proc/self/maps");
        QVERIFY(maps.open(QIODevice::ReadOnly));
        const QString library =
            QRegularExpression(R"(/.*/libStewardIsolated\S*)").match(maps.readAll()).captured();
        const QTemporaryDir update;
        QFile newer(update.filePath("newer.so"));
        QVERIFY(QFile::copy(library, newer.fileName()) && newer.open(QIODevice::Append));
        QVERIFY(newer.write("more") > 0 && newer.flush());
        // The name by which the loader looks for it has no patch number.
        QVERIFY(newer.link(update.filePath(QFileInfo(library).completeBaseName())));

        Bench bench;
        Service service = bench.handle.service(
            "device", factory<Device>(bench.folder.path()), [&](QProcess &process) {
                QProcessEnvironment environment = process.processEnvironment();
                environment.insert("LD_LIBRARY_PATH", update.path());
                process.setProcessEnvironment(environment);
            });
        VERIFY_OK(launch(bench.controller, {service}));
        BLOCK_UNTIL(bench.info().state == Failed);
        QCOMPARE(bench.info().error.kind(), Kind::Permanent);
        QVERIFY(!bench.folder.has("run 1"));
#else
        QSKIP("This replaces a shared library, on Linux");
#endif
    }

    void theStackOfAHangReachesTheHost()
    {
#ifdef HAS_STACKS
        if (UnderThreadSanitizer)
            QSKIP("The sanitizer delays the signal that asks for the stack");
        Warnings::allowAbout("device");
        Bench bench;
        VERIFY_OK(traceHangs(bench.controller));
        Service service = bench.service();
        service.probeTimeout = 300ms;
        service.probeInterval = Never;
        VERIFY_OK(bringUp(bench.controller, {service}));
        const auto release = qScopeGuard([&] { bench.folder.raise("go"); });
        VERIFY_OK(bench.handle.post(method<&Device::blockAt>("go")));
        BLOCK_UNTIL(bench.folder.hasNoted("began 1"));
        BLOCK_UNTIL(refresh(bench.controller)
                    && Warnings::count("(?s)is hung in:.*Device::blockAt") > 0);
#else
        QSKIP("This needs Steward::Stacks");
#endif
    }

    void theStackOfAnExceptionOrACrashReachesTheHost()
    {
#ifdef HAS_STACKS
        Warnings::expectAbout("threw from:");
        Warnings::allowAbout("device");
        Bench bench;
        const Logbook logbook(bench.controller, {.file = bench.folder.path() + "/logbook"});
        VERIFY_OK(bench.bringUp());
        const auto topOfStack = [&] { return bench.info().error.stack().mid(0, 8).join('\n'); };
        VERIFY_OK(bench.handle.post(method<&Device::raise>()));
        BLOCK_UNTIL(bench.isInRun(2));
        QVERIFY2(topOfStack().startsWith("Testing::Device::raise()"), qPrintable(topOfStack()));

        VERIFY_OK(bench.handle.post(method<giveUp>()));
        BLOCK_UNTIL(bench.isInRun(3));
        QVERIFY2(topOfStack().contains(QRegularExpression(R"(giveUp.*faults\.cpp:\d+)")),
                 qPrintable(topOfStack()));
        BLOCK_UNTIL(
            std::ranges::any_of(logbook.entries({}, {}).result(), [](const LogbookEntry &entry) {
                return entry.stack.join(' ').contains("giveUp");
            }));
        if (UnderSanitizer)
            return;
        VERIFY_OK(bench.handle.post(method<overflow>(0)));
        BLOCK_UNTIL(bench.isInRun(4));
        QVERIFY(bench.info().error.message().contains("signal 11"));
        QVERIFY2(topOfStack().contains("overflow"), qPrintable(topOfStack()));
#else
        QSKIP("This needs Steward::Stacks");
#endif
    }
};

int main(int argc, char *argv[])
{
    return isolatingMain<tst_IsolatedFaults, Device>(argc, argv);
}

#include "tst_isolatedfaults.moc"
