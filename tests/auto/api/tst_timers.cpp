// Context::every() and Context::delay().

#include "futures.h"
#include "testing.h"

using namespace Testing;
using Kind = Error::Kind;

namespace {

/// A service whose `start` calls \a function with its context.
template <class F>
Service beginning(F function)
{
    return {.name = "a", .start = [function](const Context &context) {
                function(context);
                return Error();
            }};
}

} // namespace

class tst_Timers : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void theyFollowTheManualClockAndEndWithTheirRun_data()
    {
        QTest::addColumn<bool>("borrowsGui");
        QTest::newRow("own thread") << false;
        QTest::newRow("GUI thread") << true;
    }
    void theyFollowTheManualClockAndEndWithTheirRun()
    {
        QFETCH(bool, borrowsGui);
        const auto clock = std::make_shared<Test::ManualClock>();
        const Log log;
        const Shared<QFuture<void>> delay;
        Service service = beginning([=](const Context &context) {
            context.every(20min, [=] {
                log.add(QString::number(clock->elapsed() / 1min)
                        + (context.scope() ? "" : " elsewhere"));
            });
            delay.set(context.delay(70min));
        });
        service.thread = borrowsGui ? thread() : nullptr;
        Controller controller({.clock = clock});
        VERIFY_OK(launch(controller, {service}));
        clock->advance(50min);
        const QFuture<void> first = delay.get();
        VERIFY_OK(controller.restartService("a"));
        clock->advance(69min);
        QCOMPARE(log.text(), "20, 40, 70, 90, 110");
        QVERIFY(first.isCanceled());
        QVERIFY(!delay.get().isFinished());
        clock->advance(1min);
        QVERIFY(delay.get().isFinished() && !delay.get().isCanceled());
    }

    void theyAreNeverEarlyAndMissedTurnsAreLeftOut()
    {
        const Gate gate;
        const Counter turns;
        const Shared<Context> context;
        Controller controller;
        VERIFY_OK(bringUp(controller, {{.name = "a", .start = sharesContext(context)}}));
        const Stopwatch stopwatch;
        context.get().every(20ms, [=] {
            gate.pass();
            turns.next();
        });
        BLOCK_UNTIL(gate.isReached());
        QVERIFY(stopwatch.elapsed() >= 20ms);

        linger(400ms);
        const Stopwatch sinceOpening;
        gate.open();
        const QFuture<void> later = context.get().delay(40ms);
        BLOCK_UNTIL(later.isFinished());
        const int count = turns.value();
        QVERIFY(sinceOpening.elapsed() >= 40ms);
        QVERIFY(count <= 2 + sinceOpening.elapsed() / 20ms);
    }

    void everyEndsAtCancellationButDelayServesTheStop()
    {
        const auto clock = std::make_shared<Test::ManualClock>();
        const Counter turns;
        Service service =
            beginning([=](const Context &context) { context.every(1s, [=] { turns.next(); }); });
        service.stop = [](QDeadlineTimer) {
            Context::current().stoppedWhen(Context::current().delay(1min));
            return Error();
        };
        Controller controller({.shutdownTimeout = Never, .clock = clock});
        VERIFY_OK(launch(controller, {service}));
        clock->advance(3s);
        controller.stop();
        clock->advance(59s);
        QCOMPARE(controller.state(), Controller::State::Stopping);
        clock->advance(1s);
        QVERIFY(awaitOutcome(controller).isComplete());
        QCOMPARE(turns.value(), 3);
    }

    void anExceptionNamesWhereItWasCaught()
    {
        Warnings::expectAbout("boom");
        const auto raise = []() -> void { throw std::runtime_error("boom"); };
        const int line = __LINE__;
        const auto timer = [=](const Context &context) { context.every(1ms, raise); };
        const auto slot = [=](const Context &context) { context.guard(raise)(); };
        Controller first, second;
        VERIFY_OK(launch(first, {beginning(timer)}));
        VERIFY_OK(launch(second, {beginning(slot)}));
        const QString message("%1 of 'a' (tst_timers.cpp:%2) threw std::runtime_error: boom");
        WAIT_COMPARE(infoOf(first, "a").error.message(), message.arg("a timer").arg(line + 1));
        WAIT_COMPARE(infoOf(second, "a").error.message(),
                     message.arg("a guarded slot").arg(line + 2));
    }

    void anErrorFromTheFunctionFailsTheRun()
    {
        Warnings::expectAbout("no reading");
        Controller controller;
        VERIFY_OK(launch(controller, {beginning([](const Context &context) {
                             context.every(1ms, [] { return Error("no reading"); });
                         })}));
        WAIT_COMPARE(infoOf(controller, "a").error, Error("no reading"));
    }

    void aTimerThatCouldNeverFireFailsTheRunForGood()
    {
        Warnings::expectAbout("every()");
        Service zero = beginning([](const Context &context) { context.every(0ms, [] {}); });
        Service blocked = beginning([](const Context &context) { context.every(1s, [] {}); });
        blocked.name = "b";
        blocked.run = untilCancelled();
        zero.restartPolicy = blocked.restartPolicy = retry(5);
        Controller controller;
        VERIFY_OK(launch(controller, {zero, blocked}));
        for (const char *name : {"a", "b"}) {
            BLOCK_UNTIL(stateOf(controller, name) == ServiceState::Failed);
            QCOMPARE(infoOf(controller, name).error.kind(), Kind::InvalidConfiguration);
            QCOMPARE(infoOf(controller, name).totalRestarts, 0);
        }
    }

    void aRunCallbackCanWaitForADelay()
    {
        const auto run = [](const Context &context) {
            const QFuture<void> delay = context.delay(1ms);
            return blockUntil([&] { return delay.isFinished(); }) ? Error() : Error("never");
        };
        Controller controller;
        VERIFY_OK(launch(controller, {{.name = "a", .run = run}}));
        BLOCK_UNTIL(stateOf(controller, "a") == ServiceState::Completed);
        QVERIFY(Context().delay(1ms).isCanceled());
    }
};

QTEST_GUILESS_MAIN(tst_Timers)
#include "tst_timers.moc"
