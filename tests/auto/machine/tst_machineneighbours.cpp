#include "table.h"

using namespace Testing;

namespace {

const RestartPolicy RetriesOnce{.maxRestarts = 1, .initialBackoff = 1s, .jitter = 0};
const GroupSpec InASupervisor{.kind = GroupSpec::Kind::Supervisor};
const Attempt Hangs{.stopTakes = Forever};

// "helper" dies at that time, and comes back a second after it has ended.
std::function<void(Driver &)> withAHelper(Duration helperDies, ServiceSpec client,
                                          const Attempt &attempt, bool stopsAtOnce = false)
{
    client.name = "client";
    client.dependsOn = QStringList{"helper"};
    return [=](Driver &driver) {
        driver.add({.name = "helper", .policy = RetriesOnce, .stopsAtOnceOnFailure = stopsAtOnce},
                   {{.diesAfter = helperDies}, Lives});
        driver.add(client, {attempt, Lives});
        driver.start();
        driver.runUntil(1min);
    };
}

// "bus" and its dependant "device" are detached at once, and take 300 ms each to stop.
std::function<void(Driver &)> replugging(const std::function<void(Driver &)> &then)
{
    return [=](Driver &driver) {
        const ServiceSpec bus{.name = "bus"};
        const ServiceSpec device{.name = "device", .dependsOn = {"bus"}};
        driver.add(bus, {{.stopTakes = 300ms}});
        driver.add(device, {{.stopTakes = 300ms}});
        driver.start();
        driver.detach("device");
        driver.detach("bus");
        driver.runUntil(50ms);
        driver.add(bus);
        driver.add(device);
        then(driver);
        driver.runUntil(1min);
    };
}

} // namespace

class MachineNeighboursTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void aDependantThatFailsFirst_data();
    void aDependantThatFailsFirst() { checkRow(); }
    void aHelperThatFails_data();
    void aHelperThatFails() { checkRow(); }
    void theTurnOfARunInTrouble_data();
    void theTurnOfARunInTrouble() { checkRow(); }
    void aNameThatIsBeingDetached_data();
    void aNameThatIsBeingDetached() { checkRow(); }
};

void MachineNeighboursTest::aDependantThatFailsFirst_data()
{
    QTest::addColumn<Row>("row");
    const ServiceSpec critical{.importance = Importance::Critical};
    const QStringList comesBack{"0 launch helper", "0 launch client", "2500 launch helper",
                                "2500 launch client"};

    addRow(
        "comes back with its dependency",
        {.play = withAHelper(1500ms, {}, {.diesAfter = 1s}), .topics = "launch", .log = comesBack});
    addRow("without waiting out its backoff",
           {.play = withAHelper(1500ms, {.policy = {.maxRestarts = 1, .initialBackoff = 20s}},
                                {.diesAfter = 1s}),
            .topics = "launch",
            .log = comesBack});
    addRow("unless its error was permanent",
           {.play = withAHelper(1500ms, {}, cannotStart(Error::Kind::Permanent)),
            .topics = "launch",
            .log = {"0 launch helper", "0 launch client", "2500 launch helper"}});
    addRow("does not stop the controller if its dependency follows within a second",
           {.play = withAHelper(1500ms, critical, {.diesAfter = 1s}),
            .topics = "launch outcome",
            .log = comesBack});
    addRow("however long it takes to stop",
           {.play = withAHelper(1500ms, critical, {.diesAfter = 1s, .stopTakes = 3s}),
            .topics = "launch outcome",
            .log = {"0 launch helper", "0 launch client", "5000 launch helper",
                    "5000 launch client"}});
    addRow("and otherwise stops it a second later",
           {.play = withAHelper(Forever, critical, {.diesAfter = 1s}),
            .topics = "outcome",
            .log = {"2000 outcome GaveUp client"}});
}

void MachineNeighboursTest::aHelperThatFails_data()
{
    QTest::addColumn<Row>("row");
    addRow("is stopped at once, and comes back after its dependants have ended",
           {.play = withAHelper(1s, {}, {.stopTakes = 3s}, true),
            .topics = "stop launch",
            .log = {"0 launch helper", "0 launch client", "1000 stop helper by 6000",
                    "1000 stop client by 6000", "4000 launch helper", "4000 launch client"}});
    addRow("even if it was waiting for them to restart",
           {.play =
                [](Driver &driver) {
                    driver.add({.name = "helper", .stopsAtOnceOnFailure = true},
                               {{.diesAfter = 1s}, Lives});
                    driver.add({.name = "client", .dependsOn = {"helper"}}, {{.stopTakes = 3s}});
                    driver.start();
                    driver.restart("helper");
                    driver.runUntil(1min);
                },
            .topics = "stop",
            .log = {"0 stop client by 5000", "1000 stop helper by 6000"}});
}

void MachineNeighboursTest::theTurnOfARunInTrouble_data()
{
    QTest::addColumn<Row>("row");
    addRow("is over at once if it is stuck",
           {.play =
                [](Driver &driver) {
                    driver.add({.name = "store"});
                    driver.add({.name = "stuck"}, {Hangs});
                    driver.start();
                    driver.restart("stuck");
                    driver.runUntil(10s);
                    driver.stop();
                    driver.runUntil(1min);
                },
            .topics = "stop outcome",
            .log = {"0 stop stuck by 5000", "10000 stop store by 15000",
                    "15000 outcome Stop stuck=abandoned"}});
    addRow("is an equal share if its probe has timed out",
           {.play =
                [](Driver &driver) {
                    driver.add({.name = "store"});
                    driver.add({.name = "hung", .hasStatus = true},
                               {{.stopTakes = Forever, .probeTakes = Forever}});
                    driver.start();
                    driver.runUntil(10s);
                    driver.stop();
                    driver.runUntil(1min);
                },
            .topics = "stop outcome",
            .log = {"10000 stop hung by 12500", "12500 stop store by 15000",
                    "15000 outcome Stop hung=abandoned"}});
}

void MachineNeighboursTest::aNameThatIsBeingDetached_data()
{
    QTest::addColumn<Row>("row");
    const QString topics = "launch refused discard";
    addRow("can be attached again, and starts when the old child has ended",
           {.options = InASupervisor,
            .play = replugging([](Driver &) {}),
            .topics = topics,
            .log = {"0 launch bus", "0 launch device", "600 launch bus", "600 launch device"}});
    addRow("but only once",
           {.options = InASupervisor,
            .play = replugging([](Driver &driver) { driver.add({.name = "bus"}); }),
            .topics = "refused",
            .log = {"50 refused InvalidConfiguration"}});
    addRow("and can be detached again, dependants first",
           {.options = InASupervisor,
            .play = replugging([](Driver &driver) {
                driver.detach("bus");
                driver.detach("device");
            }),
            .topics = topics,
            .log = {"0 launch bus", "0 launch device", "50 refused InvalidState",
                    "50 discard device", "600 launch bus"}});
    addRow("and never starts if a shutdown comes first",
           {.options = InASupervisor,
            .play = replugging(&Driver::stop),
            .topics = topics,
            .log = {"0 launch bus", "0 launch device", "50 discard bus", "50 discard device"}});
}

QTEST_APPLESS_MAIN(MachineNeighboursTest)
#include "tst_machineneighbours.moc"
