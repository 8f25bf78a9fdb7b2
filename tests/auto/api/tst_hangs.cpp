// What health and the log say of a thread that is hung, or merely busy.

#include "testing.h"

#include <Steward/Task>

using namespace Testing;

namespace {

class Printer : public Worker
{
    Q_OBJECT

public:
    static inline const Shared<std::optional<Gate>> probeJamsAt{std::nullopt};

    CheckResult status() override
    {
        if (const std::optional<Gate> gate = probeJamsAt.get())
            gate->pass();
        return {};
    }
};

// Polled only on request, and times out in a second.
Service printing(const Handle<Printer> &printer)
{
    Service service = printer.service("printer");
    service.probeInterval = Never;
    service.probeTimeout = 1s;
    return service;
}

// On a busy machine the first probe may time out too, and has to be asked again.
bool becomesHealthy(Controller &controller)
{
    return blockUntil([&] {
        return refresh(controller) && controller.isReady()
               && infoOf(controller, "printer").health == Health::Ok;
    });
}

Task<> jamsAfterAPause(Context context, Gate gate)
{
    co_await context.delay(1ms);
    gate.pass();
}

} // namespace

class tst_Hangs : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void aHangSaysWhereItIsAndEndsWithIt()
    {
        const Gate gate;
        const Handle<Printer> printer;
        Controller controller;
        VERIFY_OK(launch(controller, {printing(printer)}));
        QVERIFY(becomesHealthy(controller));

        const int line = __LINE__ + 1;
        VERIFY_OK(printer.post([gate](Printer &) { gate.pass(); }));
        BLOCK_UNTIL(gate.isReached());
        QVERIFY(refresh(controller));
        const QString where =
            QString("timed out: no answer within 1000 ms; its thread has been "
                    "executing a post to 'printer' \\(tst_hangs.cpp:%1\\) for \\d+\\.\\d s")
                .arg(line);
        const QString message = infoOf(controller, "printer").healthMessage;
        QVERIFY2(message.contains(QRegularExpression(where)), qPrintable(message));
        QCOMPARE(summaryOf(controller.liveness()), "unhealthy: printer Unhealthy");
        BLOCK_UNTIL(Warnings::count("\"printer\" is unhealthy: \"" + where) == 1);

        // No poll is due for an hour.
        gate.open();
        WAIT_COMPARE(summaryOf(controller.liveness()), "healthy: printer Ok");
    }

    void aHangInASlotSaysSo()
    {
        const Gate gate;
        Controller controller;
        VERIFY_OK(
            launch(controller, {{.name = "printer",
                                 .start = startsThen([gate](const Context &) { gate.pass(); }),
                                 .liveness = returns<CheckResult>(),
                                 .probeInterval = 10ms,
                                 .probeTimeout = 100ms}}));
        BLOCK_UNTIL(gate.isReached());
        // It has no status probe, and is not green for that.
        WAIT_COMPARE(infoOf(controller, "printer").healthMessage,
                     "timed out: no answer within 100 ms; its thread is held up in a slot or an "
                     "event handler");
        QCOMPARE(infoOf(controller, "printer").health, Health::Unhealthy);
        gate.open();
    }

    void workWithinItsTimeoutIsBusyAndNotHung_data()
    {
        QTest::addColumn<bool>("isTask");
        QTest::newRow("function") << false;
        QTest::newRow("task") << true;
    }
    void workWithinItsTimeoutIsBusyAndNotHung()
    {
        QFETCH(bool, isTask);
        const Gate gate;
        const Handle<Printer> printer;
        Service service = printing(printer);
        service.restartPolicy.healthFailureThreshold = 1;
        Controller controller;
        VERIFY_OK(launch(controller, {service}));
        QVERIFY(becomesHealthy(controller));

        const auto result =
            isTask ? printer.call(
                [gate](Printer &) { return jamsAfterAPause(Context::current(), gate); }, Never)
                   : printer.call([gate](Printer &) { gate.pass(); }, Never);
        BLOCK_UNTIL(gate.isReached());
        QVERIFY(refresh(controller));
        const ServiceInfo busy = infoOf(controller, "printer");
        QCOMPARE(busy.state, ServiceState::Running);
        QCOMPARE(busy.health, Health::Degraded);
        QVERIFY2(busy.healthMessage.startsWith("busy with a call to 'printer' (tst_hangs.cpp:"),
                 qPrintable(busy.healthMessage));
        QVERIFY(controller.liveness().healthy);

        gate.open();
        WAIT_COMPARE(infoOf(controller, "printer").health, Health::Ok);
        BLOCK_UNTIL(result.isFinished());
        VERIFY_OK(result.result().error);
        QCOMPARE(infoOf(controller, "printer").error, Error());
    }

    void workPastItsTimeoutIsHung()
    {
        const Gate gate;
        const Handle<Printer> printer;
        Controller controller;
        VERIFY_OK(launch(controller, {printing(printer)}));
        QVERIFY(becomesHealthy(controller));
        const auto result = printer.call([gate](Printer &) { gate.pass(); }, 3s);
        BLOCK_UNTIL(gate.isReached());
        QVERIFY(refresh(controller));
        WAIT_COMPARE(summaryOf(controller.liveness()), "unhealthy: printer Unhealthy");
        gate.open();
    }

    void aHangThatFollowsLongWorkIsAHang()
    {
        const Gate work;
        const Gate deadlock;
        const Handle<Printer> printer;
        Controller controller;
        VERIFY_OK(launch(controller, {printing(printer)}));
        QVERIFY(becomesHealthy(controller));
        const auto result = printer.call([work](Printer &) { work.pass(); }, Never);
        BLOCK_UNTIL(work.isReached());
        QVERIFY(refresh(controller));
        QCOMPARE(infoOf(controller, "printer").health, Health::Degraded);

        Printer::probeJamsAt.set(deadlock);
        work.open();
        WAIT_UNTIL(infoOf(controller, "printer").healthMessage.contains("executing status of"));
        QVERIFY(!controller.liveness().healthy);
        Printer::probeJamsAt.set({});
        deadlock.open();
    }

    void workThatStaysInAnEventLoopIsNotGreen()
    {
        const Shared<bool> isOver;
        const Handle<Printer> printer;
        Service service = printing(printer);
        service.probeInterval = 50ms;
        Controller controller;
        VERIFY_OK(launch(controller, {service}));
        VERIFY_OK(printer.post([isOver](Printer &) { eventually([&] { return isOver.get(); }); }));
        WAIT_UNTIL(
            infoOf(controller, "printer").healthMessage.endsWith("which runs an event loop"));
        isOver.set(true);
        WAIT_COMPARE(infoOf(controller, "printer").health, Health::Ok);
    }

    void aStuckRunIsNotLiveWhateverItsPolicy()
    {
        Warnings::allowAbout("printer");
        const Gate gate;
        const Handle<Printer> printer;
        Service service = printing(printer);
        service.stopTimeout = 50ms;
        service.restartPolicy = retry(RestartPolicy::Unlimited, Never);
        service.restartPolicy.healthFailureThreshold = 1;
        Controller controller;
        VERIFY_OK(launch(controller, {service}));
        QVERIFY(becomesHealthy(controller));
        VERIFY_OK(printer.post([gate](Printer &) { gate.pass(); }));
        BLOCK_UNTIL(gate.isReached());
        QVERIFY(refresh(controller));

        WAIT_COMPARE(stateOf(controller, "printer"), ServiceState::Backoff);
        for (const HealthReport &report :
             {controller.status(), controller.liveness(), controller.readiness()}) {
            QCOMPARE(summaryOf(report), "unhealthy: printer Unhealthy");
        }
        // Once the thread is free, a restart can help again.
        gate.open();
        WAIT_COMPARE(summaryOf(controller.liveness()), "healthy: printer Degraded");
    }

    void aHungServiceIsUnhealthyWhileItStops()
    {
        const Gate gate;
        Controller controller({.shutdownTimeout = Never});
        VERIFY_OK(launch(controller, {{.name = "printer",
                                       .start = returns(),
                                       .status = blocksAt<CheckResult>(gate),
                                       .probeTimeout = 50ms}}));
        BLOCK_UNTIL(gate.isReached() && infoOf(controller, "printer").health == Health::Unhealthy);
        controller.stop();
        const ServiceInfo info = infoOf(controller, "printer");
        gate.open();
        QCOMPARE(info.state, ServiceState::Stopping);
        QCOMPARE(info.health, Health::Unhealthy);
    }

    void aRestartThatWaitsForWorkHidesNoHang()
    {
        const Gate gate;
        const Handle<Printer> printer;
        Controller controller;
        VERIFY_OK(launch(controller, {printing(printer)}));
        QVERIFY(becomesHealthy(controller));
        VERIFY_OK(printer.post([gate](Printer &) { gate.pass(); }));
        BLOCK_UNTIL(gate.isReached());
        VERIFY_OK(controller.restartService("printer"));
        WAIT_COMPARE(infoOf(controller, "printer").healthMessage,
                     "waiting for 1 call to finish; it does not answer");
        QVERIFY(!controller.liveness().healthy);
        BLOCK_UNTIL(Warnings::count("is stuck: .*a post to 'printer' .tst_hangs.cpp") == 1);
        gate.open();
        WAIT_COMPARE(stateOf(controller, "printer"), ServiceState::Running);
    }

    void aStuckStopIsLoggedWithWhatItExecutes()
    {
        Warnings::allowAbout("printer");
        const Gate gate;
        Controller controller;
        VERIFY_OK(
            bringUp(controller, {{.name = "printer", .stop = blocksAt(gate), .stopTimeout = 1s}}));
        VERIFY_OK(controller.restartService("printer"));
        BLOCK_UNTIL(Warnings::count("\"printer\" is stuck: \"its thread has been executing stop of "
                                    "'printer' for \\d")
                    == 1);
        gate.open();
    }

    void aFrozenGuiIsLiveAsSoonAsItThaws()
    {
        HealthCheck gui = eventLoopCheck("gui", thread());
        gui.interval = Never;
        gui.timeout = 50ms;
        Controller controller;
        VERIFY_OK(controller.addHealthCheck(gui));
        VERIFY_OK(controller.start());
        BLOCK_UNTIL(Warnings::count("\"gui\" is unhealthy: \"timed out") == 1);
        QVERIFY(!controller.liveness().healthy);
        WAIT_COMPARE(summaryOf(controller.liveness()), "healthy: gui Ok");
    }

    void eachChangeToUnhealthyIsLoggedAndSoIsTheRecovery()
    {
        const Shared<CheckResult> answer;
        Controller controller;
        VERIFY_OK(bringUp(controller, {{.name = "printer",
                                        .start = returns(),
                                        .status = answers(answer),
                                        .probeInterval = Never,
                                        .probeTimeout = Never}}));
        for (int times = 1; times <= 2; ++times) {
            answer.set({Health::Unhealthy, "no paper"});
            QVERIFY(refresh(controller) && refresh(controller));
            answer.set({});
            QVERIFY(refresh(controller));
            BLOCK_UNTIL(Warnings::countInfo("\"printer\" has recovered") == times);
            QCOMPARE(Warnings::count("\"printer\" is unhealthy: \"no paper\""), times);
        }
    }
};

QTEST_GUILESS_MAIN(tst_Hangs)
#include "tst_hangs.moc"
