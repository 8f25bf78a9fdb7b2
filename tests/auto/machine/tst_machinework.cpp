#include "table.h"

using namespace Testing;

namespace {

const Piece EndlessPost{.kind = Piece::Post, .takes = Forever};
const Piece ShortPost{.kind = Piece::Post, .takes = 100ms};

void restart(Driver &driver)
{
    driver.restart("a");
}

void restartAndReportProgress(Driver &driver)
{
    restart(driver);
    driver.runUntil(60s);
    driver.act([](Machine &machine) {
        machine.deliver({1, 1}, &ServiceMachine::progressed, QString(), 0.5);
    });
}

void carryOn(Driver &) { }

// One service, "a", is given that work at once, and something happens to it at 1000 ms.
std::function<void(Driver &)> working(ServiceSpec spec, const QList<Piece> &work,
                                      const std::function<void(Driver &)> &event,
                                      const Attempt &first = Lives)
{
    spec.name = "a";
    spec.takesCalls = true;
    return [=](Driver &driver) {
        driver.add(spec, {first, Lives});
        driver.start();
        for (const Piece &piece : work)
            driver.submit("a", piece);
        driver.runUntil(1s);
        event(driver);
        driver.runUntil(5min);
    };
}

// "db" dies at 1000 ms, while "api" has one post in hand and two more wait. The event is 50 ms
// later.
std::function<void(Driver &)> losingTheDatabase(const std::function<void(Driver &)> &event)
{
    return [=](Driver &driver) {
        driver.add({.name = "db", .policy = {.maxRestarts = 1, .initialBackoff = 1s, .jitter = 0}},
                   {{.diesAfter = 1s}, Lives});
        driver.add({.name = "api", .takesCalls = true, .dependsOn = {"db"}});
        driver.start();
        for (const Piece &piece :
             {Piece{.kind = Piece::Post, .takes = 1200ms}, ShortPost, ShortPost})
            driver.submit("api", piece);
        driver.runUntil(1050ms);
        event(driver);
        driver.runUntil(1min);
    };
}

} // namespace

class MachineWorkTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void begunWork_data();
    void begunWork() { checkRow(); }
    void waitingWork_data();
    void waitingWork() { checkRow(); }
};

void MachineWorkTest::begunWork_data()
{
    QTest::addColumn<Row>("row");
    addRow("finishes, and stop then gets its usual time",
           {.play = working({}, {{.timeout = 90s, .takes = 7s}}, restart),
            .topics = "stop told",
            .log = {"7000 stop a by 12000"}});
    addRow("is awaited until its own timeout",
           {.play = working({}, {{.timeout = 20s, .takes = Forever}}, restart),
            .topics = "stop told",
            .log = {"20000 stop a by 25000", "20000 told a: 1 call(s) began and did not finish"}});
    addRow("and for 90 s at most", {.play = working({}, {EndlessPost}, restart),
                                    .topics = "stop",
                                    .log = {"91000 stop a by 96000"}});
    addRow("which progress starts afresh",
           {.play = working({}, {EndlessPost}, restartAndReportProgress),
            .topics = "stop",
            .log = {"150000 stop a by 155000"}});
    addRow("even with an endless stopTimeout",
           {.play = working({.stopTimeout = Forever}, {EndlessPost}, restartAndReportProgress),
            .topics = "stop",
            .log = {"150000 stop a by never"}});
    addRow("and which a long stopTimeout does not prolong",
           {.play = working({.stopTimeout = 200s}, {EndlessPost}, restart),
            .topics = "stop",
            .log = {"91000 stop a by 201000"}});
    addRow("has four fifths of a stopTimeout",
           {.play = working({.stopTimeout = 10s}, {EndlessPost}, restart),
            .topics = "stop",
            .log = {"9000 stop a by 11000"}});
    addRow("or of a shutdown", {.play = working({}, {EndlessPost}, &Driver::stop),
                                .topics = "stop outcome",
                                .log = {"5000 stop a by 6000", "5000 outcome Stop a=Cancelled"}});
    addRow("is awaited past a health threshold",
           {.play = working(
                {.hasStatus = true, .policy = {.healthFailureThreshold = 1}, .probeInterval = 1s},
                {{.takes = 3s}}, carryOn, {.statuses = "OU"}),
            .topics = "cancel stop",
            .log = {"1000 cancel a for Restart", "3000 stop a by 8000"}});
    addRow("but not after an error",
           {.play = working({}, {EndlessPost}, carryOn, {.diesAfter = 1s}),
            .topics = "stop",
            .log = {"1000 stop a by 6000"}});
}

void MachineWorkTest::waitingWork_data()
{
    QTest::addColumn<Row>("row");
    addRow("is executed before stop",
           {.play = working({}, {{.takes = 2s}, ShortPost}, restart),
            .topics = "begin stop",
            .log = {"0 begin a", "2000 begin a", "2100 stop a by 7100"}});
    addRow(
        "is counted once, though some of it belongs to the run",
        {.play = working({}, {EndlessPost, ShortPost, {.kind = Piece::PostToRun}}, &Driver::stop),
         .topics = "told",
         .log = {"5000 told a: 2 calls never ran",
                 "5000 told a: 1 call(s) began and did not finish"}});
    addRow("does not wait for a start that has timed out for good",
           {.play = working({.startTimeout = 2s}, {{.timeout = 4s}}, carryOn, {.startTakes = 5s}),
            .topics = "told",
            .log = {"5000 told a: 1 call never ran"}});
    addRow("does not keep a start that returns after the shutdown from being cleaned up",
           {.play = working({}, {ShortPost}, &Driver::stop, {.startTakes = 10s}),
            .topics = "outcome clean",
            .log = {"6000 outcome Stop a=abandoned a=Unavailable", "10000 clean a"}});
    addRow("is kept for the next run if a dependency has failed",
           {.play = losingTheDatabase(carryOn),
            .topics = "begin told",
            .log = {"0 begin api", "2200 begin api", "2300 begin api"}});
    addRow("and is not run against it when a quit follows",
           {.play = losingTheDatabase(&Driver::stop),
            .topics = "begin told",
            .log = {"0 begin api", "1200 told api: 2 calls never ran"}});
    addRow("or when it is switched off",
           {.play = losingTheDatabase([](Driver &driver) {
                driver.act([](Machine &machine) { QVERIFY(!machine.switchOff("db")); });
            }),
            .topics = "begin told",
            .log = {"0 begin api", "1200 told api: 2 calls never ran"}});
}

QTEST_APPLESS_MAIN(MachineWorkTest)
#include "tst_machinework.moc"
