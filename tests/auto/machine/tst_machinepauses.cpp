#include "table.h"

using namespace Testing;

namespace {

// Plays the first 100 ms of something, then pauses the process for a minute.
std::function<void(Driver &)> pausedDuring(ServiceSpec spec, const Attempt &attempt,
                                           const std::function<void(Driver &)> &begin)
{
    spec.name = "a";
    return [=](Driver &driver) {
        driver.add(spec, {attempt, Lives});
        driver.start();
        begin(driver);
        driver.runUntil(100ms);
        driver.pause(60s);
        driver.runUntil(1h);
    };
}

} // namespace

class MachinePausesTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void longPauses_data();
    void longPauses() { checkRow(); }
    void timeThatRanCountsHoweverItIsSliced_data();
    void timeThatRanCountsHoweverItIsSliced();
    void aBusyProcessIsNotTakenForAPausedOne();
};

void MachinePausesTest::longPauses_data()
{
    QTest::addColumn<Row>("row");
    const auto nothing = [](Driver &) {};

    addRow("is not held against a start",
           {.play = pausedDuring({.startTimeout = 2s}, {.startTakes = 1s}, nothing),
            .topics = "state event warning",
            .log = {"0 state a Starting", "61000 state a Running"}});
    addRow("nor against a stop",
           {.play = pausedDuring({}, {.stopTakes = 1s}, [](Driver &d) { d.restart("a"); }),
            .topics = "launch event trouble",
            .log = {"0 launch a", "61000 launch a"}});
    addRow("nor against the shutdown budget",
           {.play = pausedDuring({}, {.stopTakes = 4s}, &Driver::stop),
            .topics = "outcome",
            .log = {"64000 outcome Stop"}});
    addRow("a stop that is stuck after it is still abandoned",
           {.play = pausedDuring({}, {.stopTakes = Forever}, &Driver::stop),
            .topics = "outcome",
            .log = {"64900 outcome Stop a=abandoned"}});
    addRow("a later turn is given its whole time",
           {.play =
                [](Driver &driver) {
                    driver.add({.name = "a"});
                    driver.add({.name = "b"}, {{.stopTakes = 1s}});
                    driver.start();
                    driver.stop();
                    driver.pause(60s);
                    driver.runUntil(1h);
                },
            .topics = "stop",
            .log = {"0 stop b by 4000", "61000 stop a by 64900"}});
}

void MachinePausesTest::timeThatRanCountsHoweverItIsSliced_data()
{
    QTest::addColumn<int>("runs");
    QTest::addColumn<int>("pauses");
    QTest::newRow("40 ms in 200") << 40 << 160;
    QTest::newRow("15 ms in a second") << 15 << 985;
    QTest::newRow("300 ms in 400") << 300 << 100;
}

void MachinePausesTest::timeThatRanCountsHoweverItIsSliced()
{
    QFETCH(int, runs);
    QFETCH(int, pauses);
    Driver driver;
    driver.add({.name = "a", .hasStatus = true}, {{.probeTakes = Forever}});
    driver.start();

    Duration ran{};
    for (Duration now{}; driver.machine().report(ProbeKind::Status).healthy && ran < 1min;) {
        ran += Duration(runs);
        driver.runUntil(now += Duration(runs));
        driver.pause(Duration(pauses));
        now += Duration(pauses);
    }
    QVERIFY2(ran <= 5s + Duration(runs), "the hang is seen once the probe has had its 5 s");
    QVERIFY2(ran >= 3s, "most of each pause is left out");
}

void MachinePausesTest::aBusyProcessIsNotTakenForAPausedOne()
{
    for (const bool isBusy : {true, false}) {
        Instant now{1h};
        AwakeClock clock([&] { return isBusy ? now.time_since_epoch() : Instant::duration(); });
        const Instant began = clock.read(now);
        clock.watchUntil(began + 1min);
        for (int reading = 0; reading < 20; ++reading)
            clock.read(now = clock.nextReading() + 200ms);
        // Nothing tells what the process did before the first late reading.
        QCOMPARE(clock.paused(), isBusy ? 200ms : 20 * 200ms);
    }
}

QTEST_APPLESS_MAIN(MachinePausesTest)
#include "tst_machinepauses.moc"
