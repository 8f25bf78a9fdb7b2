#include "testing.h"

using namespace Testing;
using Kind = Error::Kind;

class tst_Restarts : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void limit_data()
    {
        QTest::addColumn<Service>("service");
        QTest::addColumn<QString>("events");
        QTest::addColumn<int>("runs");
        QTest::addColumn<Kind>("kind");
        const Error broken("broken");
        const Error permanent(Kind::Permanent, "broken");

        QTest::newRow("none by default")
            << Service{.run = returns(broken)} << "Failed 0" << 1 << Kind::Failure;
        QTest::newRow("one") << Service{.run = returns(broken), .restartPolicy = retry(1)}
                             << "Retrying 1, Failed 1" << 2 << Kind::RestartsExhausted;
        QTest::newRow("three, never started")
            << Service{.start = returns(broken), .restartPolicy = retry(3)}
            << "Retrying 1, Retrying 2, Retrying 3, UnableToStart 3" << 4
            << Kind::RestartsExhausted;
        QTest::newRow("permanent") << Service{.start = returns(permanent),
                                              .restartPolicy = retry(RestartPolicy::Unlimited)}
                                   << "UnableToStart 0" << 1 << Kind::Permanent;
    }

    void limit()
    {
        QFETCH(Service, service);
        QFETCH(QString, events);
        QFETCH(int, runs);
        QFETCH(Kind, kind);
        Warnings::expectAbout("pump");
        const Log log;
        service.name = "pump";
        Controller controller;
        const Recorder recorder(controller);
        VERIFY_OK(launch(controller, {traced(service, log)}));
        WAIT_COMPARE(recorder.failures(), events);
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(log.count("pump start"), runs);

        const ServiceInfo info = infoOf(controller, "pump");
        QCOMPARE(info.state, ServiceState::Failed);
        QCOMPARE(info.totalRestarts, runs - 1);
        QCOMPARE(info.error.kind(), kind);
        QCOMPARE(info.error.chain().last(), "broken");
        QCOMPARE(recorder.events.last().error, info.error);
    }

    void exhaustionKeepsTheLastError()
    {
        Warnings::expectAbout("pump");
        const auto start = [runs = Counter()](const Context &) {
            return Error(QString::number(runs.next()));
        };
        Controller controller;
        VERIFY_OK(
            launch(controller, {{.name = "pump", .start = start, .restartPolicy = retry(2)}}));
        WAIT_COMPARE(stateOf(controller, "pump"), ServiceState::Failed);
        QCOMPARE(infoOf(controller, "pump").error.cause(), Error("3"));
    }

    void aCrashLoopGoesOnWithoutFloodingTheLog()
    {
        Warnings::expectAbout("pump");
        Controller controller;
        VERIFY_OK(bringUp(controller, {{.name = "pump",
                                        .start = failsAtFirst(300),
                                        .restartPolicy = retry(RestartPolicy::Unlimited)}}));
        QCOMPARE(infoOf(controller, "pump").totalRestarts, 300);
        QCOMPARE(shutDown(controller), Outcome());
        QVERIFY(Warnings::count(Warnings::about("pump")) <= 6);
    }

    void theWaitFollowsCleanupAndDoublesToItsCap()
    {
        Warnings::expectAbout("pump");
        const Shared<Stopwatch> sinceCleanup;
        const Shared<std::vector<std::chrono::nanoseconds>> waits;
        const Service pump{
            .name = "pump",
            .run =
                [=](const Context &) {
                    waits.update([&](auto &list) { list.push_back(sinceCleanup.get().elapsed()); });
                    return Error("broken");
                },
            .stop =
                [=](QDeadlineTimer) {
                    std::this_thread::sleep_for(30ms);
                    sinceCleanup.set({});
                    return Error();
                },
            .restartPolicy = {.maxRestarts = 5, .initialBackoff = 20ms, .maxBackoff = 100ms},
        };
        Controller controller;
        const Recorder recorder(controller);
        VERIFY_OK(launch(controller, {pump}));
        WAIT_COMPARE(recorder.events.size(), 6);

        int restart = 0;
        for (const Duration expected : {20ms, 40ms, 80ms, 100ms, 100ms}) {
            QCOMPARE(recorder.events.at(restart).retryIn.count(), expected.count());
            QVERIFY(waits.get().at(++restart) >= expected);
        }
        QCOMPARE(recorder.events.last().retryIn.count(), 0);
    }

    void aVeryLongDurationNeverFiresEarly_data()
    {
        QTest::addColumn<Duration>("duration");
        QTest::newRow("2^31") << Duration(1LL << 31);
        QTest::newRow("2^32 + 20") << Duration((1LL << 32) + 20);
        QTest::newRow("max") << Duration::max();
    }

    void aVeryLongDurationNeverFiresEarly()
    {
        QFETCH(Duration, duration);
        Warnings::expectAbout("pump");
        const Gate gate;
        const Counter runs, polls;
        Controller controller({.shutdownTimeout = duration});
        VERIFY_OK(controller.addHealthCheck({.name = "disk",
                                             .check = answers(Shared<CheckResult>(), polls),
                                             .interval = duration,
                                             .timeout = duration}));
        VERIFY_OK(launch(controller, {
                                         {.name = "pump",
                                          .start = failsAtFirst(1, runs),
                                          .restartPolicy = retry(1, duration)},
                                         {.name = "slow",
                                          .start = blocksAt(gate),
                                          .startTimeout = duration,
                                          .stopTimeout = duration},
                                     }));
        WAIT_UNTIL(stateOf(controller, "pump") == ServiceState::Backoff && polls.value() > 0);
        linger();
        QCOMPARE(runs.value(), 1);
        QCOMPARE(polls.value(), 1);
        QCOMPARE(summaryOf(controller.status()), "unhealthy: pump Unhealthy, slow Ok, disk Ok");
        controller.stop();
        linger();
        gate.open();
        QCOMPARE(awaitOutcome(controller), Outcome());
    }

    void aGoodSpellResetsCountAndWait_data()
    {
        QTest::addColumn<Duration>("resetInterval");
        QTest::addColumn<Health>("status");
        QTest::addColumn<int>("restarts");
        QTest::newRow("long enough") << 59'999ms << Health::Degraded << 1;
        QTest::newRow("too short") << 60'001ms << Health::Ok << 2;
        QTest::newRow("unhealthy") << 30'000ms << Health::Unhealthy << 2;
    }

    void aGoodSpellResetsCountAndWait()
    {
        QFETCH(Duration, resetInterval);
        QFETCH(Health, status);
        QFETCH(int, restarts);
        Warnings::expectAbout("pump");
        const auto run = [runs = Counter()](const Context &context) {
            if (runs.next() > 1)
                context.sleep(runs.value() == 2 ? 1min : Never);
            return context.isCancelled() ? Error() : Error("broken");
        };
        const auto clock = std::make_shared<Test::ManualClock>(Patience);
        Controller controller({.clock = clock});
        const Recorder recorder(controller);
        VERIFY_OK(launch(controller,
                         {{.name = "pump",
                           .run = run,
                           .status = returns(status),
                           .restartPolicy = {.maxRestarts = 5, .resetInterval = resetInterval}}}));
        clock->advance(61s);
        QCOMPARE(recorder.events.size(), 2);
        QCOMPARE(recorder.events.last().restarts, restarts);
        QCOMPARE(recorder.events.last().retryIn.count(), 1'000 * restarts);
        QCOMPARE(infoOf(controller, "pump").totalRestarts, 2);
    }

    void threshold_data()
    {
        QTest::addColumn<int>("threshold");
        QTest::addColumn<Importance>("importance");
        QTest::addColumn<bool>("stopOnGiveUp");
        QTest::addColumn<QString>("results"); // Ok, Degraded or Unhealthy
        QTest::addColumn<bool>("lastOneFails");
        using enum Importance;

        QTest::newRow("one") << 1 << Required << false << "ODU" << true;
        QTest::newRow("only in a row") << 3 << Required << false << "UUOUUDUUU" << true;
        QTest::newRow("none") << 0 << Required << false << "UUUUUU" << false;
        QTest::newRow("implied by stopOnGiveUp") << 0 << Required << true << "UUU" << true;
        QTest::newRow("implied by Critical") << 0 << Critical << false << "UUU" << true;
        QTest::newRow("not implied for Optional") << 0 << Optional << true << "UUUUUU" << false;
    }

    void threshold()
    {
        QFETCH(int, threshold);
        QFETCH(Importance, importance);
        QFETCH(bool, stopOnGiveUp);
        QFETCH(QString, results);
        QFETCH(bool, lastOneFails);
        const Shared<CheckResult> status;
        Controller controller({.stopOnGiveUp = stopOnGiveUp});
        VERIFY_OK(bringUp(controller, {{.name = "pump",
                                        .status = answers(status),
                                        .restartPolicy = {.healthFailureThreshold = threshold},
                                        .importance = importance,
                                        .probeInterval = Never}}));
        QVERIFY(refresh(controller));
        for (const QChar result : std::as_const(results)) {
            QCOMPARE(stateOf(controller, "pump"), ServiceState::Running);
            status.set({Health(QString("ODU").indexOf(result)), "dry"});
            QVERIFY(refresh(controller));
        }
        if (!lastOneFails) {
            QCOMPARE(stateOf(controller, "pump"), ServiceState::Running);
            return;
        }
        Warnings::expectAbout("pump");
        WAIT_COMPARE(stateOf(controller, "pump"), ServiceState::Failed);
        QCOMPARE(infoOf(controller, "pump").error.kind(), Kind::Unhealthy);
        QVERIFY(infoOf(controller, "pump").error.message().contains("dry"));
    }

    void aThrowingStatusProbeBreachesAtOnce()
    {
        Warnings::expectAbout("pump");
        Controller controller;
        VERIFY_OK(launch(controller, {{.name = "pump",
                                       .status = throws<CheckResult>(),
                                       .restartPolicy = {.healthFailureThreshold = 100},
                                       .probeInterval = Never}}));
        WAIT_COMPARE(stateOf(controller, "pump"), ServiceState::Failed);
        QVERIFY(infoOf(controller, "pump").error.is(Kind::Exception));
    }

    void aFrozenEventLoopFailsTheRun()
    {
        Warnings::expectAbout("frozen");
        const Gate gate;
        const RestartPolicy policy{.healthFailureThreshold = 2};
        Controller controller;
        const Recorder recorder(controller);
        VERIFY_OK(
            launch(controller, {
                                   {.name = "frozen",
                                    .start = startsThen([gate](const Context &) { gate.pass(); }),
                                    .restartPolicy = policy,
                                    .probeInterval = 20ms,
                                    .probeTimeout = 20ms},
                                   {.name = "lively",
                                    .start = returns(),
                                    .restartPolicy = policy,
                                    .probeInterval = 20ms},
                               }));
        WAIT_COMPARE(recorder.failures(), "Failed 0");
        gate.open();
        QCOMPARE(recorder.events.first().service, "frozen");
        QCOMPARE(recorder.events.first().error.kind(), Kind::Unhealthy);
        WAIT_COMPARE(stateOf(controller, "lively"), ServiceState::Running);
    }

    void runsNeverOverlap()
    {
        Warnings::expectAbout("pump");
        const Gate stuck;
        const Log log;
        const auto run = [stuck](const Context &context) {
            if (!stuck.isReached()) {
                context.fail(Error("broken"));
                stuck.pass();
            }
            return untilCancelled()(context);
        };
        Controller controller;
        const Recorder recorder(controller);
        VERIFY_OK(
            launch(controller, {traced({.name = "pump",
                                        .run = run,
                                        .restartPolicy = retry(RestartPolicy::Unlimited, 10ms),
                                        .stopTimeout = 50ms},
                                       log)}));
        WAIT_UNTIL(recorder.events.size() >= 3 && log.contains("pump stop"));
        QCOMPARE(recorder.events.at(0).error, Error("broken"));
        QCOMPARE(recorder.events.at(1).error.kind(), Kind::PredecessorLive);
        QCOMPARE(recorder.events.at(1).restarts, 2);
        QCOMPARE(log.text(), "pump start, pump run, pump stop");

        stuck.open();
        WAIT_COMPARE(log.text(),
                     "pump start, pump run, pump stop, pump deleted, pump start, pump run");
    }

    void restartService_data()
    {
        using enum ServiceState;
        QTest::addColumn<Service>("service");
        QTest::addColumn<ServiceState>("state");
        QTest::addColumn<int>("runs");

        QTest::newRow("running") << Service{.start = failsAtFirst(2), .restartPolicy = retry(2)}
                                 << Running << 3;
        QTest::newRow("in backoff")
            << Service{.start = failsAtFirst(1), .restartPolicy = retry(1, Never)} << Backoff << 1;
        QTest::newRow("failed") << Service{.start = failsAtFirst(2),
                                           .restartPolicy = retry(1),
                                           .importance = Importance::Optional}
                                << Failed << 2;
        QTest::newRow("stopped") << Service{.start = failsAtFirst(1),
                                            .isExpectedError = returns(true)}
                                 << Stopped << 1;
    }

    void restartService()
    {
        QFETCH(Service, service);
        QFETCH(ServiceState, state);
        QFETCH(int, runs);
        Warnings::allowAbout("pump");
        const Log log;
        service.name = "pump";
        Controller controller;
        VERIFY_OK(launch(controller, {traced(service, log)}));
        WAIT_COMPARE(stateOf(controller, "pump"), state);
        QVERIFY(infoOf(controller, "pump").canRestart);
        VERIFY_OK(controller.restartService("pump"));
        WAIT_COMPARE(log.count("pump start"), runs + 1);
        WAIT_COMPARE(stateOf(controller, "pump"), ServiceState::Running);
        QCOMPARE(log.count("pump deleted"), runs);
        QCOMPARE(infoOf(controller, "pump").restartCount, 0);
    }

    void restartServiceRefusals()
    {
        Warnings::expectAbout("pump");
        Warnings::expectAbout("nobody");
        Warnings::allow("^steward\\.controller");
        Controller controller;
        VERIFY_OK(addAll(controller, {idle("db"), {.name = "pump", .start = failsAtFirst(1)}}));
        QCOMPARE(controller.restartService("db").kind(), Kind::InvalidState);
        QVERIFY(!infoOf(controller, "db").canRestart);
        VERIFY_OK(controller.start());
        WAIT_COMPARE(controller.state(), Controller::State::UnableToStart);

        QCOMPARE(controller.restartService("nobody").kind(), Kind::InvalidConfiguration);
        QVERIFY(infoOf(controller, "pump").canRestart);

        controller.stop();
        QCOMPARE(controller.restartService("db").kind(), Kind::InvalidState);
        QVERIFY(!infoOf(controller, "db").canRestart);
    }

    void serviceInfoTellsOfFailureAndRecovery()
    {
        Warnings::expectAbout("pump");
        const QDateTime before = QDateTime::currentDateTimeUtc().addSecs(-1);
        Controller controller;
        VERIFY_OK(
            launch(controller,
                   {{.name = "pump", .start = failsAtFirst(1), .restartPolicy = retry(1, Never)}}));
        WAIT_COMPARE(stateOf(controller, "pump"), ServiceState::Backoff);
        const ServiceInfo down = infoOf(controller, "pump");
        QCOMPARE(down.restartCount, 1);
        QVERIFY(before <= down.lastStarted && down.lastStarted <= down.lastStopped);
        QVERIFY(std::chrono::abs(Duration(down.lastStopped.msecsTo(down.nextRestart)) - Never)
                < Patience);
        QVERIFY(std::chrono::abs(down.restartDeadline.remainingTimeAsDuration() - Never)
                < Patience);

        VERIFY_OK(controller.restartService("pump"));
        WAIT_COMPARE(stateOf(controller, "pump"), ServiceState::Running);
        const ServiceInfo up = infoOf(controller, "pump");
        QCOMPARE(up.error, Error("not yet"));
        QVERIFY(!up.nextRestart.isValid());
        QVERIFY(up.restartDeadline.hasExpired());
        QVERIFY(up.revision > down.revision);
        QCOMPARE(up.serial, down.serial);
    }
};

QTEST_GUILESS_MAIN(tst_Restarts)
#include "tst_restarts.moc"
