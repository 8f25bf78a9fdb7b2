#include "table.h"

using namespace Testing;

class MachineWaitingTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void waitingCountsTowardNoTimeout();
    void waitForFailsBehindAServiceThatIsOff();
};

void MachineWaitingTest::waitingCountsTowardNoTimeout()
{
    Driver driver;
    driver.add({.name = "db"}, {{.startTakes = 20s}});
    driver.add({.name = "api", .startTimeout = 15s, .dependsOn = {"db"}}, {{.startTakes = 14s}});
    driver.start();
    driver.runUntil(1h);
    QCOMPARE(driver.log("state event warning").filter("api"),
             QStringList(
                 {"0 state api Waiting", "20000 state api Starting", "34000 state api Running"}));
}

void MachineWaitingTest::waitForFailsBehindAServiceThatIsOff()
{
    Driver driver;
    driver.add({.name = "db", .autoStart = false});
    driver.add({.name = "api", .dependsOn = {"db"}});
    driver.add({.name = "waiter"});
    driver.start();
    for (const char *name : {"db", "api"}) {
        QCOMPARE(driver.machine().dependency({3, 1}, name).value_or(Error()),
                 Error(Error::Kind::DependencyFailed, "'db' is switched off"));
    }
}

QTEST_APPLESS_MAIN(MachineWaitingTest)
#include "tst_machinewaiting.moc"
