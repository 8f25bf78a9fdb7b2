#include "table.h"

#include "machine/service/restarttracker.h"

using namespace Testing;

namespace {

constexpr int Unlimited = RestartPolicy::Unlimited;

} // namespace

class MachineRestartsTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void policy_data();
    void policy() { checkRow(); }
    void waits_data();
    void waits() { checkRow(); }
    void oldRuns_data();
    void oldRuns() { checkRow(); }
    void restartInPlaceOfARetryIsCountedOnce();
    void jitterOnlyShortens();
    void doublingSaturates();
    void deviceAwayForDaysIsRetriedAtTheCap();
    void weeklyFailureAlwaysWaitsTheInitialBackoff();
    void flappingCostsOneWakeUp();
    void wallClockJumpMovesNoDeadline();
};

void MachineRestartsTest::policy_data()
{
    QTest::addColumn<Row>("row");

    addRow("no restarts, start error",
           {.play = alone({}, {cannotStart()}),
            .topics = "state stop event controller",
            .log = {"0 controller Running", "0 state a Starting", "0 state a Failed",
                    "0 event a UnableToStart Failure", "0 controller UnableToStart"}});
    addRow("no restarts, death",
           {.play = alone({}, {{.diesAfter = 5s}}),
            .topics = "state stop event controller",
            .log = {"0 controller Running", "0 state a Starting", "0 state a Running",
                    "5000 state a Stopping", "5000 stop a by 10000", "5000 state a Failed",
                    "5000 event a Failed Failure"}});
    addRow("two restarts, start errors",
           {.play = alone({.policy = {.maxRestarts = 2}}, {cannotStart()}),
            .topics = "launch event",
            .log = {"0 launch a", "0 event a Retrying Failure #1 in 1000", "1000 launch a",
                    "1000 event a Retrying Failure #2 in 2000", "3000 launch a",
                    "3000 event a UnableToStart RestartsExhausted/Failure"}});
    addRow("one restart, deaths",
           {.play = alone({.policy = {.maxRestarts = 1}}, {{.diesAfter = 5s}}),
            .topics = "launch event",
            .log = {"0 launch a", "5000 event a Retrying Failure #1 in 1000", "6000 launch a",
                    "11000 event a Failed RestartsExhausted/Failure"}});
    addRow("one restart, a death and then a start error",
           {.play = alone({.policy = {.maxRestarts = 1}}, {{.diesAfter = 5s}, cannotStart()}),
            .topics = "event",
            .log = {"5000 event a Retrying Failure #1 in 1000",
                    "6000 event a Failed RestartsExhausted/Failure"}});
    addRow("one restart, recovery",
           {.play = alone({.policy = {.maxRestarts = 1}}, {cannotStart(), Lives}),
            .topics = "state",
            .log = {"0 state a Starting", "0 state a Backoff", "1000 state a Starting",
                    "1000 state a Running"}});
    addRow(
        "unlimited, a permanent error",
        {.play = alone({.policy = {.maxRestarts = Unlimited}},
                       {cannotStart(), cannotStart(Error::Kind::Permanent)}),
         .topics = "event",
         .log = {"0 event a Retrying Failure #1 in 1000", "1000 event a UnableToStart Permanent"}});
    addRow("an optional service leaves the controller alone",
           {.options = {.stopOnGiveUp = true},
            .play = alone({.importance = Importance::Optional}, {cannotStart()}),
            .topics = "event controller",
            .log = {"0 controller Running", "0 event a UnableToStart Failure"}});
    addRow("a required service gives up",
           {.options = {.stopOnGiveUp = true},
            .play = alone({}, {{.diesAfter = 5s}}),
            .topics = "event outcome",
            .log = {"5000 event a Failed Failure", "5000 outcome GaveUp a"}});
    addRow("a critical service always gives up",
           {.play = alone({.importance = Importance::Critical}, {cannotStart()}),
            .topics = "event outcome",
            .log = {"0 event a UnableToStart Failure", "0 outcome GaveUp a"}});
    addRow("a late start is stopped and retried",
           {.play = alone({.policy = {.maxRestarts = 1}, .startTimeout = 2s},
                          {{.startTakes = 3s}, Lives}),
            .topics = "launch cancel stop event",
            .log = {"0 launch a", "2000 cancel a for Restart",
                    "2250 event a Retrying Timeout #1 in 1000", "3000 stop a by 7000",
                    "4000 launch a"}});
    {
        const auto play = [](Driver &driver) {
            alone({.startTimeout = 2s}, {{.startTakes = Forever}}, 500ms)(driver);
            for (const auto &[waiting, until] : {std::pair(true, 10s), {false, 20s}}) {
                driver.act([waiting = waiting](Machine &machine) {
                    machine.deliver({1, 1}, &ServiceMachine::setWaiting, waiting);
                });
                driver.runUntil(until);
            }
        };
        addRow("startTimeout goes on where it left off after waitFor",
               {.play = play, .topics = "cancel", .log = {"11500 cancel a for Restart"}});
    }
}

void MachineRestartsTest::waits_data()
{
    QTest::addColumn<Row>("row");

    addRow("doubles up to the cap",
           {.play = alone({.policy = {.maxRestarts = 5, .maxBackoff = 5s}}, {cannotStart()}),
            .topics = "launch",
            .log = {"0 launch a", "1000 launch a", "3000 launch a", "7000 launch a",
                    "12000 launch a", "17000 launch a"}});
    addRow("may be zero",
           {.play = alone({.policy = {.maxRestarts = 2, .initialBackoff = 0ms}}, {cannotStart()}),
            .topics = "launch",
            .log = {"0 launch a", "0 launch a", "0 launch a"}});
    addRow(
        "begins after cleanup",
        {.play = alone({.policy = {.maxRestarts = 1}}, {{.diesAfter = 1s, .stopTakes = 3s}, Lives}),
         .topics = "launch event clean",
         .log = {"0 launch a", "1250 event a Retrying Failure #1 in 1000", "4000 clean a",
                 "5000 launch a"}});
    addRow("the longest never ends",
           {.play = alone(
                {.policy = {.maxRestarts = 1, .initialBackoff = Forever, .maxBackoff = Forever}},
                {cannotStart()}, std::chrono::years(200)),
            .topics = "launch event",
            .log = {"0 launch a", "0 event a Retrying Failure #1 in never"}});
    addRow("resets after resetInterval, and no sooner",
           {.play = alone({.policy = {.maxRestarts = 5}},
                          {cannotStart(), {.diesAfter = 29'999ms}, {.diesAfter = 30'001ms}, Lives}),
            .topics = "event",
            .log = {"0 event a Retrying Failure #1 in 1000",
                    "30999 event a Retrying Failure #2 in 2000",
                    "63000 event a Retrying Failure #1 in 1000"}});
    addRow("an unhealthy status prevents the reset",
           {.play = alone({.hasStatus = true, .policy = {.maxRestarts = 5}},
                          {cannotStart(), {.diesAfter = 45s, .statuses = "OOUO"}, Lives}),
            .topics = "event",
            .log = {"0 event a Retrying Failure #1 in 1000",
                    "46000 event a Retrying Failure #2 in 2000"}});
    {
        const auto play = [](Driver &driver) {
            driver.add({.name = "a", .policy = {.maxRestarts = 5}}, {cannotStart()});
            driver.start();
            driver.runUntil(2s);
            driver.restart("a");
            driver.runUntil(2500ms);
        };
        addRow("restartService skips it and resets the count",
               {.play = play,
                .topics = "event",
                .log = {"0 event a Retrying Failure #1 in 1000",
                        "1000 event a Retrying Failure #2 in 2000",
                        "2000 event a Retrying Failure #1 in 1000"}});
    }
}

void MachineRestartsTest::oldRuns_data()
{
    QTest::addColumn<Row>("row");

    for (const Duration askedAt : {1s, 8s}) {
        const auto play = [askedAt](Driver &driver) {
            driver.add({.name = "a"},
                       {{.diesAfter = 2s, .stopTakes = 19s + (askedAt > 2s ? -1s : 0s)}, Lives});
            driver.start();
            driver.runUntil(askedAt);
            driver.restart("a");
            driver.runUntil(1h);
        };
        addRow(askedAt > 2s ? "a restart that is asked for waits for a run that is stuck"
                            : "a restart that is asked for outlasts a stop that overruns",
               {.play = play, .topics = "launch", .log = {"0 launch a", "20000 launch a"}});
    }
    addRow("a stuck run is never overlapped",
           {.play =
                alone({.policy = {.maxRestarts = 5}}, {{.diesAfter = 1s, .stopTakes = 10s}, Lives}),
            .topics = "launch event trouble clean",
            .log = {"0 launch a", "1250 event a Retrying Failure #1 in 1000",
                    "6000 trouble a Timeout", "7000 event a Retrying PredecessorLive #2 in 2000",
                    "9000 event a Retrying PredecessorLive #3 in 4000", "11000 clean a",
                    "13000 launch a"}});
    addRow("attempts that run nothing do not spin",
           {.play = alone({.policy = {.maxRestarts = 2, .initialBackoff = 0ms}},
                          {{.diesAfter = 1s, .stopTakes = Forever}}),
            .topics = "event",
            .log = {"1250 event a Retrying Failure #1 in 0",
                    "6000 event a Retrying PredecessorLive #2 in 100",
                    "6100 event a Failed RestartsExhausted/PredecessorLive"}});
    {
        const auto play = [](Driver &driver) {
            driver.add({.name = "a", .policy = {.maxRestarts = 5}}, {cannotStart(), Lives});
            driver.start();
            driver.runUntil(2s);
            driver.act([](Machine &machine) {
                const RunId first{.service = 1, .number = 1};
                machine.deliver(first, &ServiceMachine::failed, Report{Error("late")});
                machine.deliver(first, &ServiceMachine::runReturned, Report());
                machine.deliver(first, &ServiceMachine::cleanedUp);
            });
            driver.runUntil(1h);
        };
        addRow("results from an earlier run are ignored",
               {.play = play,
                .topics = "state",
                .log = {"0 state a Starting", "0 state a Backoff", "1000 state a Starting",
                        "1000 state a Running"}});
    }
}

void MachineRestartsTest::restartInPlaceOfARetryIsCountedOnce()
{
    // During the stop, during the backoff, and once it runs again.
    for (const auto &[moment, total] : {std::pair(1500ms, 1), {2500ms, 1}, {3500ms, 2}}) {
        Driver driver;
        alone({.policy = {.maxRestarts = 1}}, {{.diesAfter = 1s, .stopTakes = 1s}, Lives},
              moment)(driver);
        driver.restart("a");
        driver.runUntil(1min);
        QCOMPARE(driver.log("launch").size(), total + 1);
        QCOMPARE(driver.machine().service(1).info().totalRestarts, total);
    }
}

void MachineRestartsTest::jitterOnlyShortens()
{
    Driver driver;
    alone({.policy = {.maxRestarts = Unlimited, .maxBackoff = 1s, .jitter = 0.25}}, {cannotStart()},
          10min)(driver);

    QCOMPARE_GE(driver.events().size(), 600);
    Duration shortest = Forever;
    Duration longest{};
    for (const ServiceEvent &event : driver.events()) {
        shortest = std::min(shortest, event.retryIn);
        longest = std::max(longest, event.retryIn);
    }
    QCOMPARE_GE(shortest.count(), 750);
    QCOMPARE_LT(shortest.count(), 775);
    QCOMPARE_GT(longest.count(), 975);
    QCOMPARE_LE(longest.count(), 1000);
}

void MachineRestartsTest::doublingSaturates()
{
    const RestartPolicy policy{.maxRestarts = Unlimited, .maxBackoff = Forever, .jitter = 1};
    QCOMPARE(backoff(policy, 41, 0).count(), qint64(1000) << 40);
    QCOMPARE(backoff(policy, 100, 0).count(), Forever.count());
    QCOMPARE(backoff(policy, std::numeric_limits<int>::max(), 0).count(), Forever.count());
    QCOMPARE(backoff(policy, 100, 1).count(), 0);
}

void MachineRestartsTest::deviceAwayForDaysIsRetriedAtTheCap()
{
    Driver driver;
    alone({.policy = {.maxRestarts = Unlimited}}, {cannotStart()}, 72h)(driver);

    // Five doubling waits take 31 s, and the sixth attempt is the first to wait 30 s.
    QCOMPARE(driver.events().size(), 6 + (72h - 31s) / 30s);
    for (const ServiceEvent &event : driver.events().mid(5)) {
        QCOMPARE(event.retryIn.count(), 30'000);
        QCOMPARE(event.error.chain(), QStringList{"no device"});
    }
    QCOMPARE(driver.machine().state(), GroupState::Running);
}

void MachineRestartsTest::weeklyFailureAlwaysWaitsTheInitialBackoff()
{
    const std::chrono::weeks week(1);
    Driver driver;
    alone({.policy = {.maxRestarts = 1}}, {{.diesAfter = week}}, 52 * week + 1h)(driver);

    QCOMPARE(driver.events().size(), 52);
    for (const ServiceEvent &event : driver.events()) {
        QCOMPARE(event.restarts, 1);
        QCOMPARE(event.retryIn.count(), 1000);
    }
    QCOMPARE(driver.machine().service(1).info().totalRestarts, 52);
    QCOMPARE(driver.nextDeadline(), Forever);
}

void MachineRestartsTest::flappingCostsOneWakeUp()
{
    QList<Attempt> attempts(5, {.diesAfter = 45s});
    attempts.append(Lives);
    Driver driver;
    alone({.policy = {.maxRestarts = 3}}, attempts, 10min)(driver);
    QCOMPARE(driver.machine().service(1).info().health, Health::Degraded);
    QCOMPARE(driver.nextDeadline(), Duration(1h + 45s));

    driver.runUntil(1h + 45s);
    QCOMPARE(driver.machine().service(1).info().health, Health::Ok);
    QCOMPARE(driver.nextDeadline(), Forever);
}

void MachineRestartsTest::wallClockJumpMovesNoDeadline()
{
    for (const Duration jump : {16h, -16h}) {
        Driver driver;
        driver.add({.name = "a", .policy = {.maxRestarts = 1}},
                   {cannotStart(), {.stopTakes = Forever}});
        driver.add({.name = "b", .hasStatus = true});
        driver.start();
        driver.runUntil(500ms);
        driver.shiftWallClock(jump);
        driver.runUntil(15s);
        driver.stop();
        driver.shiftWallClock(jump);
        driver.runUntil(1h);

        const QStringList expected{"0 launch a",    "0 launch b",   "0 poll b",
                                   "1000 launch a", "10000 poll b", "20000 abandon a"};
        QCOMPARE(driver.log("launch poll abandon"), expected);
    }
}

QTEST_APPLESS_MAIN(MachineRestartsTest)
#include "tst_machinerestarts.moc"
