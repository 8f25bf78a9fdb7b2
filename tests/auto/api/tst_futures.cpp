#include "futures.h"
#include "memory.h"
#include "testing.h"
#include "threads.h"

using namespace Testing;
using Kind = Error::Kind;

namespace {

using Ending = std::function<void(const Promise<Error> &)>;

/// Logs "loop" from the event loop that runs while the future is awaited.
Service startsWhen(const Promise<Error> &promise, const Log &log)
{
    const auto start = [=](const Context &context) {
        context.startedWhen(promise.future());
        post(context.scope(), [log] { log.add("loop"); });
        return Error();
    };
    return traced({.name = "net", .start = start}, log);
}

/// As startsWhen(), for `stop`.
Service stopsWhen(const Promise<Error> &promise, const Log &log)
{
    const auto stop = [=](QDeadlineTimer) {
        Context::current().stoppedWhen(promise.future());
        post(Context::current().scope(), [log] { log.add("loop"); });
        return Error();
    };
    return traced({.name = "net", .stop = stop}, log);
}

void addBadEndings()
{
    QTest::addColumn<Ending>("end");
    QTest::addColumn<Kind>("kind");
    QTest::newRow("error") << Ending([](const auto &promise) {
        promise.fulfil(Error(Kind::Permanent, "refused"));
    }) << Kind::Permanent;
    QTest::newRow("cancelled") << Ending(&Promise<Error>::cancel) << Kind::Failure;
    QTest::newRow("no result") << Ending(&Promise<Error>::fulfil<>) << Kind::Failure;
    QTest::newRow("exception") << Ending(&Promise<Error>::raise) << Kind::Exception;
}

} // namespace

/// A `start` or `stop` whose result comes later.
class tst_Futures : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void pollingDoneKeepsMemoryFlatAndLosesNoFuture()
    {
        Warnings::allow("already has a continuation"); // newer Qt, of Steward's own mark
        Controller controller;
        VERIFY_OK(controller.start());
        const auto poll = [&](int times) {
            while (times-- > 0)
                controller.done().isFinished();
        };
        poll(1'000);
        const qint64 before = heapInUse();
        poll(50'000);
        QCOMPARE_LT(heapInUse() - before, 64 << 10);

        // Each of these follows polling, and so gets a future that was given out before.
        const QFuture<Outcome> held = controller.done();
        poll(1'000);
        const QFuture<void> untyped(controller.done());
        const Counter continued;
        for (int round = 0; round < 3; ++round) {
            poll(1'000);
            controller.done().then([continued](const Outcome &) { continued.next(); });
        }
        poll(1'000);
        controller.done().cancel();
        const QFuture<Outcome> afterCancel = controller.done();
        QCOMPARE(shutDown(controller), Outcome());
        QVERIFY(held.resultCount() == 1 && untyped.isFinished() && afterCancel.resultCount() == 1);
        WAIT_COMPARE(continued.value(), 3);
    }

    void startWaitsWhileTheEventLoopRuns()
    {
        const Log log;
        const Promise<Error> connected;
        Controller controller;
        VERIFY_OK(launch(controller, {startsWhen(connected, log)}));
        WAIT_UNTIL(log.contains("loop"));
        linger();
        QCOMPARE(stateOf(controller, "net"), ServiceState::Starting);
        QVERIFY(!controller.readiness().healthy);
        connected.fulfil(Error());
        WAIT_COMPARE(stateOf(controller, "net"), ServiceState::Running);
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(log.text(), "net start, loop, net stop, net deleted");
    }

    void aStartThatEndsBadlyFailsTheRun_data() { addBadEndings(); }

    void aStartThatEndsBadlyFailsTheRun()
    {
        QFETCH(Ending, end);
        QFETCH(Kind, kind);
        Warnings::expectAbout("net");
        const Log log;
        const Promise<Error> connected;
        Controller controller;
        VERIFY_OK(launch(controller, {startsWhen(connected, log)}));
        WAIT_UNTIL(log.contains("loop"));
        end(connected);
        WAIT_COMPARE(stateOf(controller, "net"), ServiceState::Failed);
        QCOMPARE(infoOf(controller, "net").error.kind(), kind);
        WAIT_COMPARE(log.text(), "net start, loop, net deleted");
    }

    void shutdownEndsTheWaitAndNoStopFollows()
    {
        const Log log;
        Controller controller;
        VERIFY_OK(launch(controller, {startsWhen({}, log)}));
        WAIT_UNTIL(log.contains("loop"));
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(log.text(), "net start, loop, net deleted");
    }

    void startTimeoutCoversTheWait()
    {
        Warnings::expectAbout("net");
        Service service = startsWhen({}, {});
        service.startTimeout = 50ms;
        Controller controller;
        VERIFY_OK(launch(controller, {service}));
        WAIT_COMPARE(stateOf(controller, "net"), ServiceState::Failed);
        QCOMPARE(infoOf(controller, "net").error.kind(), Kind::Timeout);
    }

    void stopWaitsWhileTheEventLoopRuns()
    {
        const Log log;
        const Promise<Error> drained;
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(bringUp(controller, {{.name = "db",
                                        .stop =
                                            [log](QDeadlineTimer) {
                                                log.add("db stop");
                                                return Error();
                                            }},
                                       stopsWhen(drained, log)}));
        controller.stop();
        WAIT_UNTIL(log.contains("loop"));
        linger();
        QCOMPARE(log.text(), "net start, net stop, loop");
        drained.fulfil(Error());
        QCOMPARE(awaitOutcome(controller), Outcome());
        QCOMPARE(log.text(), "net start, net stop, loop, net deleted, db stop");
    }

    void aStopThatEndsBadlyIsUnfinished_data() { addBadEndings(); }

    void aStopThatEndsBadlyIsUnfinished()
    {
        QFETCH(Ending, end);
        QFETCH(Kind, kind);
        Warnings::expectAbout("net");
        const Log log;
        const Promise<Error> drained;
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(bringUp(controller, {stopsWhen(drained, log)}));
        controller.stop();
        WAIT_UNTIL(log.contains("loop"));
        end(drained);
        QCOMPARE(unfinishedOf(awaitOutcome(controller)), "net " + nameOf(kind));
    }

    void aStopThatNeverEndsIsAbandoned()
    {
        Warnings::expectAbout("net");
        const Promise<Error> drained;
        Controller controller({.shutdownTimeout = 100ms});
        VERIFY_OK(bringUp(controller, {stopsWhen(drained, {})}));
        QCOMPARE(unfinishedOf(shutDown(controller)), "net Timeout abandoned");
        drained.fulfil(Error());
    }

    void anywhereElseTheyOnlyWarn()
    {
        Warnings::expectAbout("startedWhen");
        Warnings::expectAbout("stoppedWhen");
        const Promise<Error> never;
        const auto start = [never](const Context &context) {
            context.stoppedWhen(never.future());
            return Error();
        };
        const auto stop = [never](QDeadlineTimer) {
            Context::current().startedWhen(never.future());
            return Error();
        };
        Controller controller;
        VERIFY_OK(bringUp(controller, {{.name = "net", .start = start, .stop = stop}}));
        QCOMPARE(shutDown(controller), Outcome());
    }

    void aStartEndsAtItsFirstFailure()
    {
        Warnings::expectAbout("refused");
        const Promise<Error> slow, refused;
        refused.fulfil(Error("refused"));
        const auto start = [=](const Context &context) {
            context.startedWhen(slow.future());
            context.startedWhen(refused.future());
            return Error();
        };
        Controller controller;
        VERIFY_OK(launch(controller, {{.name = "net", .start = start}}));
        WAIT_COMPARE(stateOf(controller, "net"), ServiceState::Failed);
        QCOMPARE(infoOf(controller, "net").error.message(), "refused");
    }

    void aStopWaitsForAllThatItBeganEvenAfterAFailure()
    {
        Warnings::expectAbout("refused");
        const Log log;
        const Promise<Error> slow, refused;
        refused.fulfil(Error("refused"));
        Service net = stopsWhen(slow, log);
        net.stop = [refused, stop = net.stop](QDeadlineTimer deadline) {
            Context::current().stoppedWhen(refused.future());
            return stop(deadline);
        };
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(bringUp(controller, {net}));
        controller.stop();
        WAIT_UNTIL(log.contains("loop"));
        linger();
        QCOMPARE(log.text(), "net start, net stop, loop");
        slow.fulfil(Error());
        QCOMPARE(unfinishedOf(awaitOutcome(controller)), "net Failure");
    }

    void aStopIsNotAwaitedOnceItsBorrowedThreadHasEnded()
    {
        Warnings::expectAbout("net");
        const Log log;
        const Promise<Error> drained;
        auto host = std::make_unique<RunningThread>();
        Service net = stopsWhen(drained, log);
        net.thread = host.get();
        Controller controller({.shutdownTimeout = Patience / 2});
        VERIFY_OK(bringUp(controller, {net}));
        controller.stop();
        WAIT_UNTIL(log.contains("loop"));
        host.reset();
        QCOMPARE(unfinishedOf(awaitOutcome(controller)), "net Unavailable");
        QVERIFY(log.contains("net deleted"));
    }
};

QTEST_GUILESS_MAIN(tst_Futures)
#include "tst_futures.moc"
