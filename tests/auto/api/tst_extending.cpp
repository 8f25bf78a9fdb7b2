#include "testing.h"
#include "threads.h"

using namespace Testing;
using Kind = Error::Kind;

/// The parts of Context and Service that new kinds of service are built from.
class tst_Extending : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void aRunFindsWhatItStoredByType()
    {
        const Log log;
        const auto start = [log](const Context &context) {
            log.add(context.stored<QTimer>() ? "left over" : "fresh");
            QTimer *timer = context.store(std::make_unique<QTimer>());
            delete context.store(std::make_unique<QObject>());
            if (timer->parent() == context.scope() && context.stored<QTimer>() == timer
                && !context.stored<QObject>())
                log.add("found");
            std::thread([&] { log.add(context.stored<QTimer>() ? "shared" : "private"); }).join();
            return Error();
        };
        Controller controller;
        VERIFY_OK(bringUp(controller, {{.name = "a", .start = start}}));
        VERIFY_OK(controller.restartService("a"));
        WAIT_COMPARE(log.text(), "fresh, found, private, fresh, found, private");
    }

    void currentIsTheRunWhoseCallbackIsUnderWay()
    {
        const Log log;
        const auto notes = [log](const QString &step) {
            return [=](const auto &...) {
                log.add(step + " in " + Context::current().name());
                return Error();
            };
        };
        const auto start = [=](const Context &context) {
            post(context.scope(), [=] { (void)notes("unguarded")(); });
            post(context.scope(), context.guard([=] { (void)notes("guarded")(); }));
            return notes("start")();
        };
        Controller controller;
        VERIFY_OK(bringUp(
            controller,
            {{.name = "a", .start = start, .stop = notes("stop"), .status = notes("status")},
             {.name = "b", .run = untilCancelled(), .stop = notes("stop")}}));
        QVERIFY(refresh(controller));
        QVERIFY(Context::current().isCancelled());
        QCOMPARE(shutDown(controller), Outcome());
        for (const char *entry : {"start in a", "unguarded in ", "guarded in a", "status in a",
                                  "stop in a", "stop in b"})
            QVERIFY2(log.contains(entry), entry);
    }

    void postedFunctionsRunInOrderBeforeStop()
    {
        const Log log;
        const Gate gate;
        const Shared<Context> shared;
        const auto start = [=](const Context &context) {
            shared.set(context);
            return context.isRunning() || context.post([] {}) ? Error("too early") : Error();
        };
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(bringUp(controller, {traced({.name = "a", .start = start}, log)}));
        const Context context = shared.get();
        QVERIFY(context.isRunning());
        QVERIFY(context.post([gate] { gate.pass(); }));
        QVERIFY(context.post([log] { log.add("on " + currentThreadName()); }));
        QVERIFY(context.post([log] { log.add("in " + Context::current().name()); }));
        controller.stop();
        BLOCK_UNTIL(context.isCancelled());
        QVERIFY(!context.isRunning());
        QVERIFY(!context.post([log] { log.add("late"); }));
        gate.open();
        QCOMPARE(awaitOutcome(controller), Outcome());
        QCOMPARE(log.text(), "a start, on a, in a, a stop, a deleted");
        QVERIFY(!context.isAbandoned());
    }

    void aPostedBacklogLeavesTimeForStop()
    {
        Warnings::expectAbout("calls never ran");
        const Log log;
        const Shared<Context> shared;
        Controller controller({.shutdownTimeout = 3s});
        VERIFY_OK(
            bringUp(controller, {traced({.name = "a", .start = sharesContext(shared)}, log)}));
        for (int i = 0; i < 2'000; ++i)
            QVERIFY(shared.get().post([] { QThread::msleep(10); }));
        controller.stop();
        const Outcome outcome = awaitOutcome(controller);
        QCOMPARE(log.text(), "a start, a stop, a deleted");
        QCOMPARE(outcome.unfinished.size(), 1);
        QVERIFY(!outcome.unfinished.first().abandoned);
        QVERIFY(outcome.unfinished.first().error.message().contains("never ran"));
    }

    void aPostedFunctionOrAnAlarmThatThrowsFailsTheRun()
    {
        Warnings::expectAbout("boom");
        const Shared<Context> posting, ringing;
        Controller controller;
        VERIFY_OK(bringUp(controller, {{.name = "a", .start = sharesContext(posting)},
                                       {.name = "b", .start = sharesContext(ringing)}}));
        QVERIFY(posting.get().post(throws<void>()));
        const Context::Alarm alarm = ringing.get().setAlarm(QDeadlineTimer(0ms), throws<void>());
        for (const char *name : {"a", "b"}) {
            WAIT_COMPARE(stateOf(controller, name), ServiceState::Failed);
            QCOMPARE(infoOf(controller, name).error.kind(), Kind::Exception);
        }
    }

    void anAlarmRingsOnTimeWhileTheThreadIsBlocked()
    {
        const Log log;
        const Gate gate;
        const Shared<Context> shared;
        Controller controller;
        VERIFY_OK(bringUp(controller, {{.name = "a", .start = sharesContext(shared)}}));
        QVERIFY(shared.get().post([gate] { gate.pass(); }));
        const QDeadlineTimer deadline(50ms, Qt::PreciseTimer);
        const Context::Alarm alarm = shared.get().setAlarm(
            deadline, [=] { log.add(deadline.hasExpired() ? "rang" : "rang early"); });
        BLOCK_UNTIL(!log.entries().isEmpty());
        gate.open();
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(log.text(), "rang");
    }

    void onlyAlarmsThatAreKeptRingAtStopped()
    {
        const Log log;
        const Shared<Context> shared;
        Controller controller;
        VERIFY_OK(bringUp(controller, {{.name = "a", .start = sharesContext(shared)}}));
        const QDeadlineTimer never(Never);
        Context::Alarm dropped = shared.get().setAlarm(never, [log] { log.add("dropped"); });
        const auto kept = shared.get().setAlarm(never, [log] { log.add("kept"); });
        const auto inert = Context().setAlarm(QDeadlineTimer(0ms), [log] { log.add("inert"); });
        dropped.reset();
        QCOMPARE(shutDown(controller), Outcome());
        WAIT_UNTIL(log.contains("kept"));
        linger();
        QCOMPARE(log.text(), "kept");
    }

    void destroyingAnAlarmWaitsForItsRing()
    {
        const Gate gate;
        const Log log;
        const Shared<Context> shared;
        Controller controller;
        VERIFY_OK(bringUp(controller, {{.name = "a", .start = sharesContext(shared)}}));
        Context::Alarm alarm = shared.get().setAlarm(QDeadlineTimer(0ms), [=] {
            gate.pass();
            log.add("rang");
        });
        BLOCK_UNTIL(gate.isReached());
        std::jthread cancelling([&] {
            alarm.reset();
            log.add("destroyed");
        });
        linger();
        gate.open();
        cancelling.join();
        QCOMPARE(log.text(), "rang, destroyed");

        QCOMPARE(shutDown(controller), Outcome());
        QVERIFY(!shared.get().setAlarm(QDeadlineTimer(0ms), [] {}));
    }

    void aServiceWithRunTakesNoPostedFunction()
    {
        const Shared<Context> shared;
        Controller controller;
        VERIFY_OK(bringUp(
            controller, {{.name = "a", .start = sharesContext(shared), .run = untilCancelled()}}));
        QVERIFY(shared.get().isRunning());
        QVERIFY(!shared.get().post([] {}));
    }

    void onlyTheFirstFailureAfterCancellationIsKept()
    {
        Warnings::expectAbout("unplugged");
        const auto stop = [](QDeadlineTimer) {
            for (int i = 1; i <= 1'000; ++i)
                Context::current().fail(Error(QString("unplugged %1").arg(i)));
            return Error();
        };
        Controller controller;
        VERIFY_OK(bringUp(controller, {{.name = "a", .stop = stop}}));
        QCOMPARE(unfinishedOf(shutDown(controller)), "a Failure");
        QCOMPARE(infoOf(controller, "a").stopError, Error("unplugged 1"));
    }

    void anUnguardedSlotCannotWaitForItsOwnController()
    {
        const Log log;
        Controller controller({.shutdownTimeout = Patience});
        const auto wait = [&](const Context &) {
            controller.stop();
            log.add(controller.waitForStopped() ? "stopped" : "refused");
        };
        VERIFY_OK(launch(controller, {{.name = "a", .start = startsThen(wait)}}));
        QCOMPARE(awaitOutcome(controller), Outcome());
        QCOMPARE(log.text(), "refused");
    }

    void aRunKnowsWhenItMustHaveEnded()
    {
        const Gate gate;
        const Shared<Context> shared;
        Controller controller({.shutdownTimeout = 1min});
        VERIFY_OK(bringUp(controller, {{.name = "a",
                                        .start = sharesContext(shared),
                                        .stop = blocksAt(gate),
                                        .stopTimeout = Never}}));
        const Context context = shared.get();
        const std::stop_token draining = controller.drainToken();
        QVERIFY(context.stopDeadline().isForever());

        const Stopwatch stopwatch;
        VERIFY_OK(controller.restartService("a"));
        const bool hadItsOwn = stopwatch.spans(context.stopDeadline(), Never);
        const bool drainedEarly = draining.stop_requested();
        controller.stop();
        const bool hasTheShutdowns = stopwatch.spans(context.stopDeadline(), 1min);
        const bool drains = blockUntil([&] { return draining.stop_requested(); });
        gate.open();
        QVERIFY(hadItsOwn && hasTheShutdowns);
        QVERIFY(!drainedEarly && drains);
        QCOMPARE(awaitOutcome(controller), Outcome());
        QVERIFY(context.stopDeadline().hasExpired());
    }

    void aRunLearnsThatItWasAbandoned()
    {
        Warnings::expectAbout("stuck");
        const Gate gate;
        const Shared<Context> shared;
        Controller controller({.shutdownTimeout = 50ms});
        VERIFY_OK(
            bringUp(controller,
                    {{.name = "stuck", .start = sharesContext(shared), .stop = blocksAt(gate)}}));
        QVERIFY(!shared.get().isAbandoned());
        QCOMPARE(unfinishedOf(shutDown(controller)), "stuck Timeout abandoned");
        QVERIFY(shared.get().isAbandoned());
        gate.open();
    }

    void refreshHealthPollsNowAndCountsTowardNoThreshold()
    {
        const Shared<Context> shared;
        const Shared<CheckResult> answer({Health::Ok, "first"});
        Controller controller;
        VERIFY_OK(bringUp(controller, {{.name = "a",
                                        .start = sharesContext(shared),
                                        .status = answers(answer),
                                        .restartPolicy = {.healthFailureThreshold = 1},
                                        .probeInterval = Never}}));
        QVERIFY(refresh(controller));
        for (const char *message : {"dry", "still dry"}) {
            answer.set({Health::Unhealthy, message});
            shared.get().refreshHealth();
            WAIT_COMPARE(infoOf(controller, "a").healthMessage, message);
        }
        QCOMPARE(stateOf(controller, "a"), ServiceState::Running);
    }

    void aDefectRefusesTheService()
    {
        Warnings::expectAbout("port is 0");
        const Error defect(Kind::InvalidConfiguration, "port is 0");
        Controller controller;
        QCOMPARE(controller.addService({.name = "a", .start = returns(), .defect = defect}),
                 defect);
        QVERIFY(controller.services().isEmpty());
    }

    void aReasonNotToRestartIsGivenWithEachRefusal()
    {
        Warnings::expectAbout("blown fuse");
        Service service{.name = "a", .start = returns(), .noRestartReason = "blown fuse"};
        Controller controller;
        VERIFY_OK(bringUp(controller, {service}));
        const Error refusal = controller.restartService("a");
        QCOMPARE(refusal.kind(), Kind::InvalidState);
        QVERIFY(refusal.message().contains("blown fuse"));
        QVERIFY(!infoOf(controller, "a").canRestart);
        service.restartPolicy = retry(1);
        QVERIFY(Controller().addService(service).message().contains("blown fuse"));
    }
};

QTEST_GUILESS_MAIN(tst_Extending)
#include "tst_extending.moc"
