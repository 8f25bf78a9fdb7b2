#include "footprint.h"
#include "testing.h"

using namespace Testing;
using State = Controller::State;

/// What may still happen, and what must not, when a service outlasts its controller.
class tst_AfterStopped : public QObject
{
    Q_OBJECT

    int m_threads = 0;

private Q_SLOTS:
    void initTestCase() { m_threads = threadCount(); }
    // Nobody has waited for these controllers' threads, which end by themselves.
    void cleanupTestCase() { WAIT_UNTIL(threadCount() <= m_threads); }
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void aStartThatWasStillQueuedNeverBegins()
    {
        Warnings::expectAbout("ui");
        const Log log;
        Controller controller({.shutdownTimeout = 50ms});
        VERIFY_OK(launch(controller, {traced({.name = "ui", .thread = thread()}, log)}));
        controller.stop();
        BLOCK_UNTIL(controller.state() == State::Stopped);
        QCOMPARE(unfinishedOf(awaitOutcome(controller)), "ui Timeout abandoned");
        linger();
        QCOMPARE(log.text(), "");
    }

    void aLateErrorIsNotPutToThePredicate()
    {
        Warnings::expectAbout("vendor");
        const Log log;
        const Gate gate;
        Service vendor{.name = "vendor", .start = [gate](const Context &) {
                           gate.pass();
                           return Error("late");
                       }};
        vendor.isExpectedError = [log](const Error &) {
            log.add("asked");
            return true;
        };
        Controller controller({.shutdownTimeout = 50ms});
        VERIFY_OK(launch(controller, {traced(vendor, log)}));
        BLOCK_UNTIL(gate.isReached());
        QCOMPARE(unfinishedOf(shutDown(controller)), "vendor Timeout abandoned");
        gate.open();
        BLOCK_UNTIL(log.contains("vendor deleted"));
        QCOMPARE(log.text(), "vendor start, vendor deleted");
    }

    void aPostedFunctionThatWasStillQueuedNeverBegins()
    {
        Warnings::expectAbout("vendor");
        const Log log;
        const Gate gate;
        const Shared<Context> context;
        Controller controller({.shutdownTimeout = 50ms});
        VERIFY_OK(bringUp(controller,
                          {traced({.name = "vendor", .start = sharesContext(context)}, log)}));
        QVERIFY(context.get().post([gate] { gate.pass(); }));
        QVERIFY(context.get().post([log] { log.add("posted"); }));
        BLOCK_UNTIL(gate.isReached());
        QCOMPARE(unfinishedOf(shutDown(controller)),
                 "vendor Timeout abandoned, vendor Unavailable");
        gate.open();
        BLOCK_UNTIL(log.contains("vendor deleted"));
        QCOMPARE(log.text(), "vendor start, vendor deleted");
    }

    void aControllerThatItsOwnServiceDeletesLetsGoOfTheCallbacks()
    {
        const Shared<Context> context;
        auto captured = std::make_shared<int>();
        const std::weak_ptr<int> watched = captured;
        auto *controller = new Controller({.shutdownTimeout = Patience});
        const QFuture<Outcome> done = controller->done();
        VERIFY_OK(
            launch(*controller,
                   {{.name = "ui",
                     .start = sharesContext(context),
                     .stop = [captured = std::move(captured)](QDeadlineTimer) { return Error(); },
                     .thread = thread()}}));
        WAIT_UNTIL(controller->isReady());
        QVERIFY(context.get().post([controller] { delete controller; }));
        WAIT_UNTIL(done.isFinished());
        QCOMPARE(done.result(), Outcome());
        // The context is still held, and through it all that is left of the controller.
        WAIT_UNTIL(watched.expired());
    }
};

QTEST_GUILESS_MAIN(tst_AfterStopped)
#include "tst_afterstopped.moc"
