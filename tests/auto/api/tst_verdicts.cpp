// Failures that must be told truly, and logged.

#include "futures.h"
#include "testing.h"
#include "threads.h"

#include <Steward/Supervisor>

#include <QLoggingCategory>

using namespace Testing;
using Kind = Error::Kind;

namespace {

/// Asks the controller something whenever Qt calls it.
class Nosy : public QThread
{
public:
    explicit Nosy(const Controller &controller) : m_controller(controller) { }
    mutable std::atomic<int> questions = 0;

protected:
    bool eventFilter(QObject *, QEvent *) override { return ask(); }
    void connectNotify(const QMetaMethod &) override { ask(); }
    void disconnectNotify(const QMetaMethod &) override { ask(); }

private:
    bool ask() const
    {
        m_controller.isReady();
        ++questions;
        return false;
    }

    const Controller &m_controller;
};

} // namespace

class tst_Verdicts : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void aThrownPermanentErrorIsNotRetried()
    {
        Warnings::expectAbout("wrong password");
        const auto start = [](const Context &) -> Error {
            throw Error(Kind::Permanent, "wrong password");
        };
        Controller controller;
        VERIFY_OK(launch(controller, {{.name = "db", .start = start, .restartPolicy = retry(5)}}));
        WAIT_COMPARE(stateOf(controller, "db"), ServiceState::Failed);
        QCOMPARE(infoOf(controller, "db").totalRestarts, 0);
        QCOMPARE(infoOf(controller, "db").error.cause().kind(), Kind::Permanent);
    }

    void aStartThatFailsInShutdownLeavesNothingUndone()
    {
        Warnings::expectAbout("not plugged in");
        const Gate begun;
        begun.open();
        const auto start = [begun](const Context &context) {
            begun.pass();
            return untilCancelled(Error("not plugged in"))(context);
        };
        Controller controller;
        VERIFY_OK(launch(controller, {{.name = "printer", .start = start}}));
        BLOCK_UNTIL(begun.isReached());
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(infoOf(controller, "printer").stopError, Error("not plugged in"));
    }

    void aCleanStopClearsTheStopError()
    {
        Warnings::expectAbout("not yet");
        const auto stop = [stops = Counter()](QDeadlineTimer) {
            return stops.next() == 1 ? Error("not yet") : Error();
        };
        Controller controller;
        VERIFY_OK(bringUp(controller, {{.name = "db", .stop = stop}}));
        VERIFY_OK(controller.restartService("db"));
        WAIT_COMPARE(stateOf(controller, "db"), ServiceState::Running);
        QCOMPARE(infoOf(controller, "db").stopError, Error("not yet"));
        QCOMPARE(shutDown(controller), Outcome());
        VERIFY_OK(infoOf(controller, "db").stopError);
    }

    void aStuckLeafIsNamedAtAnyDepth()
    {
        Warnings::allowAbout("ended badly");
        for (int round = 0; round < 10; ++round) {
            const Gate gate;
            const auto release = qScopeGuard([&] { gate.open(); });
            Supervisor inner, middle, outer;
            VERIFY_OK(inner.attach({.name = "leaf", .stop = blocksAt(gate)}));
            VERIFY_OK(middle.attach(inner.asService("inner")));
            VERIFY_OK(outer.attach(middle.asService("middle")));
            Controller controller({.shutdownTimeout = 100ms});
            VERIFY_OK(bringUp(controller, {outer.asService("outer")}));
            BLOCK_UNTIL(stateOf(inner, "leaf") == ServiceState::Running);
            QCOMPARE(unfinishedOf(shutDown(controller)),
                     "outer/middle/inner/leaf Timeout abandoned");
        }
    }

    void exceptionsThatFailNothingAreLogged()
    {
        Warnings::expectAbout("status of 'pump' threw");
        Warnings::expectAbout("check of 'disk' threw");
        Controller controller;
        VERIFY_OK(controller.addHealthCheck({.name = "disk", .check = throws<CheckResult>()}));
        VERIFY_OK(bringUp(controller, {{.name = "pump", .status = throws<CheckResult>()}}));
        QVERIFY(refresh(controller));
        QCOMPARE(shutDown(controller), Outcome());
    }

    void anAbandonedRunsExceptionIsLogged()
    {
        Warnings::expectAbout("abandoned");
        const Gate gate;
        const auto stop = [gate](QDeadlineTimer) -> Error {
            gate.pass();
            throw std::runtime_error("boom");
        };
        Controller controller({.shutdownTimeout = 100ms});
        VERIFY_OK(bringUp(controller, {{.name = "db", .stop = stop}}));
        controller.stop();
        BLOCK_UNTIL(gate.isReached());
        QCOMPARE(unfinishedOf(awaitOutcome(controller)), "db Timeout abandoned");
        gate.open();
        WAIT_COMPARE(Warnings::count("stop of 'db' threw.*boom"), 1);
    }

    void anAbandonedCheckStaysSoAfterItReturns()
    {
        Warnings::expectAbout("disk");
        const Gate gate;
        Controller controller({.shutdownTimeout = 50ms});
        VERIFY_OK(
            controller.addHealthCheck({.name = "disk", .check = blocksAt<CheckResult>(gate)}));
        VERIFY_OK(controller.start());
        BLOCK_UNTIL(gate.isReached());
        const Outcome outcome = shutDown(controller);
        gate.open();
        QCOMPARE(unfinishedOf(outcome), "disk Timeout abandoned");
        linger();
        QVERIFY(refresh(controller));
        QCOMPARE(controller.checks().value(0).message, "abandoned");
    }

    void aBusyChildIsNamedWhenItsSupervisorsThreadEnds()
    {
        Warnings::allowAbout("ended badly");
        const Gate gate;
        const auto release = qScopeGuard([&] { gate.open(); });
        RunningThread thread;
        Supervisor supervisor;
        VERIFY_OK(supervisor.attach({.name = "child", .stop = blocksAt(gate)}));
        Service service = supervisor.asService("parent");
        service.thread = &thread;
        Controller controller({.shutdownTimeout = Never});
        VERIFY_OK(bringUp(controller, {service}));
        BLOCK_UNTIL(stateOf(supervisor, "child") == ServiceState::Running);
        controller.stop();
        BLOCK_UNTIL(gate.isReached());
        thread.quit();
        QVERIFY(unfinishedOf(awaitOutcome(controller)).contains("parent/child Timeout abandoned"));
        gate.open();
    }

    void theLogCutsALongText()
    {
        Warnings::expect("x{4000}.*was cut");
        Controller controller;
        VERIFY_OK(
            launch(controller, {{.name = "db", .start = returns(Error(QString(100'000, 'x')))}}));
        WAIT_COMPARE(stateOf(controller, "db"), ServiceState::Failed);
        shutDown(controller);
        QCOMPARE(Warnings::count("x{4097}"), 0);
    }

    void theCauseOfAShutdownIsLoggedAtDebugLevel()
    {
        static const Log lines;
        QLoggingCategory::setFilterRules("steward.controller.debug=true");
        const QtMessageHandler previous = qInstallMessageHandler(
            [](QtMsgType, const QMessageLogContext &, const QString &text) { lines.add(text); });
        {
            Controller controller;
            if (!controller.start())
                controller.stopWithError(Error("out of paper"));
        }
        qInstallMessageHandler(previous);
        QLoggingCategory::setFilterRules({});
        QVERIFY(lines.text("Stopping").contains("Outcome(Stop, Error(Failure, \"out of paper\"))"));
    }

    void codeThatQtCallsBackMayUseTheController()
    {
        Warnings::allowAbout("not running");
        Controller controller;
        Nosy nosy(controller);
        qApp->installEventFilter(&nosy);
        VERIFY_OK(launch(controller, {{.name = "db", .start = returns(), .thread = &nosy}}));
        qApp->removeEventFilter(&nosy);
        QVERIFY(nosy.questions > 0);
        shutDown(controller);
    }
};

QTEST_GUILESS_MAIN(tst_Verdicts)
#include "tst_verdicts.moc"
