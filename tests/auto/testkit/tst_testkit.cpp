#include "testing.h"

using namespace Testing;
using namespace Steward::Test;
using Step = ScriptedService::Step;

namespace {

template <class T>
QString printed(const T &value)
{
    return std::unique_ptr<char[]>(QTest::toString(value)).get();
}

} // namespace

class tst_TestKit : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void aScriptedServiceFailsOnDemand()
    {
        Warnings::expectAbout("pump");
        const auto clock = std::make_shared<ManualClock>();
        ScriptedService pump;
        pump.failStarts(2, Error("dry"));
        Service service = pump.service("pump");
        service.restartPolicy = retry(5, 1s);
        Controller controller({.clock = clock});
        TransitionRecorder recorder(controller);
        QVERIFY(!pump.fail());
        VERIFY_OK(launch(controller, {service}));
        clock->advance(2s);
        STEWARD_COMPARE_STATES(recorder, "pump", Starting, Backoff, Starting, Backoff, Starting,
                               Running);
        QCOMPARE(recorder.failures("pump").last(),
                 (ServiceEvent{"pump", ServiceEvent::Kind::Retrying, Error("dry"), 2, 1s}));

        recorder.clear();
        QVERIFY(pump.fail(Error("burst")));
        clock->advance(1s);
        STEWARD_COMPARE_STATES(recorder, "pump", Stopping, Backoff, Starting, Running);
        QCOMPARE(recorder.failures("pump").size(), 1);
        QCOMPARE(pump.startCount(), 4);
        QCOMPARE(pump.stopCount(), 1);

        pump.setStopResult(Error("leak"));
        QCOMPARE(unfinishedOf(shutDown(controller)), "pump Failure");
    }

    void theRecorderFollowsWaitingAndOff()
    {
        const auto clock = std::make_shared<ManualClock>();
        const ScriptedService db;
        const ScriptedService ui;
        Service root = db.service("db");
        root.autoStart = false;
        Service dependant = ui.service("ui");
        dependant.dependsOn = {"db"};
        Controller controller({.clock = clock});
        TransitionRecorder recorder(controller);
        VERIFY_OK(launch(controller, {root, dependant}));
        clock->advance(0s);
        QVERIFY(recorder.states("db").isEmpty());
        STEWARD_COMPARE_STATES(recorder, "ui", Waiting);

        recorder.clear();
        VERIFY_OK(controller.startService("db"));
        clock->advance(0s);
        controller.stopService("db");
        clock->advance(0s);
        STEWARD_COMPARE_STATES(recorder, "db", Starting, Running, Stopping, Off);
        STEWARD_COMPARE_STATES(recorder, "ui", Starting, Running, Stopping, Waiting);
    }

    void aScriptedServiceReportsProgressWhileItHangs()
    {
        ScriptedService db;
        db.reportProgress("too early");
        db.hang(Step::Start);
        Controller controller;
        VERIFY_OK(launch(controller, {db.service("db")}));
        WAIT_UNTIL(db.isHanging());
        QCOMPARE(controller.services().constFirst().progressText, "");
        db.reportProgress("migrating", 0.5);
        WAIT_COMPARE(controller.services().constFirst().progressText, "migrating");
        QCOMPARE(controller.services().constFirst().progress, 0.5);
        db.release();
    }

    void aScriptedServiceCanFailEveryStart()
    {
        Warnings::expectAbout("pump");
        ScriptedService pump;
        pump.failStarts(RestartPolicy::Unlimited);
        Service service = pump.service("pump");
        service.restartPolicy = retry(RestartPolicy::Unlimited);
        Controller controller;
        VERIFY_OK(launch(controller, {service}));
        WAIT_UNTIL(pump.startCount() > 50);
        pump.failStarts(0);
        WAIT_UNTIL(controller.isReady());
    }

    void aScriptedServiceTurnsUnhealthy()
    {
        Warnings::expectAbout("pump");
        const auto clock = std::make_shared<ManualClock>();
        ScriptedService pump;
        Service service = pump.service("pump");
        service.restartPolicy.healthFailureThreshold = 2;
        Controller controller({.clock = clock});
        const TransitionRecorder recorder(controller);
        VERIFY_OK(launch(controller, {service}));
        clock->advance(0s);
        pump.setStatus({Health::Unhealthy, "hot"});
        clock->advance(0s);
        QCOMPARE(infoOf(controller, "pump").healthMessage, "hot");
        clock->advance(19s);
        STEWARD_COMPARE_STATES(recorder, "pump", Starting, Running);
        clock->advance(1s);
        STEWARD_COMPARE_STATES(recorder, "pump", Starting, Running, Stopping, Failed);
    }

    void aScriptedServiceHangsUntilReleased_data()
    {
        QTest::addColumn<Step>("step");
        QTest::newRow("start") << Step::Start;
        QTest::newRow("status") << Step::Status;
        QTest::newRow("stop") << Step::Stop;
    }

    void aScriptedServiceHangsUntilReleased()
    {
        QFETCH(Step, step);
        auto pump = std::make_unique<ScriptedService>();
        pump->hang(step);
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(launch(controller, {pump->service("pump")}));
        WAIT_UNTIL(pump->isHanging() || controller.isReady());
        QCOMPARE(pump->isHanging(), step != Step::Stop);
        controller.stop();
        WAIT_UNTIL(pump->isHanging());
        QVERIFY(!controller.waitForStopped(QDeadlineTimer(50ms)));
        pump.reset();
        QCOMPARE(awaitOutcome(controller), Outcome());
    }

    void theRecorderShowsWhereTheStatesDiffer()
    {
        using enum ServiceState;
        Warnings::expectAbout("pump");
        Supervisor supervisor;
        const TransitionRecorder recorder(supervisor);
        VERIFY_OK(supervisor.start());
        VERIFY_OK(supervisor.attach(
            {.name = "pump", .start = failsAtFirst(1), .restartPolicy = retry(1)}));
        STEWARD_TRY_COMPARE_STATES(recorder, "pump", Starting, Backoff, Starting, Running);

        QCOMPARE(
            recorder.awaitStates("pump", {Starting, Running, Stopping, Stopped, Failed}, Never),
            "'pump' differs at step 2: expected 5 states, recorded 4\n"
            "       expected   recorded\n"
            "    1  Starting   Starting\n"
            ">   2  Running    Backoff (not yet)\n"
            "    3  Stopping   Starting\n"
            "    4  Stopped    Running\n"
            "    5  Failed     -\n");
        QVERIFY(recorder.awaitStates("pump", recorder.states("pump") << Stopping, 10ms)
                    .contains(">   5  Stopping   -"));
        QCOMPARE(recorder.difference("pomp", {}), "no service has the name 'pomp'");

        QEXPECT_FAIL("", "the macro must fail the test", Abort);
        STEWARD_COMPARE_STATES(recorder, "pump", Starting);
    }

    void aLateRecorderTakesNoChangeOfHealthForATransition()
    {
        const auto clock = std::make_shared<ManualClock>();
        ScriptedService pump;
        Controller controller({.clock = clock});
        VERIFY_OK(bringUp(controller, {pump.service("pump")}));
        const TransitionRecorder beforeTheSignals(controller);
        clock->advance(0s);
        const TransitionRecorder afterThem(controller);
        pump.setStatus(Health::Degraded);
        clock->advance(0s);
        STEWARD_COMPARE_STATES(beforeTheSignals, "pump", Starting, Running);
        QVERIFY(afterThem.states("pump").isEmpty());
    }

    void everyValuePrints()
    {
        const Error error("dry");
        const QString text = "Error(Failure, \"dry\")";
        QCOMPARE(printed(error), text);
        QCOMPARE(printed(CheckResult(error)), "CheckResult(Unhealthy, \"dry\")");
        QCOMPARE(printed(HealthEntry{"a"}), "HealthEntry(\"a\", Ok, \"\")");
        QVERIFY(printed(HealthReport{true, {{"a"}}}).contains(printed(HealthEntry{"a"})));
        QCOMPARE(printed(HistoryEntry{ServiceState::Failed}), "HistoryEntry(Failed, Ok, \"\")");
        QVERIFY(printed(Outcome{.error = error}).contains(text));
        QVERIFY(printed(ServiceEvent{.error = error}).contains(text));
        QVERIFY(printed(ServiceInfo{.error = error}).contains(text));
        QVERIFY(printed(UnfinishedService{.error = error}).contains(text));
        QCOMPARE(printed(retry(3, 5ms)), "RestartPolicy(3 restarts, backoff 5 to 5 ms, reset after "
                                         "30000 ms, jitter 0, threshold 0, flapping at 5)");
        QCOMPARE(printed(Result<int>{.value = 7}), "Result(7)");
        QCOMPARE(printed(Result<void>{error}), "Result(" + text + ')');
        QCOMPARE(Result<int>{.value = 7}, Result<int>{.value = 7});
    }
};

QTEST_GUILESS_MAIN(tst_TestKit)
#include "tst_testkit.moc"
