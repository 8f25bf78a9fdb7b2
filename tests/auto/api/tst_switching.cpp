// Switching a service off and on, and the way out of UnableToStart.

#include "futures.h"
#include "testing.h"

#include <Steward/Handle>
#include <Steward/Supervisor>

using namespace Testing;
using Kind = Error::Kind;
using enum ServiceState;

class tst_Switching : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void offAndOnAgainIsNoRestart()
    {
        Warnings::expectAbout("call startService()");
        const Log log;
        const Shared<Context> context;
        Controller controller;
        const Recorder recorder(controller);
        VERIFY_OK(
            bringUp(controller, {traced({.name = "a", .start = sharesContext(context)}, log)}));
        VERIFY_OK(controller.startService("a"));
        for (int i = 0; i < 2; ++i)
            VERIFY_OK(resultOf(controller.stopService("a")));
        QCOMPARE(log.text(), "a start, a stop, a deleted");
        QCOMPARE(context.get().cancelReason(), Context::CancelReason::SwitchedOff);
        const ServiceInfo off = infoOf(controller, "a");
        QVERIFY(off.switchedOff && off.canSwitch && !off.canRestart);
        QCOMPARE(controller.restartService("a").kind(), Kind::InvalidState);

        for (int i = 0; i < 2; ++i)
            VERIFY_OK(controller.startService("a"));
        WAIT_COMPARE(recorder.transitions("a"), "Starting Running Stopping Off Starting Running");
        QCOMPARE(infoOf(controller, "a").totalRestarts, 0);
    }

    void theLatestRequestWins()
    {
        const Gate gate;
        const Log log;
        Controller controller;
        VERIFY_OK(bringUp(controller, {traced({.name = "on", .stop = blocksAt(gate)}, log),
                                       traced({.name = "off", .stop = blocksAt(gate)}, log)}));
        const QFuture<Error> overruled = controller.stopService("on");
        VERIFY_OK(controller.startService("on"));
        VERIFY_OK(controller.restartService("off"));
        const QFuture<Error> last = controller.stopService("off");
        gate.open();
        VERIFY_OK(resultOf(overruled));
        VERIFY_OK(resultOf(last));
        BLOCK_UNTIL(log.count("on start") == 2);
        QCOMPARE(stateOf(controller, "off"), Off);
        QCOMPARE(log.count("off start"), 1);
    }

    void theFutureGivesWhatDetachWould()
    {
        Warnings::allow("^steward");
        const Gate gate;
        Controller controller;
        VERIFY_OK(
            bringUp(controller, {{.name = "full", .stop = returns(Error("disk full"))},
                                 {.name = "stuck", .stop = blocksAt(gate), .stopTimeout = 20ms}}));
        QCOMPARE(resultOf(controller.stopService("full")), Error("disk full"));
        QCOMPARE(resultOf(controller.stopService("nobody")).kind(), Kind::InvalidConfiguration);
        for (int i = 0; i < 2; ++i)
            QCOMPARE(resultOf(controller.stopService("stuck")).kind(), Kind::Timeout);
        QCOMPARE(stateOf(controller, "stuck"), Stopping);
        gate.open();
        BLOCK_UNTIL(stateOf(controller, "stuck") == Off);

        QVERIFY(shutDown(controller).isComplete());
        QCOMPARE(stateOf(controller, "full"), Off);
        QCOMPARE(resultOf(controller.stopService("full")).kind(), Kind::InvalidState);
        QCOMPARE(controller.startService("full").kind(), Kind::InvalidState);
    }

    void callsThatExpireOnTheWayOffAreInTheResult()
    {
        Warnings::expectAbout("never ran");
        const Gate gate;
        const Handle<QObject> handle;
        Controller controller;
        VERIFY_OK(bringUp(controller,
                          {handle.service("a", [] { return std::make_unique<QObject>(); }, {})}));
        handle.post([gate](QObject &) { gate.pass(); });
        const auto expires = handle.call([](QObject &) {}, 1s);
        const QFuture<Error> off = controller.stopService("a");
        QCOMPARE(kindOf(expires), Kind::Unavailable);
        gate.open();
        QCOMPARE(resultOf(off), Error(Kind::Unavailable, "1 call never ran"));
    }

    void switchingOffEndsABackoff()
    {
        Warnings::expectAbout("not yet");
        const auto clock = std::make_shared<Test::ManualClock>();
        const Counter runs;
        Controller controller({.clock = clock});
        VERIFY_OK(
            launch(controller,
                   {{.name = "a", .start = failsAtFirst(9, runs), .restartPolicy = retry(5, 1s)}}));
        clock->advance(0ms);
        VERIFY_OK(resultOf(controller.stopService("a")));
        clock->advance(1h);
        QCOMPARE(runs.value(), 1);
        QCOMPARE(summaryOf(controller.liveness()), "healthy: a Ok");
    }

    void offIsNoFault()
    {
        const auto optional = [](Service service) {
            service.importance = Importance::Optional;
            return service;
        };
        Controller controller;
        VERIFY_OK(launch(controller,
                         {optional({.name = "spare", .autoStart = false, .start = returns()}),
                          optional({.name = "extra", .dependsOn = {"spare"}, .start = returns()}),
                          {.name = "main", .autoStart = false, .start = returns()},
                          {.name = "user", .dependsOn = {"extra"}, .start = returns()}}));
        QCOMPARE(summaryOf(controller.status()),
                 "healthy: spare Ok, extra Ok, main Degraded, user Degraded");
        QCOMPARE(summaryOf(controller.liveness()), "healthy: spare Ok, extra Ok, main Ok, user Ok");
        QCOMPARE(summaryOf(controller.readiness()),
                 "unhealthy: spare Ok, extra Ok, main Unhealthy, user Unhealthy");
        QCOMPARE(infoOf(controller, "user").healthMessage,
                 "waiting for 'extra'; 'spare' is switched off");

        VERIFY_OK(controller.startService("spare"));
        VERIFY_OK(controller.startService("main"));
        BLOCK_UNTIL(controller.isReady());
    }

    void aChildThatIsOffLeavesItsSupervisorOk()
    {
        Supervisor supervisor;
        VERIFY_OK(supervisor.attach(idle("child")));
        Controller controller;
        VERIFY_OK(bringUp(controller, {supervisor.asService("children")}));
        VERIFY_OK(resultOf(supervisor.stopService("child")));
        QVERIFY(refresh(controller));
        QCOMPARE(summaryOf(controller.status()), "healthy: children Ok");
        VERIFY_OK(resultOf(supervisor.detach("child")));

        Warnings::expectAbout("Generational");
        QVERIFY(!infoOf(controller, "children").canSwitch);
        QCOMPARE(resultOf(controller.stopService("children")).kind(), Kind::InvalidState);
    }

    void requestsBeforeTheStartAreKept()
    {
        Controller controller;
        VERIFY_OK(
            addAll(controller, {idle("a"), {.name = "b", .autoStart = false, .start = returns()}}));
        QCOMPARE(stateOf(controller, "b"), Off);
        VERIFY_OK(resultOf(controller.stopService("a")));
        VERIFY_OK(controller.startService("b"));
        QCOMPARE(stateOf(controller, "b"), Pending);
        VERIFY_OK(controller.start());
        BLOCK_UNTIL(stateOf(controller, "b") == Running);
        QCOMPARE(stateOf(controller, "a"), Off);
    }

    void aCorrectedPasswordLeadsOutOfUnableToStart()
    {
        Warnings::expectAbout("wrong password");
        const Shared<Error> login(Error(Kind::Permanent, "wrong password"));
        const auto start = [login](const Context &) { return login.get(); };
        Controller controller;
        const Recorder recorder(controller);
        VERIFY_OK(
            launch(controller, {{.name = "a", .start = start}, {.name = "b", .start = start}}));
        BLOCK_UNTIL(stateOf(controller, "a") == Failed && stateOf(controller, "b") == Failed);

        login.set({});
        VERIFY_OK(controller.restartService("a"));
        BLOCK_UNTIL(stateOf(controller, "a") == Running);
        QCOMPARE(controller.state(), Controller::State::UnableToStart);
        VERIFY_OK(controller.startService("b"));
        BLOCK_UNTIL(controller.isReady());
        WAIT_COMPARE(recorder.controllerStates(), "Running UnableToStart Running");
    }
};

QTEST_GUILESS_MAIN(tst_Switching)
#include "tst_switching.moc"
