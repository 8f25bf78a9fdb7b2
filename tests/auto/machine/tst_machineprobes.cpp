#include "table.h"

using namespace Testing;

namespace {

ServiceSpec probed(int threshold)
{
    return {.name = "a", .hasStatus = true, .policy = {.healthFailureThreshold = threshold}};
}

} // namespace

class MachineProbesTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void thresholds_data();
    void thresholds() { checkRow(); }
    void timeouts_data();
    void timeouts() { checkRow(); }
    void pauseAgesNoResult();
    void serviceThatStopsForARestartIsNotReady();
    void startThatEndsAsExpectedIsNotReadyWhileStarting();
    void idleMachineWakesOnlyForTheNextPoll();
};

void MachineProbesTest::thresholds_data()
{
    QTest::addColumn<Row>("row");

    addRow("three in a row fail the run",
           {.play = alone(probed(3), {{.statuses = "OU"}}),
            .topics = "poll event",
            .log = {"0 poll a", "10000 poll a", "20000 poll a", "30000 poll a",
                    "30000 event a Failed Unhealthy/Failure"}});
    addRow("Ok and Degraded reset the count", {.play = alone(probed(2), {{.statuses = "OUOUDUU"}}),
                                               .topics = "event",
                                               .log = {"60000 event a Failed Unhealthy/Failure"}});
    addRow("a throw breaches at once", {.play = alone(probed(3), {{.statuses = "OT"}}),
                                        .topics = "event",
                                        .log = {"10000 event a Failed Unhealthy/Exception"}});
    addRow("without one, probes only report", {.play = alone(probed(0), {{.statuses = "OUT"}}),
                                               .topics = "state event",
                                               .log = {"0 state a Starting", "0 state a Running"}});
    addRow("extra polls for readiness do not count",
           {.play = alone(probed(2), {{.statuses = "U"}}),
            .topics = "event",
            .log = {"10000 event a Failed Unhealthy/Failure"}});
    addRow("extra polls end at the first pass",
           {.play = alone(probed(0), {{.statuses = "UUOU"}}, 25s),
            .topics = "poll",
            .log = {"0 poll a", "50 poll a", "100 poll a", "10000 poll a", "20000 poll a"}});
    addRow("giving up implies three", {.options = {.stopOnGiveUp = true},
                                       .play = alone(probed(0), {{.statuses = "OU"}}),
                                       .topics = "outcome",
                                       .log = {"30000 outcome GaveUp a"}});
    addRow("a long task does not reach the implied one",
           {.options = {.stopOnGiveUp = true},
            .play = alone(probed(0), {{.probeTakes = Forever}}),
            .topics = "event outcome",
            .log = {}});
    ServiceSpec loading = probed(1);
    loading.startTimeout = 35s;
    addRow("a startTimeout is a grace for loading",
           {.play = alone(loading, {{.startTakes = 2s, .statuses = "U"}}),
            .topics = "event",
            .log = {"42000 event a Failed Unhealthy/Failure"}});
    addRow("the grace ends when the run is first ready",
           {.play = alone(loading, {{.statuses = "UOU"}}),
            .topics = "event",
            .log = {"10000 event a Failed Unhealthy/Failure"}});
    addRow("with no status probe, the event loop is asked",
           {.play = alone({.policy = {.healthFailureThreshold = 1}}, {{.probeTakes = Forever}}),
            .topics = "poll cancel",
            .log = {"0 poll a", "5000 cancel a for Restart"}});
}

void MachineProbesTest::timeouts_data()
{
    QTest::addColumn<Row>("row");

    addRow("a stuck probe counts at each interval, and is called once",
           {.play = alone(probed(3), {{.probeTakes = Forever}}),
            .topics = "poll cancel",
            .log = {"0 poll a", "20000 cancel a for Restart"}});
    addRow("an answer just in time passes",
           {.play = alone(probed(1), {{.probeTakes = 4999ms}}, 25s),
            .topics = "poll cancel",
            .log = {"0 poll a", "10000 poll a", "20000 poll a"}});
    addRow("late answers do not reset the count", {.play = alone(probed(2), {{.probeTakes = 6s}}),
                                                   .topics = "cancel",
                                                   .log = {"11000 cancel a for Restart"}});
    addRow("a late answer is followed by a fresh poll, but not twice in a row",
           {.play = alone(probed(0), {{.probeTakes = 6s}}, 13s),
            .topics = "poll",
            .log = {"0 poll a", "6000 poll a", "12050 poll a"}});
    {
        const auto play = [](Driver &driver) {
            driver.add(probed(1), {{.probeTakes = 1s}});
            driver.start();
            driver.runUntil(550ms);
            driver.pause(1h);
            driver.runUntil(1h + 15s);
        };
        addRow("a paused process is held against no probe",
               {.play = play, .topics = "poll cancel", .log = {"0 poll a", "3610550 poll a"}});
    }
    {
        const auto play = [](Driver &driver) {
            driver.add(probed(1), {{.probeTakes = Forever}});
            driver.start();
            driver.runUntil(1s);
            driver.pause(1h);
            driver.runUntil(2h);
        };
        addRow("a probe that is stuck after a pause still times out",
               {.play = play, .topics = "cancel", .log = {"3604900 cancel a for Restart"}});
    }
}

void MachineProbesTest::pauseAgesNoResult()
{
    Driver driver;
    alone(probed(1), {{.probeTakes = 1s}}, 2s)(driver);
    driver.pause(16h);

    QVERIFY(driver.machine().report(ProbeKind::Status).healthy);
    QVERIFY(driver.machine().report(ProbeKind::Readiness).healthy);
}

void MachineProbesTest::serviceThatStopsForARestartIsNotReady()
{
    Driver driver;
    alone({}, {{.stopTakes = 1s}}, 1s)(driver);
    driver.restart("a");
    QVERIFY(!driver.machine().report(ProbeKind::Readiness).healthy);
    driver.runUntil(2s);
    QVERIFY(driver.machine().report(ProbeKind::Readiness).healthy);
}

void MachineProbesTest::startThatEndsAsExpectedIsNotReadyWhileStarting()
{
    Driver driver;
    alone({}, {{.startTakes = Forever}})(driver);
    driver.act([](Machine &machine) {
        machine.deliver({1, 1}, &ServiceMachine::started, Report{Error("closed"), true});
        QCOMPARE(machine.service(1).info().state, ServiceState::Starting);
        QVERIFY(!machine.report(ProbeKind::Readiness).healthy);
    });
    QCOMPARE(driver.machine().service(1).info().state, ServiceState::Stopped);
}

void MachineProbesTest::idleMachineWakesOnlyForTheNextPoll()
{
    Driver driver;
    alone(probed(0), {Lives}, 1s)(driver);
    QCOMPARE(driver.nextDeadline().count(), 10'000);
}

QTEST_APPLESS_MAIN(MachineProbesTest)
#include "tst_machineprobes.moc"
