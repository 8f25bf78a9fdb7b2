#include "testing.h"
#include "threads.h"

#include <QThread>

using namespace Testing;
using Kind = Error::Kind;

namespace {

/// Posts itself again for ever, so that the thread's queue is never empty.
void flood(QObject *receiver)
{
    post(receiver, [receiver] { flood(receiver); });
}

} // namespace

class tst_Shutdown : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void abandonment_data()
    {
        QTest::addColumn<Service>("service");
        QTest::addColumn<Gate>("gate");
        QTest::addColumn<QString>("steps");
        const auto row = [](const char *name, auto describe) -> QTestData & {
            const Gate gate;
            return QTest::newRow(name) << describe(gate) << gate;
        };

        row("start", [](const Gate &gate) {
            return Service{.start = blocksAt(gate), .run = returns()};
        }) << "start deleted";
        row("run", [](const Gate &gate) { return Service{.run = blocksAt(gate)}; })
            << "start run stop deleted";
        row("stop", [](const Gate &gate) { return Service{.stop = blocksAt(gate)}; })
            << "start stop deleted";
        row("probe", [](const Gate &gate) {
            return Service{.status = blocksAt<CheckResult>(gate)};
        }) << "start deleted";
        row("slot", [](const Gate &gate) {
            return Service{.start = startsThen([gate](const Context &) { gate.pass(); })};
        }) << "start deleted";
        row("destructor", [](const Gate &gate) {
            return Service{.start = startsThen([gate](const Context &context) {
                               connect(context.scope(), &QObject::destroyed,
                                       [gate] { gate.pass(); });
                           })};
        }) << "start stop deleted";
    }

    void abandonment()
    {
        QFETCH(Service, service);
        QFETCH(Gate, gate);
        QFETCH(QString, steps);
        Warnings::expectAbout("vendor");
        const Log log;
        service.name = "vendor";
        Controller controller({.shutdownTimeout = 400ms});
        VERIFY_OK(launch(controller, {traced(service, log)}));
        WAIT_UNTIL(gate.isReached()
                   || (steps == "start stop deleted" && controller.readiness().healthy));

        const Stopwatch stopwatch;
        const Outcome outcome = shutDown(controller);
        QVERIFY(stopwatch.elapsed() >= 400ms);
        QCOMPARE(unfinishedOf(outcome), "vendor Timeout abandoned");
        QCOMPARE(stateOf(controller, "vendor"), ServiceState::Abandoned);
        for (const HealthReport &report :
             {controller.status(), controller.liveness(), controller.readiness()})
            QCOMPARE(summaryOf(report), "unhealthy: vendor Unhealthy");

        // The objects are still deleted, but no callback begins.
        gate.open();
        WAIT_UNTIL(log.contains("vendor deleted"));
        linger(20ms);
        QCOMPARE(log.entries().join(' ').remove("vendor "), steps);
        QCOMPARE(awaitOutcome(controller), outcome);
    }

    void aStuckCheckIsAbandoned()
    {
        Warnings::expectAbout("disk");
        const Gate gate;
        Controller controller({.shutdownTimeout = 100ms});
        VERIFY_OK(
            controller.addHealthCheck({.name = "disk", .check = blocksAt<CheckResult>(gate)}));
        VERIFY_OK(controller.start());
        WAIT_UNTIL(gate.isReached());
        const Outcome outcome = shutDown(controller);
        gate.open();
        QCOMPARE(unfinishedOf(outcome), "disk Timeout abandoned");
    }

    void anAbandonedRunOutlivesTheController()
    {
        Warnings::expectAbout("vendor");
        const Gate gate;
        const Log log;
        const auto run = [=](const Context &context) {
            gate.pass();
            context.fail(Error("late"));
            const bool intact =
                context.isCancelled() && !context.sleep(Never) && context.waitFor("db").isError();
            log.add(context.name() + (intact ? " carried on" : " was confused"));
            return Error("later still");
        };
        {
            Controller controller({.shutdownTimeout = 100ms});
            VERIFY_OK(launch(controller, {traced({.name = "vendor", .run = run}, log)}));
            WAIT_UNTIL(gate.isReached());
        }
        Warnings::allowAbout("db");
        gate.open();
        WAIT_UNTIL(log.contains("vendor deleted"));
        QVERIFY(log.contains("vendor carried on"));
        WAIT_COMPARE(Warnings::count("after it was abandoned"), 2);
    }

    void theFirstTriggerIsTheCause()
    {
        Warnings::expectAbout("pump");
        std::stop_source parent;
        const Gate slow;
        const Shared<Context> pump;
        Controller controller({.shutdownTimeout = Never, .parentToken = parent.get_token()});
        VERIFY_OK(bringUp(
            controller,
            {{.name = "pump", .start = sharesContext(pump), .importance = Importance::Critical},
             {.name = "slow", .stop = blocksAt(slow)}}));
        controller.stop();
        parent.request_stop();
        pump.get().fail(Error("broken"));
        slow.open();
        QCOMPARE(awaitOutcome(controller),
                 (Outcome{.unfinished = {{.service = "pump", .error = Error("broken")}}}));
    }

    void admissionEndsAtTheTrigger()
    {
        Warnings::expectAbout("flaky");
        const Gate lastAdded;
        const Shared<Context> db;
        const Log log;
        const auto waitsToStart = untilCancelled(Error(Kind::Cancelled, "cancelled"));
        Controller controller({.shutdownTimeout = Never});
        VERIFY_OK(
            launch(controller, {
                                   {.name = "db", .start = sharesContext(db)},
                                   traced({.name = "starting", .start = waitsToStart}, log),
                                   traced({.name = "flaky",
                                           .start = returns(Error("broken")),
                                           .restartPolicy = retry(RestartPolicy::Unlimited, 5ms)},
                                          log),
                                   {.name = "slow", .stop = blocksAt(lastAdded)},
                               }));
        WAIT_UNTIL(stateOf(controller, "db") == ServiceState::Running
                   && stateOf(controller, "slow") == ServiceState::Running
                   && log.count("flaky start") > 1);
        QVERIFY(!db.get().drainToken().stop_requested());

        controller.stop();
        const int flakyRuns = log.count("flaky start");
        WAIT_UNTIL(db.get().drainToken().stop_requested());
        WAIT_UNTIL(log.contains("starting deleted"));
        linger();
        QVERIFY(!db.get().isCancelled());
        QVERIFY(!db.get().stopToken().stop_requested());
        QVERIFY(log.count("flaky start") <= flakyRuns + 1); // One may have been launched already.

        lastAdded.open();
        QVERIFY(!unfinishedOf(awaitOutcome(controller)).contains("starting"));
        QCOMPARE(db.get().cancelReason(), Context::CancelReason::Shutdown);
        BLOCK_UNTIL(db.get().stopToken().stop_requested());
    }

    void servicesTakeTurnsInReverse()
    {
        const Log log;
        const auto service = [log](const QString &name) {
            const auto start = [=](const Context &) {
                connect(QThread::currentThread(), &QThread::finished,
                        [=] { log.add(name + " ended"); });
                return Error();
            };
            return Service{.name = name, .start = start};
        };
        Service loop = service("b");
        loop.run = [log](const Context &context) {
            context.sleep(Never);
            blockUntil([&] { return log.contains("b stop"); });
            std::this_thread::sleep_for(30ms);
            log.add("b returned");
            return Error();
        };
        Controller controller;
        VERIFY_OK(bringUp(
            controller, {traced(service("a"), log), traced(loop, log), traced(service("c"), log)}));
        WAIT_UNTIL(log.contains("b run"));
        const qsizetype startUp = log.entries().size();
        QCOMPARE(shutDown(controller), Outcome());
        QStringList steps = log.entries().mid(startUp);
        QCOMPARE(steps.size(), 10);
        std::sort(steps.begin() + 7, steps.end()); // The threads end together.
        QCOMPARE(steps.join(", "), "c stop, c deleted, b stop, b returned, b deleted, "
                                   "a stop, a deleted, a ended, b ended, c ended");
    }

    void errorsAfterCancellation_data()
    {
        QTest::addColumn<Service>("service");
        QTest::addColumn<QString>("unfinished");
        QTest::addColumn<Kind>("stopError");
        const Error full("disk full");

        QTest::newRow("success") << Service{.run = untilCancelled()} << "" << Kind::NoError;
        QTest::newRow("Cancelled")
            << Service{.run = untilCancelled(Error(Kind::Cancelled, "asked"))} << ""
            << Kind::NoError;
        QTest::newRow("expected") << Service{.run = untilCancelled(full),
                                             .isExpectedError = returns(true)}
                                  << "" << Kind::NoError;
        QTest::newRow("from run") << Service{.run = untilCancelled(full)} << "journal Failure"
                                  << Kind::Failure;
        QTest::newRow("from stop")
            << Service{.stop = returns(full)} << "journal Failure" << Kind::Failure;
        QTest::newRow("stop throws") << Service{.stop = throws(), .isExpectedError = returns(true)}
                                     << "journal Exception" << Kind::Exception;
        QTest::newRow("from both") << Service{.run = untilCancelled(full), .stop = returns(full)}
                                   << "journal Failure, journal Failure" << Kind::Failure;
    }

    void errorsAfterCancellation()
    {
        QFETCH(Service, service);
        QFETCH(QString, unfinished);
        QFETCH(Kind, stopError);
        if (!unfinished.isEmpty())
            Warnings::expectAbout("journal");
        service.name = "journal";
        Controller controller;
        VERIFY_OK(bringUp(controller, {service}));
        const Outcome outcome = shutDown(controller);
        VERIFY_OK(outcome.error);
        QCOMPARE(unfinishedOf(outcome), unfinished);
        QCOMPARE(infoOf(controller, "journal").stopError.kind(), stopError);
        QCOMPARE(stateOf(controller, "journal"), ServiceState::Stopped);
    }

    void cancelledBeforeItsTurnIsAnOrdinaryEnd()
    {
        const Gate slow;
        const Log log;
        const auto run = [](const Context &context) {
            blockUntil([&] { return context.drainToken().stop_requested(); });
            return Error(Kind::Cancelled, "draining");
        };
        Controller controller({.shutdownTimeout = Never});
        VERIFY_OK(bringUp(controller, {traced({.name = "pump", .run = run}, log),
                                       {.name = "slow", .stop = blocksAt(slow)}}));
        controller.stop();
        linger();
        slow.open();
        QCOMPARE(awaitOutcome(controller), Outcome());
        QCOMPARE(log.text(), "pump start, pump run, pump stop, pump deleted");
    }

    void stopIsGivenTheEndOfItsTurn()
    {
        const Shared<QDeadlineTimer> last, middle, first;
        Controller controller({.shutdownTimeout = 500s});
        VERIFY_OK(bringUp(controller,
                          {
                              {.name = "last", .stop = recordsDeadline(last)},
                              {.name = "middle", .stop = recordsDeadline(middle)},
                              {.name = "first", .stop = recordsDeadline(first), .stopTimeout = 90s},
                          }));
        const Stopwatch stopwatch;
        QCOMPARE(shutDown(controller), Outcome());
        QVERIFY(stopwatch.spans(first.get(), 90s));
        QVERIFY(stopwatch.spans(middle.get(), 400s));
        QVERIFY(stopwatch.spans(last.get(), 500s));
    }

    void aSlowTurnIsOvertakenButNotAbandoned()
    {
        Warnings::expectAbout("slow");
        const Gate slow;
        const Log log;
        Controller controller({.shutdownTimeout = Never});
        VERIFY_OK(
            bringUp(controller, {traced(idle("db"), log),
                                 {.name = "slow", .stop = blocksAt(slow), .stopTimeout = 50ms}}));
        const Stopwatch stopwatch;
        controller.stop();
        const bool overtook = eventually([&] { return log.contains("db deleted"); });
        const auto waited = stopwatch.elapsed();
        const bool gaveUp = controller.waitForStopped(QDeadlineTimer(50ms));
        slow.open();
        QVERIFY(overtook);
        QVERIFY(waited >= 50ms);
        QVERIFY(!gaveUp);
        QCOMPARE(unfinishedOf(awaitOutcome(controller)), "slow Timeout");
    }

    void aThreadLocalsDestructorIsPartOfTheStop()
    {
        static thread_local bool isStorageIntact = false;
        // No gate: Windows runs this under the loader's lock, which the test's thread may need.
        struct SlowToDie
        {
            Log log;
            ~SlowToDie()
            {
                std::this_thread::sleep_for(200ms);
                log.add(isStorageIntact ? "destroyed" : "destroyed after it was freed");
            }
        };
        const Log log;
        const auto start = [log](const Context &) {
            static thread_local const SlowToDie cache{log};
            isStorageIntact = true;
            return Error();
        };
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(bringUp(controller, {{.name = "vendor", .start = start}}));
        controller.stop();
        BLOCK_UNTIL(controller.state() == Controller::State::Stopped);
        QCOMPARE(log.text(), "destroyed");
    }

    void stuckServicesShareOneBudget()
    {
        Warnings::expectAbout("stuck");
        const Gate gate;
        const Shared<QDeadlineTimer> journal;
        Controller controller({.shutdownTimeout = 3s});
        VERIFY_OK(bringUp(controller, {{.name = "journal", .stop = recordsDeadline(journal)},
                                       {.name = "stuck 2", .stop = blocksAt(gate)},
                                       {.name = "stuck 1", .stop = blocksAt(gate)}}));
        const Stopwatch stopwatch;
        controller.stop();
        BLOCK_UNTIL(gate.arrivals() == 2);
        QVERIFY(stopwatch.elapsed() >= 2400ms);
        const Outcome outcome = awaitOutcome(controller);
        gate.open();
        QVERIFY(stopwatch.elapsed() >= 3s);
        QCOMPARE(unfinishedOf(outcome), "stuck 1 Timeout abandoned, stuck 2 Timeout abandoned");
        QVERIFY(journal.get() != QDeadlineTimer());
        QVERIFY(journal.get().remainingTime() <= 5); // it had no time beyond the budget
    }

    void waitForStoppedRefusesToHang()
    {
        Warnings::allowAbout("waitForStopped");
        const Log log;
        Controller controller;
        QVERIFY(!controller.waitForStopped());
        const auto wait = [&](const auto &...) {
            log.add(controller.waitForStopped() ? "true" : "false");
            return Error();
        };
        const auto run = [&](const Context &context) {
            (void)wait();
            return untilCancelled()(context);
        };
        VERIFY_OK(launch(controller, {{.name = "db", .start = wait, .run = run, .stop = wait}}));
        WAIT_COMPARE(log.text(), "false, false");
        QVERIFY(!controller.waitForStopped(QDeadlineTimer(20ms)));
        QCOMPARE(controller.state(), Controller::State::Running);
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(log.text(), "false, false, false");
    }

    void waitForStoppedServesBlockingCalls()
    {
        const Log log;
        QTimer receiver;
        const auto stop = [&receiver, log](QDeadlineTimer) {
            log.add(callBlocking(receiver) ? "served" : "not served");
            return Error();
        };
        Controller controller;
        const Recorder recorder(controller);
        VERIFY_OK(bringUp(controller, {{.name = "db", .stop = stop}}));
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(log.text(), "served");
        QVERIFY(recorder.order.endsWith("stopped"));
    }

    void waitForStoppedEndsOnABusyThread()
    {
        QObject receiver;
        Controller controller;
        VERIFY_OK(bringUp(controller, {idle("db")}));
        flood(&receiver);
        QVERIFY(!controller.waitForStopped(QDeadlineTimer(20ms)));
        QCOMPARE(shutDown(controller), Outcome());
    }

    void waitingNeedsNoHelpFromTheOwnersThread()
    {
        Controller controller;
        QFuture<Outcome> cancelled = controller.done();
        const QFuture<Outcome> early = controller.done();
        cancelled.cancel();
        VERIFY_OK(bringUp(controller, {idle("db")}));
        QVERIFY(!early.isFinished());

        Outcome outcome;
        std::jthread([&] { outcome = shutDown(controller); }).join();
        QCOMPARE(outcome, Outcome());
        for (const QFuture<Outcome> &future : {early, controller.done()}) {
            BLOCK_UNTIL(future.isFinished());
            QVERIFY(!future.isCanceled());
            QCOMPARE(future.result(), outcome);
        }
    }

    void doneIsCancelledIfTheControllerNeverStarts()
    {
        const QFuture<Outcome> future = Controller().done();
        BLOCK_UNTIL(future.isFinished());
        QVERIFY(future.isCanceled());
    }
};

QTEST_GUILESS_MAIN(tst_Shutdown)
#include "tst_shutdown.moc"
