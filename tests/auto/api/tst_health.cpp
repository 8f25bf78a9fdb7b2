#include "testing.h"

using namespace Testing;
using Type = HealthCheck::Type;

namespace {

/// The health of the first entry in status, liveness and readiness.
QString verdictsOf(const Controller &controller)
{
    QStringList verdicts;
    for (const HealthReport &report :
         {controller.status(), controller.liveness(), controller.readiness()})
        verdicts.append(nameOf(report.entries.value(0).health));
    return verdicts.join(' ');
}

} // namespace

class tst_Health : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void reportsOnlyReadTheLatestPoll()
    {
        const Shared<CheckResult> answer({Health::Degraded, "slow"});
        const Counter calls;
        Controller controller;
        VERIFY_OK(
            bringUp(controller,
                    {{.name = "db", .status = answers(answer, calls), .probeInterval = Never}}));
        QVERIFY(refresh(controller));
        const int polled = calls.value();
        answer.set(Error("down"));

        const HealthReport expected{true, {{"db", Health::Degraded, "slow"}}};
        QCOMPARE(controller.status(), expected);
        QCOMPARE(controller.liveness(), expected);
        HealthReport elsewhere;
        std::jthread([&] { elsewhere = controller.readiness(); }).join();
        QCOMPARE(elsewhere, expected);
        QCOMPARE(infoOf(controller, "db").healthMessage, "slow");
        QCOMPARE(calls.value(), polled);

        QVERIFY(refresh(controller));
        QCOMPARE(controller.status(), (HealthReport{false, {{"db", Health::Unhealthy, "down"}}}));
    }

    void refreshWaitsForAPollThatBeganAfterIt()
    {
        const Gate first;
        const auto check = [first](const std::stop_token &) {
            if (first.isReached())
                return CheckResult(Health::Degraded);
            first.pass();
            return CheckResult();
        };
        Controller controller;
        VERIFY_OK(controller.addHealthCheck(
            {.name = "disk", .check = check, .interval = Never, .timeout = Never}));
        VERIFY_OK(controller.start());
        BLOCK_UNTIL(first.isReached());
        const QFuture<void> future = controller.refreshHealth();
        linger(20ms);
        QVERIFY(!future.isFinished());
        first.open();
        BLOCK_UNTIL(future.isFinished());
        QCOMPARE(summaryOf(controller.status()), "healthy: disk Degraded");
    }

    void refreshAlwaysFinishes()
    {
        const Gate stuck;
        Controller controller;
        QVERIFY(refresh(controller));
        VERIFY_OK(bringUp(controller, {{.name = "db",
                                        .status = blocksAt<CheckResult>(stuck),
                                        .probeInterval = Never,
                                        .probeTimeout = 30ms}}));
        QVERIFY(refresh(controller));
        QCOMPARE(summaryOf(controller.status()), "unhealthy: db Unhealthy");
        QVERIFY(refresh(controller));
        const QFuture<void> overtaken = controller.refreshHealth();
        stuck.open();
        QCOMPARE(shutDown(controller), Outcome());
        BLOCK_UNTIL(overtaken.isFinished());
        QVERIFY(refresh(controller));
    }

    void entriesFollowProbesTypesAndTheOrderOfAdding()
    {
        Controller controller;
        VERIFY_OK(controller.addHealthCheck({.name = "ready", .check = returns()}));
        VERIFY_OK(controller.addHealthCheck(
            {.name = "live", .check = returns(Health::Degraded), .type = Type::Liveness}));
        VERIFY_OK(
            controller.addHealthCheck({.name = "both", .check = returns(), .type = Type::Both}));
        VERIFY_OK(
            bringUp(controller,
                    {
                        {.name = "z", .status = returns(Health::Degraded), .liveness = returns()},
                        {.name = "a",
                         .status = returns(Health::Degraded),
                         .readiness = returns(Health::Unhealthy)},
                    }));
        QVERIFY(refresh(controller));
        QCOMPARE(summaryOf(controller.status()),
                 "healthy: z Degraded, a Degraded, ready Ok, live Degraded, both Ok");
        QCOMPARE(summaryOf(controller.liveness()),
                 "healthy: z Ok, a Degraded, live Degraded, both Ok");
        QCOMPARE(summaryOf(controller.readiness()),
                 "unhealthy: z Degraded, a Unhealthy, ready Ok, both Ok");
    }

    void whatThrowsIsUnhealthy()
    {
        Warnings::allowAbout("boom");
        const auto probe = throws<CheckResult>();
        Controller controller;
        VERIFY_OK(controller.addHealthCheck({.name = "disk", .check = probe, .type = Type::Both}));
        VERIFY_OK(bringUp(
            controller, {{.name = "db", .status = probe, .liveness = probe, .readiness = probe}}));
        QVERIFY(refresh(controller));
        for (const HealthReport &report :
             {controller.status(), controller.liveness(), controller.readiness()}) {
            QCOMPARE(summaryOf(report), "unhealthy: db Unhealthy, disk Unhealthy");
            for (const HealthEntry &entry : report.entries)
                QVERIFY2(entry.message.contains("boom"), qPrintable(entry.message));
        }
        QCOMPARE(stateOf(controller, "db"), ServiceState::Running);
    }

    void aChecksTokenFires_data()
    {
        QTest::addColumn<Duration>("timeout");
        QTest::newRow("at the timeout") << 50ms;
        QTest::newRow("at shutdown") << Never;
    }

    void aChecksTokenFires()
    {
        QFETCH(Duration, timeout);
        const Log log;
        const auto check = [log,
                            testThread = std::this_thread::get_id()](const std::stop_token &token) {
            log.add(std::this_thread::get_id() == testThread ? "on the owner's thread" : "called");
            if (blockUntil([&] { return token.stop_requested(); }))
                log.add("fired");
            return CheckResult();
        };
        Controller controller;
        VERIFY_OK(controller.addHealthCheck(
            {.name = "disk", .check = check, .interval = Never, .timeout = timeout}));
        const Stopwatch stopwatch;
        VERIFY_OK(controller.start());
        if (timeout == Never) {
            WAIT_COMPARE(log.text(), "called");
        } else {
            WAIT_COMPARE(log.count("fired"), 2); // its late answer has it called once more
            QVERIFY(stopwatch.elapsed() >= 2 * timeout);
            QCOMPARE(summaryOf(controller.status()), "unhealthy: disk Unhealthy");
        }
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(log.text(), timeout == Never ? "called, fired" : "called, fired, called, fired");
    }

    void verdictsByState_data()
    {
        using enum ServiceState;
        QTest::addColumn<Service>("service");
        QTest::addColumn<ServiceState>("state");
        QTest::addColumn<QString>("verdicts"); // status, liveness and readiness
        const auto failsThenHangs = [runs = Counter()](const Context &context) {
            return runs.next() == 1 ? Error("broken") : untilCancelled()(context);
        };

        QTest::newRow("starting") << Service{.start = untilCancelled()} << Starting
                                  << "Ok Ok Unhealthy";
        QTest::newRow("running") << Service{.start = returns()} << Running << "Ok Ok Ok";
        QTest::newRow("backoff") << Service{.start = startsThenFails(),
                                            .status = returns(),
                                            .restartPolicy = retry(1, Never)}
                                 << Backoff << "Unhealthy Degraded Unhealthy";
        QTest::newRow("starting after a failure")
            << Service{.start = failsThenHangs, .restartPolicy = retry(1)} << Starting
            << "Unhealthy Degraded Unhealthy";
        QTest::newRow("recovered") << Service{.start = failsAtFirst(1), .restartPolicy = retry(1)}
                                   << Running << "Ok Ok Ok";
        QTest::newRow("failed") << Service{.start = startsThenFails(), .status = returns()}
                                << Failed << "Unhealthy Unhealthy Unhealthy";
        QTest::newRow("failed, optional")
            << Service{.start = startsThenFails(), .importance = Importance::Optional} << Failed
            << "Degraded Degraded Degraded";
        QTest::newRow("stopped") << Service{.start = startsThenFails(),
                                            .isExpectedError = returns(true)}
                                 << Stopped << "Degraded Degraded Unhealthy";
        QTest::newRow("completed")
            << Service{.run = returns(), .status = returns(Health::Unhealthy)} << Completed
            << "Ok Ok Ok";
    }

    void verdictsByState()
    {
        QFETCH(Service, service);
        QFETCH(ServiceState, state);
        QFETCH(QString, verdicts);
        Warnings::allowAbout("pump");
        service.name = "pump";
        Controller controller;
        VERIFY_OK(launch(controller, {service}));
        WAIT_UNTIL(stateOf(controller, "pump") == state
                   && infoOf(controller, "pump").restartCount == service.restartPolicy.maxRestarts);
        QVERIFY(refresh(controller));
        QCOMPARE(verdictsOf(controller), verdicts);
        QCOMPARE(controller.status().healthy, !verdicts.startsWith("Unhealthy"));
        QCOMPARE(controller.readiness().healthy, !verdicts.endsWith("Unhealthy"));
    }

    void resultsEndWithTheirRun()
    {
        const Gate second;
        const Counter runs;
        const auto status = [=] {
            if (runs.value() > 1)
                second.pass();
            return CheckResult(Health::Degraded);
        };
        Controller controller;
        VERIFY_OK(launch(controller, {{.name = "pump",
                                       .start = failsAtFirst(0, runs),
                                       .status = status,
                                       .probeTimeout = Never}}));
        WAIT_COMPARE(verdictsOf(controller), "Degraded Degraded Degraded");
        VERIFY_OK(controller.restartService("pump"));
        WAIT_UNTIL(second.isReached());
        const QString verdicts = verdictsOf(controller);
        second.open();
        QCOMPARE(verdicts, "Ok Ok Unhealthy");
    }

    void readinessFailsClosed()
    {
        const Gate probe, check;
        Controller controller;
        VERIFY_OK(controller.addHealthCheck({.name = "disk",
                                             .check = blocksAt<CheckResult>(check),
                                             .type = Type::Both,
                                             .timeout = Never}));
        VERIFY_OK(controller.addService(
            {.name = "db", .status = blocksAt<CheckResult>(probe), .probeTimeout = Never}));
        QVERIFY(!controller.readiness().healthy);
        QVERIFY(controller.liveness().healthy);

        VERIFY_OK(controller.start());
        WAIT_UNTIL(probe.isReached() && check.isReached());
        QCOMPARE(summaryOf(controller.readiness()), "unhealthy: db Unhealthy, disk Unhealthy");
        QCOMPARE(summaryOf(controller.liveness()), "healthy: db Ok, disk Ok");
        QCOMPARE(summaryOf(controller.status()), "healthy: db Ok, disk Ok");
        probe.open();
        WAIT_COMPARE(summaryOf(controller.readiness()), "unhealthy: db Ok, disk Unhealthy");
        check.open();
        WAIT_UNTIL(controller.readiness().healthy);
        controller.stop();
        QVERIFY(!controller.readiness().healthy);
        QCOMPARE(awaitOutcome(controller), Outcome());
        QVERIFY(!controller.readiness().healthy);
    }

    void pollsRepeatAndAreNeverEarly()
    {
        const Counter probes, checks;
        const Shared<CheckResult> ok;
        Controller controller;
        VERIFY_OK(controller.addHealthCheck(
            {.name = "disk", .check = answers(ok, checks), .interval = 30ms}));
        const Stopwatch stopwatch;
        VERIFY_OK(launch(controller,
                         {{.name = "db", .liveness = answers(ok, probes), .probeInterval = 30ms}}));
        WAIT_UNTIL(probes.value() >= 5 && checks.value() >= 5);
        const int most = std::max(probes.value(), checks.value());
        QVERIFY(stopwatch.elapsed() >= (most - 1) * 30ms);
    }

    void readinessIsPolledFastUntilItFirstPasses()
    {
        const Shared<CheckResult> answer(Health::Unhealthy);
        const Counter calls;
        const auto clock = std::make_shared<Test::ManualClock>();
        Controller controller({.clock = clock});
        VERIFY_OK(launch(controller, {{.name = "db",
                                       .status = answers(answer, calls),
                                       .restartPolicy = {.healthFailureThreshold = 2},
                                       .probeInterval = Never}}));
        clock->advance(1s);
        QCOMPARE_GE(calls.value(), 11);
        QCOMPARE(stateOf(controller, "db"), ServiceState::Running);
        answer.set({});
        clock->advance(100ms);
        QVERIFY(controller.readiness().healthy);

        answer.set(Health::Unhealthy);
        QVERIFY(refresh(controller));
        const int polled = calls.value();
        clock->advance(Never / 2);
        QCOMPARE(calls.value(), polled);
    }

    void aStuckProbeIsNotCalledAgainAndDelaysNobody()
    {
        const Gate probe, check;
        const Counter others;
        Controller controller;
        VERIFY_OK(controller.addHealthCheck({.name = "disk",
                                             .check = blocksAt<CheckResult>(check),
                                             .interval = 5ms,
                                             .timeout = 100ms}));
        VERIFY_OK(launch(controller, {
                                         {.name = "stuck",
                                          .run = untilCancelled(),
                                          .status = blocksAt<CheckResult>(probe),
                                          .probeInterval = 5ms,
                                          .probeTimeout = 100ms},
                                         {.name = "fine",
                                          .run = untilCancelled(),
                                          .status = answers(Shared<CheckResult>(), others),
                                          .probeInterval = 5ms},
                                     }));
        WAIT_COMPARE(summaryOf(controller.status()),
                     "unhealthy: stuck Unhealthy, fine Ok, disk Unhealthy");
        const int polled = others.value();
        WAIT_UNTIL(others.value() > polled + 10 && probe.isReached() && check.isReached());
        QCOMPARE(probe.arrivals(), 1);
        QCOMPARE(check.arrivals(), 1);
        probe.open();
        check.open();
        WAIT_UNTIL(controller.status().healthy);
    }

    void aStuckProbeCountsAtEachInterval()
    {
        Warnings::expectAbout("pump");
        const Gate probe;
        const auto clock = std::make_shared<Test::ManualClock>();
        Controller controller({.clock = clock});
        VERIFY_OK(launch(controller, {{.name = "pump",
                                       .status = blocksAt<CheckResult>(probe),
                                       .restartPolicy = {.healthFailureThreshold = 4},
                                       .probeTimeout = 20ms,
                                       .stopTimeout = 20ms}}));
        clock->advance(30s - 1ms);
        QCOMPARE(stateOf(controller, "pump"), ServiceState::Running);
        clock->advance(1ms);
        probe.open();
        QCOMPARE(infoOf(controller, "pump").error.kind(), Error::Kind::Unhealthy);
    }

    void noResultGoesStaleInASlowShutdown()
    {
        const Gate slowStop;
        const auto clock = std::make_shared<Test::ManualClock>();
        Controller controller({.shutdownTimeout = Never, .clock = clock});
        VERIFY_OK(controller.addHealthCheck({.name = "disk",
                                             .check = returns(),
                                             .type = Type::Both,
                                             .interval = 10ms,
                                             .timeout = 300ms}));
        VERIFY_OK(launch(controller, {{.name = "db", .stop = blocksAt(slowStop)}}));
        WAIT_UNTIL(refresh(controller) && controller.readiness().healthy);
        controller.stop();
        linger(3 * 10ms + 300ms + 100ms);
        const bool isLive = controller.isLive();
        slowStop.open();
        QVERIFY(isLive);
    }

    void aStartThatNeverEndsIsDegradedAndWarnedOfOnce()
    {
        Warnings::expectAbout("still starting");
        const auto clock = std::make_shared<Test::ManualClock>();
        const auto wait = [](const Context &context) { return context.waitFor("db"); };
        Controller controller({.clock = clock});
        VERIFY_OK(launch(controller, {{.name = "db", .start = untilCancelled()},
                                      {.name = "ui", .start = wait}}));
        clock->advance(29s);
        QCOMPARE(summaryOf(controller.status()), "healthy: db Ok, ui Ok");
        clock->advance(1h);
        QCOMPARE(summaryOf(controller.status()), "healthy: db Degraded, ui Ok");
        QCOMPARE(summaryOf(controller.liveness()), "healthy: db Ok, ui Ok");
        shutDown(controller);
        QCOMPARE(Warnings::count("still starting"), 1);
    }

    void eachShorthandReadsItsOwnReport()
    {
        const auto sick = returns(CheckResult(Health::Unhealthy, "sick"));
        for (const Type type : {Type::Liveness, Type::Readiness}) {
            Controller controller;
            VERIFY_OK(controller.addHealthCheck({.name = "disk", .check = sick, .type = type}));
            VERIFY_OK(controller.start());
            QVERIFY(refresh(controller));
            QCOMPARE(controller.isLive(), type != Type::Liveness);
            QCOMPARE(controller.isReady(), type != Type::Readiness);
            QCOMPARE(controller.health(), Health::Unhealthy);
        }
    }
};

QTEST_GUILESS_MAIN(tst_Health)
#include "tst_health.moc"
