#include "table.h"

using namespace Testing;

namespace {

const Attempt Hangs{.stopTakes = Forever};

// Starts a service for each attempt, named "a", "b" and so on, and stops them at 1000 ms.
std::function<void(Driver &)> stopping(const QList<Attempt> &services, ServiceSpec spec = {})
{
    return [=](Driver &driver) mutable {
        char name = 'a';
        for (const Attempt &attempt : services) {
            spec.name = QChar(name++);
            driver.add(spec, {attempt});
        }
        driver.start();
        driver.runUntil(1s);
        driver.stop();
        driver.runUntil(1h);
    };
}

// Starts a job for each attempt, named "a", "b" and so on. The first completes at 1000 ms.
std::function<void(Driver &)> completing(const QList<Attempt> &jobs)
{
    return [=](Driver &driver) {
        ServiceSpec spec{
            .hasRun = true, .runToCompletion = true, .importance = Importance::Optional};
        char name = 'a';
        for (const Attempt &attempt : jobs) {
            spec.name = QChar(name++);
            driver.add(spec, {attempt});
        }
        driver.start();
        driver.runUntil(1s);
        driver.act([](Machine &machine) {
            machine.deliver({1, 1}, &ServiceMachine::runReturned, Report());
        });
        driver.runUntil(1h);
    };
}

} // namespace

class MachineShutdownTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void causes_data();
    void causes() { checkRow(); }
    void turns_data();
    void turns() { checkRow(); }
    void deadlines_data();
    void deadlines() { checkRow(); }
    void everyServiceOfACrowdHasTimeToStop();
    void manyThreadsEndAfterTheLastTurnOldestFirst();
    void abandonment_data();
    void abandonment() { checkRow(); }
};

void MachineShutdownTest::causes_data()
{
    QTest::addColumn<Row>("row");
    const GroupSpec givesUp{.stopOnGiveUp = true};

    addRow("the first failure, though a later one is cleaned up sooner",
           {.options = givesUp,
            .play = stopping({{.diesAfter = 100ms, .stopTakes = 200ms}, {.diesAfter = 110ms}}),
            .topics = "outcome",
            .log = {"300 outcome GaveUp a"}});
    addRow("the first of the failures that are still untold at a request",
           {.options = givesUp,
            .play = stopping({{.diesAfter = 950ms, .stopTakes = 200ms},
                              {.diesAfter = 900ms, .stopTakes = 200ms},
                              {.diesAfter = 990ms, .stopTakes = 200ms}}),
            .topics = "outcome",
            .log = {"1190 outcome GaveUp b"}});

    const Attempt failsToStartLater{.startTakes = 2s, .startError = Error("no input")};
    const GroupSpec awaitsAll{.completion = GroupSpec::Completion::All};
    addRow("an optional job that has failed is not waited for, nor named as completed",
           {.options = awaitsAll,
            .play = completing({Lives, failsToStartLater}),
            .topics = "outcome",
            .log = {"2000 outcome Completed a"}});
    addRow("the controller stops when no job is left, even an optional one",
           {.play =
                alone({.hasRun = true, .runToCompletion = true, .importance = Importance::Optional},
                      {failsToStartLater}),
            .topics = "event outcome",
            .log = {"2000 event a UnableToStart Failure", "2000 outcome GaveUp a"}});
    addRow("a job whose last flush failed is unfinished, though shutdown came later",
           {.options = awaitsAll,
            .play = completing({{.stopError = Error("flush")}, failsToStartLater}),
            .topics = "outcome",
            .log = {"2000 outcome Completed a a=Failure"}});
}

void MachineShutdownTest::turns_data()
{
    QTest::addColumn<Row>("row");

    addRow("all drain, each ends in reverse order, and then the threads do",
           {.play = stopping({{.stopTakes = 100ms}, {.stopTakes = 200ms}}),
            .topics = "drain cancel stop clean end outcome",
            .log = {"1000 drain a", "1000 drain b", "1000 cancel b for Shutdown",
                    "1000 stop b by 5000", "1200 clean b", "1200 cancel a for Shutdown",
                    "1200 stop a by 6000", "1300 clean a", "1300 end a", "1300 end b",
                    "1300 outcome Stop"}});
    addRow("a run that is starting is cancelled at the trigger",
           {.play = stopping({{.startTakes = 1500ms}, {.stopTakes = 2s}}),
            .topics = "cancel stop outcome",
            .log = {"1000 cancel a for Shutdown", "1000 cancel b for Shutdown",
                    "1000 stop b by 5000", "3000 stop a by 6000", "3000 outcome Stop"}});
    addRow("a service in backoff takes no turn",
           {.play = stopping({cannotStart()}, {.policy = {.maxRestarts = 1, .initialBackoff = 2s}}),
            .topics = "state stop outcome",
            .log = {"0 state a Starting", "0 state a Backoff", "1000 state a Stopped",
                    "1000 outcome Stop"}});
    addRow(
        "a failure before its turn is unfinished, and not retried",
        {.play = stopping({{.diesAfter = 2s}, {.stopTakes = 2s}}, {.policy = {.maxRestarts = 1}}),
         .topics = "launch stop outcome",
         .log = {"0 launch a", "0 launch b", "1000 stop b by 5000", "3000 stop a by 6000",
                 "3000 outcome Stop a=Failure"}});
    addRow("an error from stop is unfinished",
           {.play = stopping({Lives, {.stopError = Error("flush")}}),
            .topics = "stop outcome",
            .log = {"1000 stop b by 5000", "1000 stop a by 6000", "1000 outcome Stop b=Failure"}});
    {
        const auto play = [](Driver &driver) {
            driver.add({.name = "a"}, {Hangs});
            driver.start();
            driver.stop();
            driver.runUntil(3s);
            driver.act([](Machine &machine) { machine.stop({Outcome::Cause::Signal}); });
            driver.restart("a");
            driver.runUntil(1h);
        };
        addRow("a second trigger changes nothing",
               {.play = play,
                .topics = "stop refused outcome",
                .log = {"0 stop a by 5000", "3000 refused InvalidState",
                        "5000 outcome Stop a=abandoned"}});
    }
}

void MachineShutdownTest::deadlines_data()
{
    QTest::addColumn<Row>("row");

    addRow("overtaken at four fifths of the budget",
           {.play = stopping({Lives, {.stopTakes = 4500ms}}),
            .topics = "stop trouble outcome",
            .log = {"1000 stop b by 5000", "5000 trouble b Timeout", "5000 stop a by 6000",
                    "5500 outcome Stop b=Timeout"}});
    addRow("overtaken at its stopTimeout",
           {.play = stopping({Lives, {.stopTakes = 1s}}, {.stopTimeout = 300ms}),
            .topics = "stop outcome",
            .log = {"1000 stop b by 1300", "1300 stop a by 1600", "2000 outcome Stop b=Timeout"}});
    addRow("the last turn has the whole budget",
           {.play = stopping({{.stopTakes = 4999ms}}),
            .topics = "stop outcome",
            .log = {"1000 stop a by 6000", "5999 outcome Stop"}});
    for (const auto kind : {GroupSpec::Kind::Controller, GroupSpec::Kind::Supervisor}) {
        addRow(kind == GroupSpec::Kind::Controller ? "a stopTimeout holds for the last turn"
                                                   : "a stopTimeout holds for a child",
               {.options = {.kind = kind},
                .play = stopping({{.stopTakes = 4999ms}}, {.stopTimeout = 300ms}),
                .topics = "stop trouble outcome",
                .log = {"1000 stop a by 1300", "1300 trouble a Timeout",
                        "5999 outcome Stop a=Timeout"}});
    }
    addRow("stuck services share the last fifth",
           {.play = stopping({Lives, Hangs, Hangs, Hangs, Hangs}),
            .topics = "stop outcome",
            .log = {"1000 stop e by 5000", "5000 stop d by 5250", "5250 stop c by 5500",
                    "5500 stop b by 5750", "5750 stop a by 6000",
                    "6000 outcome Stop e=abandoned d=abandoned c=abandoned b=abandoned"}});
    addRow("a quick turn leaves its share to the rest",
           {.play = stopping({Lives, Hangs, Lives, Hangs}),
            .topics = "stop",
            .log = {"1000 stop d by 5000", "5000 stop c by 5334", "5000 stop b by 5500",
                    "5500 stop a by 6000"}});
    addRow("the longest budget never ends", {.options = {.shutdownTimeout = Forever},
                                             .play = stopping({Hangs}),
                                             .topics = "stop abandon outcome",
                                             .log = {"1000 stop a by never"}});
}

void MachineShutdownTest::everyServiceOfACrowdHasTimeToStop()
{
    for (const int count : {200, 10'000}) {
        Driver driver;
        for (int index = 0; index < count; ++index)
            driver.add({.name = QString::number(index)}, {{.stopTakes = 200ms}});
        driver.start();
        driver.stop();
        driver.runUntil(5s);
        const QStringList stops = driver.log("stop");
        QCOMPARE(stops.size(), count);
        QVERIFY(stops.last().contains(" stop 0 "));
        QVERIFY(driver.machine().outcome().has_value());
        QVERIFY(driver.log("abandon").isEmpty());
    }
}

void MachineShutdownTest::manyThreadsEndAfterTheLastTurnOldestFirst()
{
    for (const bool oneHangs : {false, true}) {
        Driver driver;
        driver.add({.name = "first"}, {oneHangs ? Hangs : Lives});
        for (int index = 0; index < 300; ++index)
            driver.add({.name = QString::number(index)});
        driver.start();
        driver.stop();
        driver.runUntil(1h);
        const QStringList log = driver.log("stop end");
        QVERIFY(log.at(300).contains("stop first"));
        QCOMPARE(log.at(301), oneHangs ? "5000 end 0" : "0 end first");
        QVERIFY(log.last().endsWith("end 299"));
        QCOMPARE(driver.log("outcome").join(""),
                 oneHangs ? "5000 outcome Stop first=abandoned" : "0 outcome Stop");
    }
}

void MachineShutdownTest::abandonment_data()
{
    QTest::addColumn<Row>("row");

    addRow("at the deadline, and no sooner",
           {.play = stopping({Hangs}),
            .topics = "state abandon controller",
            .log = {"0 controller Running", "0 state a Starting", "0 state a Running",
                    "1000 controller Stopping", "1000 state a Stopping", "6000 abandon a",
                    "6000 state a Abandoned", "6000 controller Stopped"}});
    addRow("a late stop is cleaned up in silence",
           {.play = stopping({{.stopTakes = 9s, .stopError = Error("late")}}),
            .topics = "trouble clean end outcome",
            .log = {"6000 trouble a Timeout", "6000 outcome Stop a=abandoned", "10000 clean a",
                    "10000 end a"}});
    addRow(
        "a stuck thread holds up no turn, and is named",
        {.play = stopping({Lives, {.threadEndTakes = 9s}}),
         .topics = "stop outcome",
         .log = {"1000 stop b by 5000", "1000 stop a by 6000", "6000 outcome Stop b=abandoned"}});
    addRow("a thread that sticks after a slow stop is named",
           {.play = stopping({{.stopTakes = 3s, .threadEndTakes = 9s}}),
            .topics = "outcome",
            .log = {"6000 outcome Stop a=abandoned"}});
    addRow("while threads are still ending, none is taken for stuck",
           {.play = stopping({{.threadEndTakes = 4s}, {.threadEndTakes = 9s}}),
            .topics = "abandon outcome",
            .log = {"6000 outcome Stop"}});
    addRow("no stop begins after Stopped",
           {.play = stopping({{.startTakes = 9s}}),
            .topics = "stop clean outcome",
            .log = {"6000 outcome Stop a=abandoned", "9000 clean a"}});
    {
        const auto play = [](Driver &driver) {
            driver.add({.name = "a", .stopTimeout = Forever}, {Hangs});
            driver.start();
            driver.detach("a");
            driver.runUntil(1s);
            driver.stop();
            driver.runUntil(1h);
        };
        addRow("a detach with the longest stopTimeout is answered",
               {.options = {.kind = GroupSpec::Kind::Supervisor},
                .play = play,
                .topics = "detached outcome",
                .log = {"6000 detached a Timeout", "6000 outcome Stop a=abandoned"}});
    }
}

QTEST_APPLESS_MAIN(MachineShutdownTest)
#include "tst_machineshutdown.moc"
