// How a Worker's signals and results reach their receivers.

#include "futures.h"
#include "testing.h"
#include "threads.h"

#include <Steward/Handle>

using namespace Testing;
using enum ServiceState;

class Sensor : public Worker
{
    Q_OBJECT

public:
    Error start(Context) override { return {}; }

    void emitReadings(int first, int count)
    {
        for (int value = first; value < first + count; ++value)
            Q_EMIT reading(value);
    }
    void breakDown() { context().fail(Error("broken")); }

Q_SIGNALS:
    void reading(int value);
};

namespace {

struct Rig
{
    explicit Rig(const ControllerOptions &options = {}) : controller(options) { }

    Error launch()
    {
        Service service = handle.service("sensor", [] { return std::make_unique<Sensor>(); });
        service.restartPolicy = retry(1);
        const Error error = bringUp(controller, {service});
        QCoreApplication::processEvents(); // the news of the start
        return error;
    }

    /// Returns once they have been emitted, and delivers nothing meanwhile.
    Error send(int count, int first = 0) const
    {
        const auto emitAll = [=](Sensor &sensor) { sensor.emitReadings(first, count); };
        return resultOf(handle.call(emitAll, Never)).error;
    }

    template <class Slot>
    QMetaObject::Connection listen(QObject *receiver, Slot slot) const
    {
        return handle.connect(&Sensor::reading, receiver, std::move(slot));
    }

    Handle<Sensor> handle;
    Controller controller;
};

auto logsTo(const Log &log, const QString &prefix = {})
{
    return [=](int value) { log.add(prefix + QString::number(value)); };
}

} // namespace

class tst_Deliveries : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void theNewsOfAnEndComesBetweenTheTwoRuns_data()
    {
        QTest::addColumn<int>("backlog");
        QTest::addColumn<bool>("newsIsQueuedFirst");
        QTest::newRow("one signal") << 1 << false;
        QTest::newRow("one signal, behind other news") << 1 << true;
        QTest::newRow("a backlog") << 50 << false;
        QTest::newRow("a backlog, behind other news") << 50 << true;
    }

    void theNewsOfAnEndComesBetweenTheTwoRuns()
    {
        QFETCH(int, backlog);
        QFETCH(bool, newsIsQueuedFirst);
        Warnings::expectAbout("broken");
        const Log log;
        Rig rig;
        QObject receiver;
        VERIFY_OK(rig.launch());
        rig.listen(&receiver, [&](int value) {
            std::this_thread::sleep_for(1ms);
            log.add(QString::number(value));
        });
        connect(&rig.controller, &Controller::serviceFailed, &receiver, [&] { log.add("failed"); });

        if (newsIsQueuedFirst)
            rig.handle.post([](Sensor &) { Context::current().reportProgress("warming up"); });
        VERIFY_OK(rig.send(backlog));
        rig.handle.call([](Sensor &) {}, &receiver,
                        [&](const Result<void> &) { log.add("result"); }, Never);
        rig.handle.post(&Sensor::breakDown);
        VERIFY_OK(rig.send(1, -1));

        QStringList expected;
        for (int value = 0; value < backlog; ++value)
            expected.append(QString::number(value));
        expected += {"result", "failed", "-1"};
        WAIT_COMPARE(log.entries().size(), expected.size());
        QCOMPARE(log.entries(), expected);
    }

    void whatAWorkerSendsWhileItStopsComesBeforeItIsOff()
    {
        const Log log;
        const Gate gate;
        Rig rig;
        QObject receiver;
        VERIFY_OK(rig.launch());
        rig.listen(&receiver, logsTo(log));
        connect(&rig.controller, &Controller::serviceChanged, &receiver,
                [&](const ServiceInfo &info) {
                    if (info.state == Off && !log.contains("off"))
                        log.add("off");
                });
        rig.handle.post(blocksAt(gate));
        rig.handle.post(&Sensor::emitReadings, 0, 2);
        const QFuture<Error> switchedOff = rig.controller.stopService("sensor");
        gate.open();
        VERIFY_OK(resultOf(switchedOff));
        WAIT_COMPARE(log.text(), "0, 1, off");
    }

    void aBacklogLetsTimersFire_data()
    {
        QTest::addColumn<bool>("followsASlowSlot");
        QTest::newRow("at first") << false;
        QTest::newRow("long after a slow slot") << true;
    }

    void aBacklogLetsTimersFire()
    {
        QFETCH(bool, followsASlowSlot);
        constexpr int Count = 400;
        int heard = 0;
        std::optional<int> heardAtTimeout;
        QTimer timer;
        timer.setSingleShot(true);
        timer.callOnTimeout([&] { heardAtTimeout = heard; });
        Rig rig;
        QObject receiver;
        VERIFY_OK(rig.launch());
        if (followsASlowSlot) {
            const QMetaObject::Connection slow = rig.listen(&receiver, [&] {
                std::this_thread::sleep_for(10ms);
                ++heard;
            });
            VERIFY_OK(rig.send(1));
            WAIT_COMPARE(heard, 1);
            heard = 0;
            QObject::disconnect(slow);
            linger(1100ms);
        }

        rig.listen(&receiver, [&] {
            if (heard++ == 0)
                timer.start(0);
            if (!heardAtTimeout)
                std::this_thread::sleep_for(2ms);
        });
        VERIFY_OK(rig.send(Count));
        WAIT_UNTIL(heard == Count && heardAtTimeout);
        QVERIFY(*heardAtTimeout < Count);
    }

    void aBacklogCatchesUpBehindSlowFrames()
    {
        constexpr int Count = 300;
        int heard = 0;
        Rig rig;
        QObject receiver;
        VERIFY_OK(rig.launch());
        rig.listen(&receiver, [&] {
            std::this_thread::sleep_for(1ms);
            ++heard;
        });
        VERIFY_OK(rig.send(Count));
        for (int frame = 0; frame < 40 && heard < Count; ++frame) {
            std::this_thread::sleep_for(300ms);
            QCoreApplication::processEvents();
        }
        QCOMPARE(heard, Count);
    }

    void aSlowReceiverMakesTheServiceDegraded()
    {
        Warnings::expectAbout("is heard late");
        const auto clock = std::make_shared<Test::ManualClock>();
        const Log log;
        Rig rig({.clock = clock});
        QObject receiver;
        VERIFY_OK(rig.launch());
        rig.listen(&receiver, logsTo(log));
        const Stopwatch watch;
        int sent = 0;
        BLOCK_UNTIL(rig.send(1, sent++) || rig.controller.health() == Health::Degraded);
        QVERIFY(watch.elapsed() >= 1s);
        QVERIFY(infoOf(rig.controller, "sensor").healthMessage.contains("a second behind"));

        WAIT_COMPARE(log.entries().size(), sent);
        clock->advance(10s);
        QCOMPARE(rig.controller.health(), Health::Ok);
    }

    void deliveryEndsAtTheDeadlineOfTheShutdown()
    {
        Warnings::expectAbout("never delivered");
        Warnings::allowAbout("sensor"); // a busy machine may also miss the deadline
        constexpr int Count = 10'000;
        int heard = 0;
        std::optional<Outcome> told;
        Rig rig({.shutdownTimeout = 1s});
        QObject receiver;
        VERIFY_OK(rig.launch());
        rig.listen(&receiver, [&] {
            std::this_thread::sleep_for(5ms);
            ++heard;
        });
        connect(&rig.controller, &Controller::stopped, &receiver,
                [&](const Outcome &outcome) { told = outcome; });
        VERIFY_OK(rig.send(Count));

        const Outcome outcome = shutDown(rig.controller);
        QVERIFY(heard > 0 && heard < Count);
        const Error lost(
            Error::Kind::Timeout,
            QString("%1 of its signals and results were never delivered").arg(Count - heard));
        QCOMPARE(outcome.unfinished.value(outcome.unfinished.size() - 1),
                 (UnfinishedService{"sensor", false, lost}));
        QCOMPARE(told.value_or(Outcome()), outcome);
        const int heardAtExit = heard;
        linger(30ms);
        QCOMPARE(heard, heardAtExit);
    }

    void receiversOfOneThreadHearInTheOrderOfSending()
    {
        const Log log;
        Rig rig;
        QObject first, second, third;
        VERIFY_OK(rig.launch());
        rig.listen(&first, logsTo(log, "a"));
        rig.listen(&second, logsTo(log, "b"));
        for (int value = 0; value < 2; ++value) {
            rig.handle.call([value](Sensor &sensor) { sensor.emitReadings(value, 1); }, &third,
                            [&](const Result<void> &) { log.add("result"); }, Never);
        }
        VERIFY_OK(rig.send(1, 2));
        WAIT_COMPARE(log.text(), "a0, b0, result, a1, b1, result, a2, b2");
    }

    void whatWaitsFollowsItsReceiverToAnotherThread_data()
    {
        QTest::addColumn<bool>("moreIsSentMeanwhile");
        QTest::newRow("alone") << false;
        QTest::newRow("ahead of what is sent later") << true;
    }

    void whatWaitsFollowsItsReceiverToAnotherThread()
    {
        QFETCH(bool, moreIsSentMeanwhile);
        const Log log;
        QObject receiver;
        RunningThread thread;
        Rig rig;
        VERIFY_OK(rig.launch());
        rig.listen(&receiver, [log, there = &thread](int value) {
            log.add(QThread::currentThread() == there ? QString::number(value) : "wrong thread");
        });
        VERIFY_OK(rig.send(2));
        receiver.moveToThread(&thread);
        if (!moreIsSentMeanwhile)
            WAIT_COMPARE(log.text(), "0, 1");
        VERIFY_OK(rig.send(2, 2));
        WAIT_COMPARE(log.entries().size(), 4);
        QCOMPARE(log.text(), "0, 1, 2, 3");
    }

    void aReceiverThatIsGoneHearsNoMore_data()
    {
        QTest::addColumn<bool>("isDestroyed");
        QTest::addColumn<bool>("inItsSlot");
        QTest::newRow("destroyed") << true << false;
        QTest::newRow("destroyed in its slot") << true << true;
        QTest::newRow("disconnected") << false << false;
        QTest::newRow("disconnected in its slot") << false << true;
    }

    void aReceiverThatIsGoneHearsNoMore()
    {
        QFETCH(bool, isDestroyed);
        QFETCH(bool, inItsSlot);
        const Log log, others;
        Rig rig;
        QObject other;
        auto receiver = std::make_unique<QObject>();
        VERIFY_OK(rig.launch());
        QMetaObject::Connection connection;
        const auto leave = [&] {
            if (isDestroyed)
                receiver.reset();
            else
                QVERIFY(QObject::disconnect(connection));
        };
        connection = rig.listen(receiver.get(), [&leave, log](int value) {
            leave();
            log.add(QString::number(value)); // its captures are still there
        });
        rig.listen(&other, logsTo(others));
        VERIFY_OK(rig.send(2));
        rig.handle.call([](Sensor &) {}, receiver.get(),
                        [&](const Result<void> &) { log.add("result"); }, Never);
        VERIFY_OK(rig.send(1, 2));
        if (!inItsSlot)
            leave();
        WAIT_COMPARE(others.text(), "0, 1, 2");
        VERIFY_OK(rig.send(1, 3));
        WAIT_COMPARE(others.text(), "0, 1, 2, 3");
        QCOMPARE(log.contains("result"), !isDestroyed);
        QCOMPARE(log.contains("0"), inItsSlot);
        QCOMPARE(log.entries().size(), int(inItsSlot) + int(!isDestroyed));
    }

    void aSlotThatRunsAnEventLoopHearsTheRestInOrder()
    {
        Warnings::expectAbout("broken");
        const Log log;
        Rig rig;
        QObject receiver;
        VERIFY_OK(rig.launch());
        rig.listen(&receiver, [&](int value) {
            log.add(QString::number(value));
            if (value == 0 && eventually([&] { return log.contains("3"); }))
                log.add("returned");
        });
        connect(&rig.controller, &Controller::serviceFailed, &receiver, [&] { log.add("failed"); });
        VERIFY_OK(rig.send(3));
        rig.handle.post(&Sensor::breakDown);
        VERIFY_OK(rig.send(1, 3));
        WAIT_COMPARE(log.text(), "0, 1, 2, failed, 3, returned");
    }

    void aDialogAboutAFailureStillHearsTheNextRun()
    {
        Warnings::expectAbout("broken");
        const Log log;
        Rig rig;
        QObject receiver;
        VERIFY_OK(rig.launch());
        rig.listen(&receiver, logsTo(log));
        connect(&rig.controller, &Controller::serviceFailed, &receiver, [&] {
            log.add("failed");
            if (eventually([&] { return log.contains("1"); }))
                log.add("returned");
        });
        VERIFY_OK(rig.send(1));
        rig.handle.post(&Sensor::breakDown);
        VERIFY_OK(rig.send(1, 1));
        WAIT_COMPARE(log.text(), "0, failed, 1, returned");
    }
};

QTEST_GUILESS_MAIN(tst_Deliveries)
#include "tst_deliveries.moc"
