#include "table.h"

using namespace Testing;

namespace {

// One service, "a", whose first run reports progress at those moments.
std::function<void(Driver &)> reporting(ServiceSpec spec, const Attempt &attempt,
                                        const QList<Duration> &moments,
                                        const std::function<void(Driver &)> &begin = {})
{
    spec.name = "a";
    return [=](Driver &driver) {
        driver.add(spec, {attempt, Lives});
        driver.start();
        if (begin)
            begin(driver);
        for (const Duration moment : moments) {
            driver.runUntil(moment);
            driver.act([](Machine &machine) {
                machine.deliver({1, 1}, &ServiceMachine::progressed, QString("busy"), 0.5);
            });
        }
        driver.runUntil(2min);
    };
}

} // namespace

class MachineProgressTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void progress_data();
    void progress() { checkRow(); }
    void aProbeThatHasTimedOutIsForgiven();
};

void MachineProgressTest::progress_data()
{
    QTest::addColumn<Row>("row");
    addRow("starts a startTimeout afresh",
           {.play = reporting({.startTimeout = 2s}, {.startTakes = Forever}, {1500ms, 3s}),
            .topics = "cancel",
            .log = {"5000 cancel a for Restart"}});
    addRow("and the 30 s of a slow start, which is warned of once",
           {.play = reporting({}, {.startTakes = Forever}, {20s, 60s}),
            .topics = "warning",
            .log = {"50000 warning a"}});
    addRow("and the timeout of an unanswered probe",
           {.play = reporting({.policy = {.healthFailureThreshold = 1}}, {.probeTakes = Forever},
                              {4s, 8s}),
            .topics = "cancel",
            .log = {"13000 cancel a for Restart"}});
    addRow("and a stopTimeout", {.play = reporting({}, {.stopTakes = Forever}, {4s, 8s},
                                                   [](Driver &d) { d.restart("a"); }),
                                 .topics = "trouble",
                                 .log = {"13000 trouble a Timeout"}});
    addRow("and so the wait of a detach",
           {.options = {.kind = GroupSpec::Kind::Supervisor},
            .play = reporting({}, {.stopTakes = 8s}, {4s}, [](Driver &d) { d.detach("a"); }),
            .topics = "detached",
            .log = {"8000 detached a NoError"}});
    addRow("but never a shutdown",
           {.play = reporting({.stopTimeout = 2s}, {.stopTakes = Forever}, {1s, 4s}, &Driver::stop),
            .topics = "trouble abandon",
            .log = {"2000 trouble a Timeout", "5000 abandon a", "5000 trouble a Timeout"}});
}

void MachineProgressTest::aProbeThatHasTimedOutIsForgiven()
{
    Driver driver;
    driver.add({.name = "a", .hasStatus = true}, {{.probeTakes = Forever}});
    driver.start();
    driver.runUntil(6s);
    QCOMPARE(driver.machine().worstStatus(), Health::Unhealthy);
    driver.act([](Machine &machine) {
        machine.deliver({1, 1}, &ServiceMachine::progressed, QString(), -1.0);
    });
    QCOMPARE(driver.machine().worstStatus(), Health::Ok);
    driver.runUntil(11s);
    QCOMPARE(driver.machine().worstStatus(), Health::Unhealthy);
}

QTEST_APPLESS_MAIN(MachineProgressTest)
#include "tst_machineprogress.moc"
