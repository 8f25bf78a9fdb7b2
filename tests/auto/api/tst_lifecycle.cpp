#include "footprint.h"
#include "pause.h"
#include "testing.h"

#include <QPointer>
#include <QRandomGenerator>

using namespace Testing;
using State = Controller::State;
using Cause = Outcome::Cause;

class tst_Lifecycle : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void constructionTakesNoThreadOrDescriptor()
    {
        const int handles = steadyHandleCount();
        const int threads = threadCount();
        Controller controller({.handleSignals = true});
        VERIFY_OK(controller.addService(idle("db")));
        QCOMPARE(threadCount(), threads);
        QCOMPARE(handleCount(), handles);
        QCOMPARE(controller.state(), State::NeverStarted);
        QCOMPARE(stateOf(controller, "db"), ServiceState::Pending);
        QVERIFY(!controller.serviceInfo("unknown"));
    }

    void isUsedOnce()
    {
        const Log log;
        Controller controller;
        const Recorder recorder(controller);
        VERIFY_OK(launch(controller, {traced(idle("db"), log)}));
        QCOMPARE(controller.state(), State::Running);
        QVERIFY(!controller.outcome());

        Warnings::expectAbout("start");
        QCOMPARE(controller.start().kind(), Error::Kind::InvalidState);
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(controller.start().kind(), Error::Kind::InvalidState);
        QCOMPARE(Warnings::count(Warnings::about("start")), 2);
        QCOMPARE(controller.state(), State::Stopped);
        QCOMPARE(recorder.controllerStates(), "Running Stopping Stopped");
        QCOMPARE(log.text(), "db start, db stop, db deleted");
    }

    void runsWithNoServices()
    {
        Controller controller;
        VERIFY_OK(controller.start());
        QVERIFY(controller.readiness().healthy);
        QCOMPARE(shutDown(controller), Outcome());
    }

    void stopBeforeStartDoesNothing()
    {
        Controller controller;
        controller.stop();
        controller.stopWithError(Error("too early"));
        QCOMPARE(controller.state(), State::NeverStarted);
        VERIFY_OK(bringUp(controller, {idle("db")}));
        QCOMPARE(controller.state(), State::Running);
        QCOMPARE(shutDown(controller), Outcome());
    }

    void stopReturnsAtOnceFromAnywhere()
    {
        const Gate gate;
        const Counter sawStopping;
        Controller controller({.shutdownTimeout = Never});
        const auto stop = [&] {
            controller.stop();
            if (controller.state() == State::Stopping)
                sawStopping.next();
        };
        const auto stuckStop = [&](QDeadlineTimer) {
            stop();
            gate.pass();
            return Error();
        };
        VERIFY_OK(bringUp(controller, {{.name = "db", .stop = stuckStop}}));
        connect(&controller, &Controller::stateChanged, this, stop);
        {
            const std::jthread first(stop), second(stop);
            stop();
        }
        // Three threads, the callback, and the slot for Running and for Stopping.
        WAIT_COMPARE(sawStopping.value(), 6);
        gate.open();
        QCOMPARE(awaitOutcome(controller), Outcome());
        QCOMPARE(gate.arrivals(), 1);
    }

    void stopWithErrorSetsTheOutcome()
    {
        Warnings::allowAbout("no licence");
        Controller controller;
        VERIFY_OK(bringUp(controller, {idle("db")}));
        controller.stopWithError(Error("no licence"));
        QVERIFY(controller.state() >= State::Stopping);
        controller.stopWithError(Error("too late"));
        QCOMPARE(awaitOutcome(controller), Outcome{.error = Error("no licence")});
    }

    void servicesStartConcurrently()
    {
        const Gate gate;
        Controller controller;
        VERIFY_OK(launch(controller, {{.name = "first", .start = blocksAt(gate)},
                                      {.name = "second", .start = blocksAt(gate)}}));
        BLOCK_UNTIL(gate.arrivals() == 2);
        gate.open();
    }

    void waitFor_data()
    {
        using enum Error::Kind;
        QTest::addColumn<Service>("earlier");
        QTest::addColumn<QString>("awaited");
        QTest::addColumn<Error::Kind>("result");

        QTest::newRow("ready") << idle("db") << "db" << NoError;
        QTest::newRow("completed")
            << Service{.name = "db", .run = returns(), .readiness = returns(Health::Unhealthy)}
            << "db" << NoError;
        QTest::newRow("after backoff")
            << Service{.name = "db", .start = failsAtFirst(2), .restartPolicy = retry(2, 20ms)}
            << "db" << NoError;
        QTest::newRow("failed") << Service{.name = "db",
                                           .start = failsAtFirst(2),
                                           .restartPolicy = retry(1, 20ms)}
                                << "db" << DependencyFailed;
        QTest::newRow("stopped") << Service{.name = "db",
                                            .start = failsAtFirst(1),
                                            .isExpectedError = returns(true)}
                                 << "db" << DependencyFailed;
        QTest::newRow("itself") << idle("db") << "user" << InvalidState;
        QTest::newRow("a later service") << idle("db") << "later" << InvalidState;
        QTest::newRow("a check") << idle("db") << "disk" << InvalidState;
        QTest::newRow("an unknown name") << idle("db") << "nobody" << InvalidState;
    }

    void waitFor()
    {
        QFETCH(Service, earlier);
        QFETCH(QString, awaited);
        QFETCH(Error::Kind, result);
        Warnings::allowAbout(awaited);
        const Shared<Error> answer(Error("no answer"));
        const auto start = [=](const Context &context) {
            answer.set(context.waitFor(awaited));
            return Error();
        };
        Controller controller;
        VERIFY_OK(controller.addHealthCheck({.name = "disk", .check = returns()}));
        VERIFY_OK(launch(controller, {earlier, {.name = "user", .start = start}, idle("later")}));
        WAIT_COMPARE(answer.get().kind(), result);
    }

    void waitForLastsUntilReadyOrShutdown_data()
    {
        QTest::addColumn<bool>("becomesReady");
        QTest::newRow("ready") << true;
        QTest::newRow("shutdown") << false;
    }

    void waitForLastsUntilReadyOrShutdown()
    {
        QFETCH(bool, becomesReady);
        const Shared<CheckResult> ready(Health::Unhealthy);
        const Gate lastTurn;
        const Log log;
        const auto run = [log](const Context &context) {
            log.add(nameOf(context.waitFor("db").kind()));
            return untilCancelled()(context);
        };
        Controller controller({.shutdownTimeout = Never});
        VERIFY_OK(bringUp(controller, {{.name = "db", .readiness = answers(ready)},
                                       {.name = "user", .run = run},
                                       {.name = "slow", .stop = blocksAt(lastTurn)}}));
        linger();
        QCOMPARE(log.text(), "");
        if (becomesReady)
            ready.set(Health::Degraded);
        else
            controller.stop();
        eventually([&] { return !log.text().isEmpty(); });
        const QString answer = log.text();
        lastTurn.open();
        QCOMPARE(answer, becomesReady ? "NoError" : "Cancelled");
    }

    void failureForGood_data()
    {
        using enum Importance;
        QTest::addColumn<Importance>("importance");
        QTest::addColumn<bool>("stopOnGiveUp");
        QTest::addColumn<bool>("startsCleanly");
        QTest::addColumn<State>("state");

        QTest::newRow("required, never starts")
            << Required << false << false << State::UnableToStart;
        QTest::newRow("required, dies") << Required << false << true << State::Running;
        QTest::newRow("give up, never starts") << Required << true << false << State::Stopped;
        QTest::newRow("give up, dies") << Required << true << true << State::Stopped;
        QTest::newRow("critical, never starts") << Critical << false << false << State::Stopped;
        QTest::newRow("critical, dies") << Critical << false << true << State::Stopped;
        QTest::newRow("optional, never starts") << Optional << true << false << State::Running;
        QTest::newRow("optional, dies") << Optional << true << true << State::Running;
    }

    void failureForGood()
    {
        QFETCH(Importance, importance);
        QFETCH(bool, stopOnGiveUp);
        QFETCH(bool, startsCleanly);
        QFETCH(State, state);
        Warnings::expectAbout("pump");
        const Error broken("broken");
        Service pump{.name = "pump", .start = returns(broken), .importance = importance};
        if (startsCleanly)
            pump.start = startsThenFails(broken);
        Controller controller({.stopOnGiveUp = stopOnGiveUp});
        const Recorder recorder(controller);
        VERIFY_OK(launch(controller, {idle("bystander"), pump}));

        WAIT_COMPARE(recorder.failures(), startsCleanly ? "Failed 0" : "UnableToStart 0");
        if (state == State::Stopped) {
            QCOMPARE(awaitOutcome(controller),
                     (Outcome{.cause = Cause::GaveUp, .service = "pump", .error = broken}));
            const QString event = "pump event " + nameOf(recorder.events.first().kind);
            QVERIFY(recorder.order.indexOf(event) < recorder.order.indexOf("controller Stopping"));
        } else {
            WAIT_COMPARE(stateOf(controller, "bystander"), ServiceState::Running);
            QCOMPARE(controller.state(), state);
            QCOMPARE(controller.readiness().healthy, importance == Importance::Optional);
            QCOMPARE(shutDown(controller), Outcome());
        }
        QCOMPARE(stateOf(controller, "pump"), ServiceState::Failed);
    }

    void aFailureThatWillBeRetriedChangesNothing()
    {
        Warnings::expectAbout("pump");
        Controller controller({.stopOnGiveUp = true});
        VERIFY_OK(
            launch(controller,
                   {{.name = "pump", .start = failsAtFirst(1), .restartPolicy = retry(1, Never)}}));
        WAIT_COMPARE(stateOf(controller, "pump"), ServiceState::Backoff);
        QCOMPARE(controller.state(), State::Running);
    }

    void theFirstCompletedJobStopsTheController()
    {
        Controller controller;
        VERIFY_OK(
            launch(controller, {{.name = "slow", .run = untilCancelled(), .runToCompletion = true},
                                {.name = "quick", .run = returns(), .runToCompletion = true}}));
        QCOMPARE(awaitOutcome(controller),
                 (Outcome{.cause = Cause::Completed, .service = "quick"}));
    }

    void completionCanWaitForAllJobs()
    {
        const Gate gate;
        Controller controller({.completion = ControllerOptions::Completion::All});
        VERIFY_OK(
            launch(controller, {{.name = "slow", .run = blocksAt(gate), .runToCompletion = true},
                                {.name = "quick", .run = returns(), .runToCompletion = true},
                                idle("db")}));
        WAIT_COMPARE(stateOf(controller, "quick"), ServiceState::Completed);
        QCOMPARE(controller.state(), State::Running);
        gate.open();
        QCOMPARE(awaitOutcome(controller), (Outcome{.cause = Cause::Completed, .service = "slow"}));
    }

    void evenAnExpectedErrorFailsAJob()
    {
        Warnings::expectAbout("job");
        Controller controller;
        VERIFY_OK(launch(controller, {{.name = "job",
                                       .run = returns(Error("closed")),
                                       .isExpectedError = returns(true),
                                       .runToCompletion = true}}));
        const Outcome outcome = awaitOutcome(controller);
        QCOMPARE(outcome.cause, Cause::GaveUp);
        QCOMPARE(outcome.service, "job");
        QCOMPARE(outcome.error, Error("closed"));
    }

    void aCancelledJobIsInterrupted()
    {
        Controller controller;
        VERIFY_OK(bringUp(controller,
                          {{.name = "job", .run = untilCancelled(), .runToCompletion = true}}));
        QCOMPARE(shutDown(controller), Outcome{.interrupted = true});
        QCOMPARE(stateOf(controller, "job"), ServiceState::Stopped);
    }

    void theParentTokenBeginsTheShutdown()
    {
        std::stop_source parent;
        const Shared<Context> context;
        Controller controller({.parentToken = parent.get_token()});
        VERIFY_OK(bringUp(controller, {{.name = "db", .start = sharesContext(context)}}));
        parent.request_stop();
        QCOMPARE(awaitOutcome(controller), Outcome{.cause = Cause::Parent});
        QCOMPARE(context.get().cancelReason(), Context::CancelReason::Shutdown);
    }

    void nothingStartsUnderAFiredParentToken()
    {
        std::stop_source parent;
        parent.request_stop();
        const Log log;
        Controller controller({.parentToken = parent.get_token()});
        VERIFY_OK(launch(controller, {traced(idle("db"), log)}));
        QCOMPARE(awaitOutcome(controller), Outcome{.cause = Cause::Parent});
        QCOMPARE(log.text(), "");
    }

    void theDestructorStopsSilently()
    {
        const Log log;
        QObject bystander;
        auto controller = std::make_unique<Controller>();
        const Recorder recorder(*controller);
        VERIFY_OK(bringUp(*controller, {traced(idle("db"), log)}));
        const QFuture<Outcome> done = controller->done();
        post(&bystander, [log] { log.add("the application's event"); });
        controller.reset();

        QCOMPARE(log.text(), "db start, db stop, db deleted");
        QCoreApplication::processEvents();
        QCOMPARE(recorder.order, QStringList());
        BLOCK_UNTIL(done.isFinished());
        QCOMPARE(done.result(), Outcome());
    }

    void aSlotMayDeleteTheController_data()
    {
        QTest::addColumn<QString>("signal");
        QTest::addColumn<bool>("inWaitForStopped");
        for (const char *signal : {"state", "service", "failure", "health", "stopped"}) {
            QTest::addRow("%s", signal) << signal << false;
            QTest::addRow("%s, while waiting", signal) << signal << true;
        }
    }

    void aSlotMayDeleteTheController()
    {
        QFETCH(QString, signal);
        QFETCH(bool, inWaitForStopped);
        Warnings::allowAbout("pump");
        const Log log;
        const QPointer controller = new Controller;
        const auto deleteOn = [&](const char *name, auto member) {
            if (signal == name)
                connect(controller, member, this, [controller] { delete controller; });
        };
        deleteOn("state", &Controller::stateChanged);
        deleteOn("service", &Controller::serviceChanged);
        deleteOn("failure", &Controller::serviceFailed);
        deleteOn("health", &Controller::healthChanged);
        deleteOn("stopped", &Controller::stopped);
        VERIFY_OK(launch(
            *controller,
            {traced(idle("db"), log),
             {.name = "pump", .start = failsAtFirst(1), .importance = Importance::Critical}}));
        if (inWaitForStopped)
            controller->waitForStopped();
        WAIT_UNTIL(controller.isNull());
        QCOMPARE(log.text(), "db start, db stop, db deleted");
    }

    void canBeDestroyedAtAnyMoment()
    {
        Warnings::allowAbout("flaky");
        for (int round = 0; round < 150; ++round) {
            const Log log;
            const std::chrono::microseconds delay(
                QRandomGenerator::global()->bounded(1 + round * 20));
            {
                Controller controller({.shutdownTimeout = Patience});
                VERIFY_OK(controller.addHealthCheck(
                    {.name = "disk", .check = returns(), .interval = 1ms}));
                VERIFY_OK(launch(
                    controller,
                    {
                        traced({.name = "db", .status = returns(), .probeInterval = 1ms}, log),
                        traced({.name = "loop", .run = untilCancelled(), .status = returns()}, log),
                        traced({.name = "flaky",
                                .start = startsThenFails(),
                                .restartPolicy = retry(RestartPolicy::Unlimited)},
                               log),
                        {.name = "user",
                         .start = [](const Context &context) { return context.waitFor("db"); }},
                    }));
                pauseFor(delay);
            }
            for (const QString name : {"db", "loop", "flaky"}) {
                QCOMPARE(log.count(name + " stop"), log.count(name + " start"));
                QCOMPARE(log.count(name + " deleted"), log.count(name + " start"));
            }
        }
    }
};

QTEST_GUILESS_MAIN(tst_Lifecycle)
#include "tst_lifecycle.moc"
