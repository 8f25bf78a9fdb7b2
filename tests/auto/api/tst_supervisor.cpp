#include "futures.h"
#include "testing.h"

#include <Steward/Supervisor>

using namespace Testing;
using Kind = Error::Kind;

namespace {

Error attachRunning(Supervisor &supervisor, const Service &child)
{
    if (Error error = supervisor.attach(child))
        return error;
    return blockUntil([&] { return stateOf(supervisor, child.name) == ServiceState::Running; })
               ? Error()
               : Error("the child did not come up");
}

QString namesIn(const Supervisor &supervisor)
{
    QStringList names;
    for (const ServiceInfo &info : supervisor.services())
        names.append(info.name);
    return names.join(' ');
}

} // namespace

class tst_Supervisor : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void aControllersRefreshPollsTheChildren()
    {
        const auto health = std::make_shared<std::atomic<Health>>(Health::Ok);
        Supervisor supervisor;
        Controller controller;
        VERIFY_OK(bringUp(controller, {supervisor.asService("meters")}));
        Service child = idle("a");
        child.status = [health] { return CheckResult(health->load(), "as told"); };
        child.probeInterval = 1h;
        VERIFY_OK(attachRunning(supervisor, child));

        for (const Health each : {Health::Ok, Health::Degraded, Health::Ok}) {
            *health = each;
            const QFuture<void> refreshed = controller.refreshHealth();
            BLOCK_UNTIL(refreshed.isFinished());
            QCOMPARE(controller.serviceInfo("meters")->health, each);
        }
    }

    void childrenComeAndGo()
    {
        const Log log, heard;
        const Shared<Context> context;
        Supervisor supervisor;
        connect(&supervisor, &Supervisor::serviceAdded,
                [heard](const ServiceInfo &info) { heard.add('+' + info.name); });
        connect(&supervisor, &Supervisor::serviceRemoved,
                [heard](const QString &name) { heard.add('-' + name); });
        VERIFY_OK(supervisor.attach(traced({.name = "z", .start = sharesContext(context)}, log)));
        QCOMPARE(stateOf(supervisor, "z"), ServiceState::Pending);
        VERIFY_OK(supervisor.start());
        VERIFY_OK(attachRunning(supervisor, idle("a")));
        BLOCK_UNTIL(stateOf(supervisor, "z") == ServiceState::Running);
        QCOMPARE(namesIn(supervisor), "z a");

        VERIFY_OK(resultOf(supervisor.detach("z")));
        QCOMPARE(log.text(), "z start, z stop, z deleted");
        QCOMPARE(context.get().cancelReason(), Context::CancelReason::Detached);
        QVERIFY(!supervisor.serviceInfo("z"));
        VERIFY_OK(attachRunning(supervisor, idle("z")));
        QCOMPARE(namesIn(supervisor), "a z");
        WAIT_COMPARE(heard.text(), "+z, +a, -z, +z");
        QCOMPARE(resultOf(supervisor.stop()), Outcome());
    }

    void itHasAStateAndSignalsIt()
    {
        using State = Supervisor::State;
        const Gate gate;
        const Log heard;
        Supervisor supervisor;
        connect(&supervisor, &Supervisor::stateChanged,
                [heard](State state) { heard.add(nameOf(state)); });
        connect(&supervisor, &Supervisor::stopped, [heard] { heard.add("stopped"); });
        QCOMPARE(supervisor.state(), State::NeverStarted);
        VERIFY_OK(supervisor.start());
        QCOMPARE(supervisor.state(), State::Running);

        VERIFY_OK(attachRunning(supervisor, {.name = "slow", .stop = blocksAt(gate)}));
        supervisor.stop(Patience);
        const State whileHeld = supervisor.state();
        gate.open();
        QCOMPARE(whileHeld, State::Stopping);
        WAIT_COMPARE(heard.text(), "Running, Stopping, Stopped, stopped");
        QCOMPARE(supervisor.state(), State::Stopped);
    }

    void aChildThatCannotStartLeavesItRunning()
    {
        Warnings::expectAbout("pump");
        Supervisor supervisor;
        VERIFY_OK(supervisor.attach({.name = "pump", .start = returns(Error("broken"))}));
        VERIFY_OK(supervisor.start());
        BLOCK_UNTIL(stateOf(supervisor, "pump") == ServiceState::Failed);
        QCOMPARE(supervisor.state(), Supervisor::State::Running);
    }

    void everyWayToWaitGivesTheSameOutcome()
    {
        Warnings::expectAbout("pump");
        Supervisor supervisor;
        QList<Outcome> signalled;
        connect(&supervisor, &Supervisor::stopped,
                [&](const Outcome &outcome) { signalled.append(outcome); });
        const QFuture<Outcome> done = supervisor.done();
        QVERIFY(!supervisor.waitForStopped());
        VERIFY_OK(supervisor.start());
        VERIFY_OK(attachRunning(supervisor, {.name = "pump", .stop = returns(Error("jammed"))}));
        QVERIFY(!supervisor.waitForStopped(QDeadlineTimer(1ms)));
        QVERIFY(!done.isFinished());
        QVERIFY(!supervisor.outcome());

        const Outcome outcome = resultOf(supervisor.stop(Patience));
        QCOMPARE(unfinishedOf(outcome), "pump Failure");
        QCOMPARE(resultOf(done), outcome);
        QCOMPARE(supervisor.outcome().value_or(Outcome()), outcome);
        QVERIFY(supervisor.waitForStopped(QDeadlineTimer(Patience)));
        QCOMPARE(signalled, QList{outcome});
    }

    void itsStateFollowsItsController()
    {
        Supervisor supervisor;
        Controller controller;
        VERIFY_OK(bringUp(controller, {supervisor.asService("accounts")}));
        QCOMPARE(supervisor.state(), Supervisor::State::Running);
        controller.stop();
        QVERIFY(supervisor.waitForStopped(QDeadlineTimer(Patience)));
        QCOMPARE(resultOf(supervisor.done()), Outcome());
    }

    void refreshHealthPollsTheChildren()
    {
        const Shared<CheckResult> answer;
        Supervisor supervisor;
        VERIFY_OK(supervisor.start());
        VERIFY_OK(attachRunning(supervisor,
                                {.name = "db", .status = answers(answer), .probeInterval = Never}));
        for (const Health health : {Health::Ok, Health::Degraded, Health::Ok}) {
            answer.set({health, "as set"});
            const QFuture<void> refreshed = supervisor.refreshHealth();
            BLOCK_UNTIL(refreshed.isFinished());
            QCOMPARE(infoOf(supervisor, "db").health, health);
        }
    }

    void badChildrenAndNamesAreRefused()
    {
        Supervisor supervisor;
        VERIFY_OK(supervisor.start());
        VERIFY_OK(supervisor.attach(idle("taken")));
        const QList<std::pair<QString, Error>> refusals{
            {"taken", supervisor.attach(idle("taken"))},
            {"importance",
             supervisor.attach(
                 {.name = "a", .start = returns(), .importance = Importance::Critical})},
            {"runToCompletion",
             supervisor.attach({.name = "a", .run = returns(), .runToCompletion = true})},
            {"nobody", resultOf(supervisor.detach("nobody"))},
            {"nothing", supervisor.restartService("nothing")},
            {"maxChildren", Supervisor({.maxChildren = 0}).start()},
        };
        for (const auto &[word, error] : refusals) {
            Warnings::expectAbout(word);
            QCOMPARE(error.kind(), Kind::InvalidConfiguration);
            QVERIFY2(error.message().contains(word), qPrintable(error.message()));
        }
        QCOMPARE(namesIn(supervisor), "taken");
    }

    void aChildCannotWaitForAnother()
    {
        const Shared<Error> answer;
        const auto start = [answer](const Context &context) {
            answer.set(context.waitFor("db"));
            return Error();
        };
        Warnings::allowAbout("waitFor");
        Supervisor supervisor;
        VERIFY_OK(supervisor.start());
        VERIFY_OK(attachRunning(supervisor, idle("db")));
        VERIFY_OK(attachRunning(supervisor, {.name = "api", .start = start}));
        QCOMPARE(answer.get().kind(), Kind::InvalidState);
    }

    void aChildHasProbesAThresholdAndSignalledRetries()
    {
        Warnings::expectAbout("pump");
        const Log events;
        Supervisor supervisor;
        connect(&supervisor, &Supervisor::serviceFailed, [events](const ServiceEvent &event) {
            events.add(nameOf(event.kind) + (event.error.is(Kind::Unhealthy) ? " unwell" : ""));
        });
        VERIFY_OK(supervisor.start());
        VERIFY_OK(attachRunning(supervisor, idle("valve")));
        RestartPolicy policy = retry(1);
        policy.healthFailureThreshold = 2;
        VERIFY_OK(supervisor.attach({.name = "pump",
                                     .status = returns(Error("dry")),
                                     .restartPolicy = policy,
                                     .probeInterval = 5ms}));
        WAIT_COMPARE(events.text(), "Retrying unwell, Failed unwell");
        QCOMPARE(stateOf(supervisor, "valve"), ServiceState::Running);
        VERIFY_OK(supervisor.restartService("pump"));
        WAIT_COMPARE(events.count("Failed unwell"), 2);
        VERIFY_OK(resultOf(supervisor.detach("pump")));
    }

    void detachGivesTheErrorOfStop()
    {
        Warnings::expectAbout("disk full");
        Supervisor supervisor;
        VERIFY_OK(supervisor.start());
        VERIFY_OK(attachRunning(supervisor, {.name = "a", .stop = returns(Error("disk full"))}));
        QCOMPARE(resultOf(supervisor.detach("a")), Error("disk full"));
        QCOMPARE(namesIn(supervisor), "");
    }

    void aStuckChildKeepsItsPlace()
    {
        Warnings::expectAbout("stuck");
        Warnings::expectAbout("maxChildren");
        const Gate gate;
        Supervisor supervisor({.maxChildren = 2});
        VERIFY_OK(supervisor.start());
        VERIFY_OK(attachRunning(supervisor,
                                {.name = "stuck", .stop = blocksAt(gate), .stopTimeout = 50ms}));
        QCOMPARE(resultOf(supervisor.detach("stuck")).kind(), Kind::Timeout);
        QCOMPARE(supervisor.restartService("stuck").kind(), Kind::InvalidState);
        VERIFY_OK(attachRunning(supervisor, idle("second")));
        const Error refusal = supervisor.attach(idle("third"));
        QCOMPARE(refusal.kind(), Kind::Unavailable);
        QVERIFY(refusal.message().contains("maxChildren"));
        gate.open();
        WAIT_COMPARE(namesIn(supervisor), "second");
        VERIFY_OK(attachRunning(supervisor, idle("stuck")));
        QCOMPARE(stateOf(supervisor, "second"), ServiceState::Running);
    }

    void itIsUsedOnce_data()
    {
        QTest::addColumn<bool>("wasStarted");
        QTest::newRow("started") << true;
        QTest::newRow("never started") << false;
    }

    void itIsUsedOnce()
    {
        QFETCH(bool, wasStarted);
        Warnings::expectAbout("Refused");
        Supervisor supervisor;
        VERIFY_OK(supervisor.attach(idle("a")));
        if (wasStarted) {
            VERIFY_OK(supervisor.start());
            QCOMPARE(supervisor.start().kind(), Kind::InvalidState);
        }
        const QFuture<Outcome> stopped = supervisor.stop();
        QCOMPARE(supervisor.attach(idle("b")).kind(), Kind::InvalidState);
        QCOMPARE(resultOf(supervisor.detach("a")).kind(), Kind::InvalidState);
        QCOMPARE(resultOf(stopped), Outcome());
        QCOMPARE(supervisor.start().kind(), Kind::InvalidState);
        QCOMPARE(resultOf(supervisor.stop()), Outcome());
    }

    void childrenStopConcurrently()
    {
        const Gate gate;
        Supervisor supervisor;
        VERIFY_OK(supervisor.start());
        for (const char *name : {"a", "b", "c"})
            VERIFY_OK(attachRunning(supervisor, {.name = name, .stop = blocksAt(gate)}));
        const QFuture<Outcome> stopped = supervisor.stop(Never);
        const bool areAllStopping = blockUntil([&] { return gate.arrivals() == 3; });
        gate.open();
        QVERIFY(areAllStopping);
        QCOMPARE(resultOf(stopped), Outcome());
    }

    void stopAbandonsAtItsTimeout()
    {
        Warnings::expectAbout("stuck");
        Warnings::expectAbout("positive");
        const Gate gate;
        Supervisor supervisor;
        VERIFY_OK(supervisor.start());
        VERIFY_OK(attachRunning(supervisor, {.name = "stuck", .stop = blocksAt(gate)}));
        QCOMPARE(resultOf(supervisor.stop(0ms)).error.kind(), Kind::InvalidConfiguration);
        QCOMPARE(stateOf(supervisor, "stuck"), ServiceState::Running);
        const Stopwatch watch;
        const QFuture<Outcome> first = supervisor.stop(100ms);
        QCOMPARE(unfinishedOf(resultOf(supervisor.stop(Never))), "stuck Timeout abandoned");
        QVERIFY(watch.elapsed() >= 100ms);
        QCOMPARE(unfinishedOf(resultOf(first)), "stuck Timeout abandoned");
        gate.open();
    }

    void theDestructorStopsAndEmitsNothing()
    {
        const Log log;
        {
            Supervisor supervisor;
            connect(&supervisor, &Supervisor::serviceChanged, [log] { log.add("signal"); });
            VERIFY_OK(supervisor.start());
            VERIFY_OK(attachRunning(supervisor, traced(idle("a"), log)));
        }
        QCOMPARE(log.text(), "a start, a stop, a deleted");
        linger();
        QVERIFY(!log.contains("signal"));
    }

    void aSlotMayDeleteIt()
    {
        const QPointer<Supervisor> supervisor = new Supervisor;
        connect(supervisor, &Supervisor::serviceChanged, [supervisor] { delete supervisor; });
        VERIFY_OK(supervisor->attach(idle("a")));
        VERIFY_OK(supervisor->start());
        WAIT_UNTIL(supervisor.isNull());
    }

    void asAServiceItStopsAtItsTurn()
    {
        const Log log;
        const Shared<Context> context;
        const Gate gate;
        Supervisor supervisor;
        VERIFY_OK(supervisor.attach(traced({.name = "ann", .start = sharesContext(context)}, log)));
        Controller controller({.shutdownTimeout = Never});
        VERIFY_OK(bringUp(controller, {traced(idle("db"), log), supervisor.asService("accounts"),
                                       traced({.name = "ui", .stop = blocksAt(gate)}, log)}));
        BLOCK_UNTIL(stateOf(supervisor, "ann") == ServiceState::Running);
        controller.stop();
        const bool isDraining =
            blockUntil([&] { return context.get().drainToken().stop_requested(); });
        const bool wasCancelled = context.get().isCancelled();
        gate.open();
        QVERIFY(isDraining && !wasCancelled);
        QCOMPARE(awaitOutcome(controller), Outcome());
        QCOMPARE(log.text("stop"), "ui stop, ann stop, db stop");
        QCOMPARE(context.get().cancelReason(), Context::CancelReason::Shutdown);
    }

    void aStuckChildIsListedUnderItsParent()
    {
        Warnings::expectAbout("ann");
        Warnings::allowAbout("accounts");
        const Gate gate;
        Supervisor supervisor;
        Controller controller({.shutdownTimeout = 1s});
        VERIFY_OK(bringUp(controller, {supervisor.asService("accounts")}));
        VERIFY_OK(attachRunning(supervisor, {.name = "ann", .stop = blocksAt(gate)}));
        const QString unfinished = unfinishedOf(shutDown(controller));
        gate.open();
        QVERIFY2(unfinished.contains("accounts/ann Timeout abandoned"), qPrintable(unfinished));
    }

    void failedChildrenOnlyDegradeTheController()
    {
        Warnings::expectAbout("wrong password");
        Supervisor supervisor;
        Controller controller({.stopOnGiveUp = true});
        VERIFY_OK(bringUp(controller, {supervisor.asService("accounts")}));
        for (const char *name : {"ann", "bob"}) {
            VERIFY_OK(supervisor.attach({.name = name, .start = returns(Error("wrong password"))}));
            WAIT_COMPARE(stateOf(supervisor, name), ServiceState::Failed);
        }
        QVERIFY(refresh(controller));
        QCOMPARE(summaryOf(controller.status()), "healthy: accounts Degraded");
        QVERIFY(controller.status().entries.first().message.contains('2'));
        QVERIFY(controller.readiness().healthy);
        QCOMPARE(controller.state(), Controller::State::Running);
        for (const char *name : {"ann", "bob"})
            VERIFY_OK(resultOf(supervisor.detach(name)));
        QVERIFY(refresh(controller));
        QCOMPARE(summaryOf(controller.status()), "healthy: accounts Ok");
    }

    void itsServiceCannotBeRestarted()
    {
        Warnings::expectAbout("Generational");
        Supervisor supervisor;
        Controller controller;
        VERIFY_OK(bringUp(controller, {supervisor.asService("accounts")}));
        QVERIFY(controller.restartService("accounts").message().contains("Generational"));
        QVERIFY(!infoOf(controller, "accounts").canRestart);
        QCOMPARE(stateOf(controller, "accounts"), ServiceState::Running);
    }

    void itMayBeDestroyedBeforeItsController()
    {
        const Log log;
        Controller controller;
        {
            Supervisor supervisor;
            VERIFY_OK(bringUp(controller, {idle("db"), supervisor.asService("accounts")}));
            VERIFY_OK(attachRunning(supervisor, traced(idle("ann"), log)));
        }
        QCOMPARE(log.text(), "ann start, ann stop, ann deleted");
        WAIT_COMPARE(stateOf(controller, "accounts"), ServiceState::Stopped);
        QCOMPARE(controller.state(), Controller::State::Running);
        QCOMPARE(shutDown(controller), Outcome());
    }

    void itMayBeDestroyedBeforeItsControllerStarts()
    {
        Warnings::expectAbout("used once");
        const Service orphan = Supervisor().asService("accounts");
        Controller controller;
        VERIFY_OK(launch(controller, {orphan}));
        WAIT_COMPARE(stateOf(controller, "accounts"), ServiceState::Failed);
        QCOMPARE(infoOf(controller, "accounts").error.kind(), Kind::InvalidState);
        QCOMPARE(shutDown(controller), Outcome());
    }

    void aFrozenReceiverStillLearnsWhyADetachedChildFailed()
    {
        Warnings::expectAbout("wrong password");
        Supervisor supervisor({.maxChildren = 1});
        QStringList failed, added;
        connect(&supervisor, &Supervisor::serviceFailed,
                [&](const ServiceEvent &event) { failed.append(event.service); });
        connect(&supervisor, &Supervisor::serviceAdded,
                [&](const ServiceInfo &info) { added.append(info.name); });
        VERIFY_OK(supervisor.start());
        const QStringList names{"ann", "bob", "cy"};
        for (const QString &name : names) {
            VERIFY_OK(supervisor.attach({.name = name, .start = returns(Error("wrong password"))}));
            BLOCK_UNTIL(stateOf(supervisor, name) == ServiceState::Failed);
            VERIFY_OK(resultOf(supervisor.detach(name)));
        }
        WAIT_COMPARE(failed, names);
        // Past maxChildren, the comings and goings that nobody has seen are dropped.
        QCOMPARE(added, QStringList{"ann"});
    }

    void aChildCannotWaitForTheControllerAboveIt()
    {
        const Log log;
        Supervisor supervisor;
        Controller controller;
        const auto start = [&controller, log](const Context &) {
            const QDeadlineTimer deadline(Patience / 2);
            const bool refused = !controller.waitForStopped(deadline) && !deadline.hasExpired();
            log.add(refused ? "refused" : "waited");
            return Error();
        };
        VERIFY_OK(supervisor.attach({.name = "ann", .start = start}));
        VERIFY_OK(launch(controller, {supervisor.asService("accounts")}));
        WAIT_UNTIL(!log.text().isEmpty());
        QCOMPARE(log.text(), "refused");
    }
};

QTEST_GUILESS_MAIN(tst_Supervisor)
#include "tst_supervisor.moc"
