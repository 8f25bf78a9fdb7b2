// A Worker does in a child process what it does on a thread. Each test runs in both places.

#include "device.h"

#include <Steward/ServiceWatcher>
#include <Steward/Supervisor>

#include <QLoggingCategory>

using namespace Testing;
using Kind = Error::Kind;
using enum ServiceState;

namespace {

Q_LOGGING_CATEGORY(lcDevice, "vendor.device")

struct Receipt
{
    QString shop;
    qint64 cents = 0;

    bool operator==(const Receipt &) const = default;
    friend QDataStream &operator<<(QDataStream &stream, const Receipt &receipt)
    {
        return stream << receipt.shop << receipt.cents;
    }
    friend QDataStream &operator>>(QDataStream &stream, Receipt &receipt)
    {
        return stream >> receipt.shop >> receipt.cents;
    }
};

Receipt charge(Device &, const QString &shop, std::int64_t cents)
{
    return {shop, cents};
}

Error refuse(Device &)
{
    return Error("declined", Error(Kind::Unavailable, "no line"));
}

Task<Result<int>> runLater(Device &device)
{
    co_await device.context().delay(1ms);
    co_return Result<int>{.value = device.run()};
}

QFuture<void> neverFinishes(Device &device)
{
    return device.context().delay(Never);
}

Task<> guarded(Device &device)
{
    const auto ended = qScopeGuard([&] { device.note("destroyed"); });
    co_await device.await("go");
}

void sample(Device &device, int count)
{
    for (int i = 0; i < count; ++i)
        Q_EMIT device.sampled(QByteArray::number(i));
}

void sampleAndBlock(Device &device)
{
    Q_EMIT device.sampled("late");
    device.folder().await("go");
}

void speak(Device &device)
{
    qCWarning(lcDevice, "%s", "100% <b>jammed</b>");
    device.context().warn("is low on paper", Error("3 left"));
    device.context().reportProgress("feeding", 0.25);
}

void refreshOwnHealth(Device &device)
{
    device.context().refreshHealth();
}

QString awaitEnd(Device &device)
{
    const Context context = device.context();
    device.note("began");
    context.sleep(Never);
    return nameOf(context.cancelReason())
           + (context.drainToken().stop_requested() ? " drained" : "")
           + (context.stopDeadline().isForever() ? "" : " limited");
}

Error awaitDatabase(Device &device)
{
    device.note("began");
    return device.context().waitFor("database");
}

QStringList introduce(Device &device)
{
    return {device.context().name(), QCoreApplication::applicationName(),
            QCoreApplication::organizationName(), QCoreApplication::arguments().join(' '),
            QLocale().toString(1.5)};
}

Task<Error> readSensor(Device &device)
{
    if (device.run() == 1)
        co_return Error("no reading");
    co_await device.await("go");
    co_return Error();
}

void pollSensor(Device &device, int milliseconds)
{
    device.context().every(Duration(milliseconds), [&device] { return readSensor(device); });
}

void postToItself(Device &device, int count)
{
    for (int i = 0; i < count; ++i)
        device.context().post([] { std::this_thread::sleep_for(1ms); });
}

void blockWhenDrained(Device &device)
{
    const Context context = device.context();
    const auto callback = std::make_shared<std::stop_callback<std::function<void()>>>(
        context.drainToken(), [context] { context.sleep(Never); });
    QObject::connect(&device, &QObject::destroyed, [callback] {});
}

Error superviseMotor(Device &device)
{
    auto *parts = new Supervisor(&device);
    const Error error = parts->attach({.name = "motor", .start = returns(Error("no motor"))});
    return error ? error : parts->start();
}

int noteReading(Device &device)
{
    device.note("read");
    return 0;
}

void failAsClosed(Device &device)
{
    device.folder().await("go");
    device.context().fail(Error("closed"));
}

class Knob : public QObject
{
    Q_OBJECT

Q_SIGNALS:
    void turned(int gain, QObject *by);
};

template <class Test>
void inThisRowsPlace(Test test)
{
    QFETCH_GLOBAL(bool, isIsolated);
    if (isIsolated) {
        Bench<IsolatedHandle> bench;
        test(bench);
    } else {
        Bench<Handle> bench;
        test(bench);
    }
}

} // namespace

class tst_Isolated : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void initTestCase_data()
    {
        QTest::addColumn<bool>("isIsolated");
        QTest::newRow("thread") << false;
        QTest::newRow("process") << true;
    }

    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void aRunBeginsAndEndsWithItsWorker()
    {
        inThisRowsPlace([](auto &bench) {
            QFETCH_GLOBAL(bool, isIsolated);
            VERIFY_OK(bench.bringUp());
            const qint64 process = bench.template valueOf<&Device::process>();
            QCOMPARE(process != QCoreApplication::applicationPid(), isIsolated);
            VERIFY_OK(bench.controller.restartService("device"));
            BLOCK_UNTIL(bench.isInRun(2));
            QCOMPARE(isAlive(process), !isIsolated);
            VERIFY_OK(bench.handle.post(method<&Device::note>("last write")));
            QVERIFY(shutDown(bench.controller).isComplete());
            QCOMPARE(bench.folder.story(), "stop 1, deleted 1, last write 2, stop 2, deleted 2");
        });
    }

    void callsGiveValuesErrorsAndWhatTasksGive()
    {
        inThisRowsPlace([this](auto &bench) {
            VERIFY_OK(bench.bringUp());
            QCOMPARE(bench.template valueOf<charge>("café", 250), (Receipt{"café", 250}));
            QCOMPARE(resultOf(bench.template call<refuse>()).error,
                     Error("declined", Error("no line")));
            QCOMPARE(bench.template valueOf<runLater>(), Result<int>{.value = 1});
            const QByteArray large(3'000'001, 'x');
            QVERIFY(bench.template valueOf<&Device::echo>(large) == large);

            std::optional<int> heard;
            bench.handle.tryCall(
                method<&Device::run>(), this,
                [&](const Result<int> &result) { heard = result.value; }, Never);
            WAIT_COMPARE(heard, 1);
        });
    }

    void aBacklogFromBeforeTheStartRunsInOrder()
    {
        inThisRowsPlace([](auto &bench) {
            VERIFY_OK(bench.controller.addService(bench.service()));
            QStringList expected;
            for (int i = 0; i < 3'000; ++i) {
                VERIFY_OK(bench.handle.post(method<&Device::note>(), QString::number(i)));
                expected.append(QString::number(i) + " 1");
            }
            VERIFY_OK(bench.controller.start());
            QCOMPARE(bench.template valueOf<&Device::run>(), 1);
            QCOMPARE(bench.folder.steps(), expected);
        });
    }

    void aCallThatExpiresOrIsCancelledWhileItWaitsNeverRuns()
    {
        inThisRowsPlace([](auto &bench) {
            Warnings::expectAbout("expired while it waited");
            VERIFY_OK(bench.bringUp());
            VERIFY_OK(bench.handle.post(method<&Device::blockAt>("go")));
            VERIFY_OK(bench.handle.post(method<&Device::note>("before")));
            const auto expiring = bench.handle.call(method<&Device::note>("expired"), 50ms);
            auto cancelled = bench.template call<&Device::note>("cancelled");
            const auto last = bench.template call<&Device::note>("after");
            QCOMPARE(kindOf(expiring), Kind::Unavailable);
            cancelled.cancel();
            BLOCK_UNTIL(cancelled.isFinished());
            bench.folder.raise("go");
            QCOMPARE(kindOf(last), Kind::NoError);
            QCOMPARE(bench.folder.story(), "began 1, finished 1, before 1, after 1");
        });
    }

    void aCallThatHasBegunTimesOutOrIsCancelled()
    {
        inThisRowsPlace([](auto &bench) {
            VERIFY_OK(bench.bringUp());
            auto task = bench.template call<guarded>();
            BLOCK_UNTIL(bench.folder.hasNoted("began 1"));
            task.cancel();
            BLOCK_UNTIL(bench.folder.hasNoted("destroyed 1"));

            Warnings::allowAbout("expired while it waited"); // on a busy machine
            Warnings::expectAbout("began and did not finish");
            BLOCK_UNTIL(kindOf(bench.handle.call(method<neverFinishes>(), 100ms)) == Kind::Timeout);
            QCOMPARE(unfinishedOf(shutDown(bench.controller)), "device Cancelled");
        });
    }

    void signalsArriveInOrderAndBeforeTheResult()
    {
        inThisRowsPlace([this](auto &bench) {
            QObject receiver;
            int inOrder = 0;
            QString why;
            bench.handle.connect(&Device::sampled, &receiver, [&](const QByteArray &bytes) {
                inOrder += int(bytes == QByteArray::number(inOrder));
            });
            VERIFY_OK(bench.bringUp());
            bench.handle.connect(&Device::gainChanged, &receiver,
                                 [&](int, const QString &text) { why = text; });
            VERIFY_OK(bench.handle.post(method<&Device::setGain>(3)));

            std::optional<int> heardBeforeResult;
            bench.handle.call(
                method<sample>(30'000), this, [&](const auto &) { heardBeforeResult = inOrder; },
                Never);
            WAIT_COMPARE(heardBeforeResult, 30'000);
            QCOMPARE(why, "set");
        });
    }

    void aSignalIsHeardWhileItsCallGoesOn()
    {
        inThisRowsPlace([](auto &bench) {
            VERIFY_OK(bench.bringUp());
            const auto release = qScopeGuard([&] { bench.folder.raise("go"); });
            QObject receiver;
            QByteArray heard;
            bench.handle.connect(&Device::sampled, &receiver,
                                 [&](const QByteArray &bytes) { heard = bytes; });
            VERIFY_OK(bench.handle.post(method<sampleAndBlock>()));
            WAIT_COMPARE(heard, "late");
        });
    }

    void settingsAndMirrorsFollowEachRun()
    {
        inThisRowsPlace([](auto &bench) {
            const Mirror<int> early =
                bench.handle.mirror(method<&Device::gain>(), &Device::gainChanged);
            VERIFY_OK(bench.controller.addService(bench.service()));
            bench.handle.set(method<&Device::setGain>(), 4);
            VERIFY_OK(bench.controller.start());
            BLOCK_UNTIL(bench.isInRun(1));
            QCOMPARE(early.value(), 4);

            Knob knob;
            bench.handle.connectFrom(&knob, &Knob::turned, method<&Device::setGain>());
            Q_EMIT knob.turned(5, &knob);
            BLOCK_UNTIL(early.value() == 5);
            const Mirror<int> late =
                bench.handle.mirror(method<&Device::run>(), &Device::gainChanged);
            BLOCK_UNTIL(late.value() == 1);

            bench.handle.set(method<&Device::setGain>(), 6);
            VERIFY_OK(bench.controller.restartService("device"));
            BLOCK_UNTIL(late.value() == 2 && early.value() == 6);
            shutDown(bench.controller);
            QCOMPARE(early.value(), std::nullopt);
            QCOMPARE(bench.folder.steps().filter("gain").join(", "),
                     "gain 4 in 1, gain 5 in 1, gain 6 in 1, gain 6 in 2");
        });
    }

    void aWatcherShowsItsProperties()
    {
        inThisRowsPlace([](auto &bench) {
            VERIFY_OK(bench.bringUp());
            for (const int gain : {7, 8}) {
                ServiceWatcher watcher;
                watcher.setSource(&bench.controller);
                watcher.setName("device");
                WAIT_COMPARE(watcher.properties().value("mood"),
                             QVariant::fromValue(Health::Degraded));
                VERIFY_OK(bench.handle.post(method<&Device::setGain>(gain)));
                WAIT_COMPARE(watcher.properties().value("gain"), gain);
            }
        });
    }

    void messagesAndProgressReachTheHost()
    {
        inThisRowsPlace([](auto &bench) {
            Warnings::expect("^vendor.device: 100% <b>jammed</b>$");
            Warnings::expectAbout(R"("device" is low on paper: "3 left")");
            VERIFY_OK(bench.bringUp());
            QCOMPARE(kindOf(bench.template call<speak>()), Kind::NoError);
            BLOCK_UNTIL(bench.info().progressText == "feeding");
            QCOMPARE(bench.info().progress, 0.25);
        });
    }

    void probesGiveItsHealth()
    {
        inThisRowsPlace([](auto &bench) {
            Warnings::expectAbout(" of 'device' threw std::runtime_error: boom");
            VERIFY_OK(bench.bringUp());
            BLOCK_UNTIL(bench.isInRun(1));
            bench.folder.raise("sick");
            VERIFY_OK(bench.handle.post(method<refreshOwnHealth>()));
            BLOCK_UNTIL(bench.info().health == Health::Unhealthy && !bench.info().ready);
            QCOMPARE(bench.info().healthMessage, "sick");

            bench.folder.raise("throw in status");
            BLOCK_UNTIL(refresh(bench.controller) && Warnings::count("boom") > 0);
            QCOMPARE(bench.info().state, Running);
        });
    }

    void errorsOfTheStartAndTheStopKeepTheirCauses()
    {
        inThisRowsPlace([](auto &bench) {
            Warnings::expectAbout("jammed: slow");
            const Error jammed("jammed", Error(Kind::Timeout, "slow"));
            bench.folder.raise("fail in start");
            bench.folder.raise("fail in stop");
            VERIFY_OK(bench.bringUp());
            QCOMPARE(bench.info().error, jammed);
            QCOMPARE(shutDown(bench.controller).unfinished.value(0).error, jammed);
            QCOMPARE(bench.folder.story(), "deleted 1, stop 2, deleted 2");
        });
    }

    void anExceptionFailsTheRunAndLaterCallsGoToTheNext()
    {
        inThisRowsPlace([](auto &bench) {
            Warnings::expectAbout("boom");
            VERIFY_OK(bench.bringUp());
            VERIFY_OK(bench.handle.post(method<&Device::blockAt>("go")));
            const auto thrown = bench.template call<&Device::raise>();
            const auto next = bench.template call<&Device::run>();
            bench.folder.raise("go");
            QCOMPARE(kindOf(thrown), Kind::Exception);
            QCOMPARE(resultOf(next).value, 2);
            QVERIFY(bench.info().error.message().endsWith("threw std::runtime_error: boom"));
            QCOMPARE(bench.folder.story(), "began 1, finished 1, stop 1, deleted 1");
        });
    }

    void aPeriodicFunctionThatHasFailedCountsUntilItWorks()
    {
        inThisRowsPlace([](auto &bench) {
            Warnings::expectAbout("no reading");
            bench.handle.set(method<pollSensor>(), 1);
            VERIFY_OK(launch(bench.controller, {bench.service()}));
            BLOCK_UNTIL(bench.isInRun(2) && bench.info().health == Health::Degraded);
            QVERIFY(bench.info().healthMessage.endsWith("since it failed: no reading"));
            bench.folder.raise("go");
            BLOCK_UNTIL(bench.info().health == Health::Ok);
        });
    }

    void callsBehindAnExpectedErrorStillRun()
    {
        inThisRowsPlace([](auto &bench) {
            Service service = bench.service();
            service.isExpectedError = [](const Error &error) { return error == Error("closed"); };
            VERIFY_OK(bringUp(bench.controller, {service}));
            VERIFY_OK(bench.handle.post(method<failAsClosed>()));
            const auto next = bench.template call<&Device::run>();
            bench.folder.raise("go");
            QCOMPARE(resultOf(next).value, 1);
            BLOCK_UNTIL(bench.info().state == Stopped);
        });
    }

    void aBlockedWorkerHearsWhyItIsToEnd()
    {
        inThisRowsPlace([](auto &bench) {
            VERIFY_OK(bench.bringUp());
            const auto restarted = bench.template call<awaitEnd>();
            BLOCK_UNTIL(bench.folder.hasNoted("began 1"));
            VERIFY_OK(bench.controller.restartService("device"));
            QCOMPARE(resultOf(restarted).value, "Restart limited");
            BLOCK_UNTIL(bench.isInRun(2));

            const auto stopped = bench.template call<awaitEnd>();
            BLOCK_UNTIL(bench.folder.hasNoted("began 2"));
            QVERIFY(shutDown(bench.controller).isComplete());
            QVERIFY(resultOf(stopped).value.value_or("").startsWith("Shutdown"));
        });
    }

    void aStartThatIsCancelledAndSucceedsIsStopped()
    {
        inThisRowsPlace([](auto &bench) {
            bench.folder.raise("hang in start");
            VERIFY_OK(launch(bench.controller, {bench.service()}));
            BLOCK_UNTIL(bench.folder.hasNoted("began 1"));
            VERIFY_OK(bench.handle.post(method<&Device::note>("saved")));
            bench.controller.stop();
            linger(30ms);
            bench.folder.raise("go");
            QCOMPARE(unfinishedOf(awaitOutcome(bench.controller)), "");
            QCOMPARE(bench.folder.story(), "began 1, finished 1, saved 1, stop 1, deleted 1");
        });
    }

    void aStartThatWaitsForAFutureIsCancelled()
    {
        inThisRowsPlace([](auto &bench) {
            bench.folder.raise("wait in start");
            VERIFY_OK(launch(bench.controller, {bench.service()}));
            BLOCK_UNTIL(bench.folder.hasNoted("began 1"));
            QVERIFY(shutDown(bench.controller).isComplete());
            QCOMPARE(bench.folder.story(), "began 1, deleted 1");
        });
    }

    void aBacklogOfItsOwnLeavesTimeForTheStop()
    {
        inThisRowsPlace([](auto &bench) {
            Warnings::expectAbout("never ran");
            Warnings::allowAbout("began and did not finish");
            Service service = bench.service();
            service.stopTimeout = UnderSanitizer ? 10s : 5s;
            VERIFY_OK(bringUp(bench.controller, {service}));
            QCOMPARE(kindOf(bench.template call<postToItself>(20'000)), Kind::NoError);
            QVERIFY(!unfinishedOf(shutDown(bench.controller)).contains("Timeout"));
            QCOMPARE(bench.folder.story(), "stop 1, deleted 1");
        });
    }

    void aDrainCallbackThatBlocksHoldsNothingUp()
    {
        inThisRowsPlace([](auto &bench) {
            VERIFY_OK(bench.bringUp());
            QCOMPARE(kindOf(bench.template call<blockWhenDrained>()), Kind::NoError);
            QVERIFY(shutDown(bench.controller).isComplete());
        });
    }

    void aChildOfItsSupervisorCountsForItsHealth()
    {
        inThisRowsPlace([](auto &bench) {
            Warnings::allowAbout("no motor");
            VERIFY_OK(bench.bringUp());
            QCOMPARE(kindOf(bench.template call<superviseMotor>()), Kind::NoError);
            WAIT_COMPARE(bench.info().health, Health::Degraded);
        });
    }

    void aMirrorThatHasGoneIsReadNoMore()
    {
        inThisRowsPlace([](auto &bench) {
            VERIFY_OK(bench.bringUp());
            const auto mirror = [&] {
                return bench.handle.mirror(method<noteReading>(), &Device::gainChanged);
            };
            std::vector<decltype(mirror())> mirrors;
            std::generate_n(std::back_inserter(mirrors), 100, mirror);
            const auto readings = [&] {
                bench.template valueOf<&Device::run>();
                linger(30ms);
                return bench.folder.steps().count("read 1");
            };
            readings();
            mirrors.clear();
            // The first change shows the host that they have gone.
            int gain = 0;
            QVERIFY(blockUntil([&] {
                const qsizetype before = readings();
                return !bench.handle.post(method<&Device::setGain>(++gain)) && readings() == before;
            }));
        });
    }

    void aCallDoesNotOvertakeManyConnections()
    {
        inThisRowsPlace([](auto &bench) {
            constexpr int Receivers = 1'500;
            VERIFY_OK(bench.bringUp());
            int heard = 0;
            const QObject receiver;
            for (int i = 0; i < Receivers; ++i)
                bench.handle.connect(&Device::gainChanged, &receiver, [&] { ++heard; });
            VERIFY_OK(bench.handle.post(method<&Device::setGain>(1)));
            WAIT_COMPARE(heard, Receivers);
        });
    }

    void itCanWaitForAnotherService()
    {
        inThisRowsPlace([](auto &bench) {
            const Gate gate;
            const auto release = qScopeGuard([&] { gate.open(); });
            VERIFY_OK(launch(bench.controller,
                             {{.name = "database", .start = blocksAt(gate)}, bench.service()}));
            const auto waited = bench.template call<awaitDatabase>();
            BLOCK_UNTIL(bench.folder.hasNoted("began 1"));
            linger(30ms);
            QVERIFY(!waited.isFinished());
            gate.open();
            QCOMPARE(kindOf(waited), Kind::NoError);
        });
    }

    void itKnowsItsServiceAndItsApplication()
    {
        inThisRowsPlace([](auto &bench) {
            QCoreApplication::setApplicationName("Till");
            QCoreApplication::setOrganizationName("Shop");
            QLocale::setDefault(QLocale::German);
            VERIFY_OK(bench.bringUp());
            QCOMPARE(bench.template valueOf<introduce>(),
                     (QStringList{"device", "Till", "Shop", QCoreApplication::arguments().join(' '),
                                  "1,5"}));
        });
    }
};

int main(int argc, char *argv[])
{
    return isolatingMain<tst_Isolated, Device>(argc, argv);
}

#include "tst_isolated.moc"
