#include "testing.h"

#include <QThread>

using namespace Testing;
using Kind = Error::Kind;
using Reason = Context::CancelReason;

class tst_Service : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void everythingRunsOnItsOwnNamedThread()
    {
        const Log log;
        const Shared<std::vector<std::thread::id>> threads;
        const auto note = [=](const QString &step) {
            log.add(step + " on " + QThread::currentThread()->objectName());
            threads.update([](auto &ids) { ids.push_back(std::this_thread::get_id()); });
            return Error();
        };
        const Service pump{
            .name = "pump",
            .start =
                [=](const Context &context) {
                    // A new thread would count from one again, even if it had the old one's id.
                    static thread_local int runs = 0;
                    connect(context.scope(), &QObject::destroyed, [=] { (void)note("deleted"); });
                    return note("start " + QString::number(++runs));
                },
            .stop = [=](QDeadlineTimer) { return note("stop"); },
            .status = [=] { return note("probe"); },
        };
        Controller controller;
        VERIFY_OK(launch(controller, {pump}));
        WAIT_UNTIL(controller.readiness().healthy);
        VERIFY_OK(controller.restartService("pump"));
        WAIT_UNTIL(log.contains("start 2 on pump") && controller.readiness().healthy);
        QCOMPARE(shutDown(controller), Outcome());

        QStringList steps = log.entries();
        steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
        QCOMPARE(steps.join(", "), "start 1 on pump, probe on pump, stop on pump, deleted on pump, "
                                   "start 2 on pump, probe on pump, stop on pump, deleted on pump");
        const auto ids = threads.get();
        QCOMPARE(std::count(ids.begin(), ids.end(), ids.front()), std::ssize(ids));
        QVERIFY(ids.front() != std::this_thread::get_id());
    }

    void runKeepsTheThreadWhileHelpersProbeAndStop()
    {
        const Log log;
        const Gate stopped;
        const Shared<Context> shared;
        const auto note = [=](const QString &step) {
            log.add(step + (shared.get().scope() ? " on its thread" : " elsewhere"));
        };
        const Service pump{
            .name = "pump",
            .start = sharesContext(shared),
            .run =
                [=](const Context &) {
                    note("run");
                    stopped.pass();
                    return Error();
                },
            .stop =
                [=](QDeadlineTimer) {
                    note("stop");
                    stopped.open();
                    return Error();
                },
            .status =
                [=] {
                    note("probe");
                    return CheckResult();
                },
        };
        Controller controller;
        VERIFY_OK(launch(controller, {pump}));
        WAIT_UNTIL(stopped.isReached() && controller.readiness().healthy);
        QCOMPARE(shutDown(controller), Outcome());
        QStringList steps = log.entries();
        steps.removeDuplicates();
        steps.sort();
        QCOMPARE(steps.join(", "), "probe elsewhere, run on its thread, stop elsewhere");
    }

    void aStuckProbeDoesNotDelayStopButOutlivesNoObject()
    {
        const Gate probe;
        const Log log;
        Controller controller({.shutdownTimeout = Never});
        VERIFY_OK(launch(controller, {traced({.name = "pump",
                                              .run = untilCancelled(),
                                              .status = blocksAt<CheckResult>(probe),
                                              .probeTimeout = Never},
                                             log)}));
        WAIT_UNTIL(probe.isReached());
        controller.stop();
        const bool stopCame = eventually([&] { return log.contains("pump stop"); });
        linger();
        const bool deletedEarly = log.contains("pump deleted");
        probe.open();
        QVERIFY(stopCame);
        QVERIFY(!deletedEarly);
        QCOMPARE(awaitOutcome(controller), Outcome());
        QVERIFY(log.contains("pump deleted"));
    }

    void probesRunOnlyBetweenStartAndCancellation()
    {
        const Gate starting, busy;
        const Counter probes;
        const auto start = [=](const Context &context) {
            post(context.scope(), [=] { busy.pass(); });
            starting.pass();
            return Error();
        };
        Controller controller;
        VERIFY_OK(launch(controller, {{.name = "pump",
                                       .start = start,
                                       .status = answers(Shared<CheckResult>(), probes),
                                       .probeInterval = 1ms,
                                       .probeTimeout = Never}}));
        QVERIFY(refresh(controller));
        QCOMPARE(probes.value(), 0);

        // A poll now queues behind the busy slot, and is still there at the cancellation.
        starting.open();
        WAIT_UNTIL(busy.isReached());
        const int before = probes.value();
        linger(20ms);
        controller.stop();
        WAIT_COMPARE(stateOf(controller, "pump"), ServiceState::Stopping);
        busy.open();
        QCOMPARE(awaitOutcome(controller), Outcome());
        QCOMPARE(probes.value(), before);
    }

    void howARunEnds_data()
    {
        using enum ServiceState;
        QTest::addColumn<Service>("service");
        QTest::addColumn<QString>("steps");
        QTest::addColumn<ServiceState>("state");
        QTest::addColumn<Kind>("error");
        const Error broken("broken");
        const Error cancelled(Kind::Cancelled, "cancelled");
        const auto isBroken = [broken](const Error &error) { return error == broken; };
        const auto row = [](const char *name, const Service &service) -> QTestData & {
            return QTest::newRow(name) << service;
        };

        row("start fails", {.start = returns(broken), .run = returns()})
            << "start deleted" << Failed << Kind::Failure;
        row("start throws", {.start = throws()}) << "start deleted" << Failed << Kind::Exception;
        row("start is Cancelled unasked", {.start = returns(cancelled)})
            << "start deleted" << Failed << Kind::Cancelled;
        row("start ends as expected",
            {.start = returns(broken), .isExpectedError = isBroken, .restartPolicy = retry(1)})
            << "start deleted" << Stopped << Kind::NoError;
        row("run completes", {.run = returns(), .restartPolicy = retry(1)})
            << "start run stop deleted" << Completed << Kind::NoError;
        row("run fails", {.run = returns(broken), .isExpectedError = returns(false)})
            << "start run stop deleted" << Failed << Kind::Failure;
        row("run throws", {.run = throws()})
            << "start run stop deleted" << Failed << Kind::Exception;
        row("run is Cancelled unasked", {.run = returns(cancelled)})
            << "start run stop deleted" << Failed << Kind::Cancelled;
        row("run ends as expected",
            {.run = returns(broken), .isExpectedError = isBroken, .restartPolicy = retry(1)})
            << "start run stop deleted" << Stopped << Kind::NoError;
        row("an exception is never expected", {.run = throws(), .isExpectedError = returns(true)})
            << "start run stop deleted" << Failed << Kind::Exception;
        row("fail()", {.start = startsThenFails(broken)})
            << "start stop deleted" << Failed << Kind::Failure;
        row("fail() as expected", {.start = startsThenFails(broken), .isExpectedError = isBroken})
            << "start stop deleted" << Stopped << Kind::NoError;
        row("fail() inside start", {.start =
                                        [=](const Context &context) {
                                            context.fail(broken);
                                            return Error();
                                        }})
            << "start stop deleted" << Failed << Kind::Failure;
        row("success after fail() is no completion", {.run =
                                                          [=](const Context &context) {
                                                              context.fail(broken);
                                                              return Error();
                                                          }})
            << "start run stop deleted" << Failed << Kind::Failure;
        row("start times out", {.start = untilCancelled(cancelled), .startTimeout = 20ms})
            << "start deleted" << Failed << Kind::Timeout;
        row("start succeeds too late", {.start = untilCancelled(), .startTimeout = 20ms})
            << "start stop deleted" << Failed << Kind::Timeout;
    }

    void howARunEnds()
    {
        QFETCH(Service, service);
        QFETCH(QString, steps);
        QFETCH(ServiceState, state);
        QFETCH(Kind, error);
        if (state == ServiceState::Failed)
            Warnings::expectAbout("pump");
        const Log log;
        service.name = "pump";
        Controller controller;
        VERIFY_OK(launch(controller, {traced(service, log)}));
        WAIT_COMPARE(stateOf(controller, "pump"), state);
        WAIT_UNTIL(log.contains("pump deleted"));
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(log.entries().join(' ').remove("pump "), steps);
        QCOMPARE(stateOf(controller, "pump"), state);
        QCOMPARE(infoOf(controller, "pump").error.kind(), error);
        VERIFY_OK(infoOf(controller, "pump").stopError);
    }

    void theFirstFailureIsTheCause()
    {
        Warnings::expectAbout("pump");
        const Shared<Reason> reason;
        const auto run = [=](const Context &context) {
            context.fail(Error("first"));
            reason.set(context.cancelReason());
            return Error("second");
        };
        Controller controller;
        VERIFY_OK(launch(controller, {{.name = "pump", .run = run}}));
        WAIT_COMPARE(stateOf(controller, "pump"), ServiceState::Failed);
        WAIT_COMPARE(infoOf(controller, "pump").stopError, Error("second"));
        QCOMPARE(infoOf(controller, "pump").error, Error("first"));
        QCOMPARE(reason.get(), Reason::Restart);
        QCOMPARE(shutDown(controller), Outcome());
    }

    void queuedCallsComeBeforeStop()
    {
        const Log log;
        const Gate busy;
        const auto start = [=](const Context &context) {
            post(context.scope(), [=] { busy.pass(); });
            for (const char *call : {"one", "two"})
                post(context.scope(), [=] { log.add(call); });
            return Error();
        };
        Controller controller;
        VERIFY_OK(bringUp(controller, {traced({.name = "pump", .start = start}, log)}));
        controller.stop();
        WAIT_COMPARE(stateOf(controller, "pump"), ServiceState::Stopping);
        busy.open();
        QCOMPARE(awaitOutcome(controller), Outcome());
        QCOMPARE(log.text(), "pump start, one, two, pump stop, pump deleted");
    }

    void anExceptionIsDescribedAndKept_data()
    {
        QTest::addColumn<Service>("service");
        QTest::addColumn<QString>("callback");

        QTest::newRow("start") << Service{.start = throws()} << "start";
        QTest::newRow("run") << Service{.run = throws()} << "run";
        QTest::newRow("stop") << Service{.run = returns(), .stop = throws()} << "stop";
        QTest::newRow("predicate")
            << Service{.run = returns(Error("closed")), .isExpectedError = throws<bool>()}
            << "isExpectedError";
        QTest::newRow("guarded slot") << Service{.start = [](const Context &context) {
            auto *sender = new QObject(context.scope());
            connect(sender, &QObject::objectNameChanged, context.scope(),
                    context.guard([] { throw std::runtime_error("boom"); }), Qt::QueuedConnection);
            sender->setObjectName("changed");
            return Error();
        }} << "slot";
    }

    void anExceptionIsDescribedAndKept()
    {
        QFETCH(Service, service);
        QFETCH(QString, callback);
        Warnings::expectAbout("pump");
        service.name = "pump";
        Controller controller;
        VERIFY_OK(launch(controller, {service}));
        const auto recorded = [&] {
            const ServiceInfo info = infoOf(controller, "pump");
            return callback == "stop" ? info.stopError : info.error;
        };
        WAIT_COMPARE(recorded().kind(), Kind::Exception);
        const Error error = recorded();
        for (const QString &part : QStringList{"pump", callback, "std::runtime_error", "boom"})
            QVERIFY2(error.message().contains(part), qPrintable(error.message()));
        QVERIFY(error.exception());
        QVERIFY_THROWS_EXCEPTION(std::runtime_error, std::rethrow_exception(error.exception()));
    }

    void guardPassesArgumentsAndResults()
    {
        Warnings::expectAbout("pump");
        const Shared<Context> context;
        Controller controller;
        VERIFY_OK(bringUp(controller, {{.name = "pump", .start = sharesContext(context)}}));
        const auto half = context.get().guard([](int number) {
            if (number % 2 != 0)
                throw number;
            return number / 2;
        });
        QCOMPARE(half(8), 4);
        QVERIFY(!context.get().isCancelled());
        QCOMPARE(half(7), 0);
        WAIT_COMPARE(stateOf(controller, "pump"), ServiceState::Failed);
        QVERIFY(infoOf(controller, "pump").error.message().contains("threw int"));
    }

    void timeInWaitForIsNotHeldAgainstStart()
    {
        const Gate slow;
        const auto start = [](const Context &context) { return context.waitFor("db"); };
        Controller controller;
        VERIFY_OK(launch(controller, {{.name = "db", .start = blocksAt(slow)},
                                      {.name = "user", .start = start, .startTimeout = 1s}}));
        linger(1200ms);
        slow.open();
        WAIT_COMPARE(stateOf(controller, "user"), ServiceState::Running);
    }

    void aStopOutsideShutdownHasItsOwnDeadline_data()
    {
        QTest::addColumn<bool>("hasStopTimeout");
        QTest::newRow("default") << false;
        QTest::newRow("stopTimeout") << true;
    }

    void aStopOutsideShutdownHasItsOwnDeadline()
    {
        QFETCH(bool, hasStopTimeout);
        const Shared<QDeadlineTimer> given;
        Service pump{.name = "pump", .stop = recordsDeadline(given)};
        if (hasStopTimeout)
            pump.stopTimeout = 90s;
        Controller controller({.shutdownTimeout = 30s});
        VERIFY_OK(bringUp(controller, {pump}));
        const Stopwatch stopwatch;
        VERIFY_OK(controller.restartService("pump"));
        WAIT_UNTIL(given.get() != QDeadlineTimer());
        QVERIFY(stopwatch.spans(given.get(), pump.stopTimeout.value_or(5s)));
    }

    void aContextEndsWithItsRun()
    {
        const Shared<Context> shared;
        Controller controller;
        VERIFY_OK(bringUp(controller, {{.name = "pump", .start = sharesContext(shared)}}));
        const Context first = shared.get();
        QCOMPARE(first.name(), "pump");
        QCOMPARE(first.cancelReason(), Reason::NotCancelled);
        QVERIFY(!first.scope());
        QVERIFY(!first.stopToken().stop_requested());
        const Stopwatch stopwatch;
        QVERIFY(first.sleep(20ms));
        QVERIFY(stopwatch.elapsed() >= 20ms);

        VERIFY_OK(controller.restartService("pump"));
        WAIT_UNTIL(first.stopToken().stop_requested() && !shared.get().isCancelled());
        QCOMPARE(first.cancelReason(), Reason::Restart);
        QVERIFY(!first.sleep(Never));
        first.fail(Error("from the past"));
        QCOMPARE(shutDown(controller), Outcome());
        VERIFY_OK(infoOf(controller, "pump").error);
    }

    void aDefaultContextIsInert()
    {
        const Context context;
        QVERIFY(context.isCancelled());
        QVERIFY(context.stopToken().stop_requested());
        QVERIFY(!context.sleep(Never));
        QVERIFY(!context.scope());
        QVERIFY(context.waitFor("db").isError());
    }

    void failingWithSuccessOnlyWarns()
    {
        Warnings::expectAbout("fail");
        const Shared<Context> context;
        Controller controller;
        VERIFY_OK(bringUp(controller, {{.name = "pump", .start = sharesContext(context)}}));
        context.get().fail(Error());
        QVERIFY(!context.get().isCancelled());
        QCOMPARE(stateOf(controller, "pump"), ServiceState::Running);
    }

    void anExceptionIsNotPutToThePredicate()
    {
        Warnings::expectAbout("boom");
        const Counter asked;
        const auto isExpected = [asked](const Error &) { return asked.next() > 0; };
        Controller controller;
        VERIFY_OK(
            launch(controller, {{.name = "a", .start = throws(), .isExpectedError = isExpected}}));
        WAIT_COMPARE(stateOf(controller, "a"), ServiceState::Failed);
        QCOMPARE(asked.value(), 0);
    }
};

QTEST_GUILESS_MAIN(tst_Service)
#include "tst_service.moc"
