#include "futures.h"
#include "testing.h"

#include <QEventLoop>
#include <QTimer>

using namespace Testing;

namespace {

/// Runs an event loop, as a synchronous network call does, until "leave" is in the log.
auto nestedLoop(const Log &log)
{
    return [log] {
        QEventLoop loop;
        QTimer poll;
        poll.callOnTimeout(&loop, [&] {
            if (log.contains("leave"))
                loop.quit();
        });
        poll.start(1ms);
        log.add("entered");
        loop.exec();
        log.add("left");
    };
}

} // namespace

/// A service's code that runs an event loop must not find its run ended under it.
class tst_NestedLoops : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void postedFunctionsAndStopWaitForACallback()
    {
        const Log log;
        const Shared<Context> context;
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(
            bringUp(controller, {traced({.name = "a", .start = sharesContext(context)}, log)}));
        QVERIFY(context.get().post(nestedLoop(log)));
        QVERIFY(context.get().post([log] { log.add("posted"); }));
        BLOCK_UNTIL(log.contains("entered"));
        controller.stop();
        linger();
        log.add("leave");
        QCOMPARE(awaitOutcome(controller), Outcome());
        QCOMPARE(log.text(), "a start, entered, leave, left, posted, a stop, a deleted");
    }

    void theScopeOutlivesAnUnguardedSlot()
    {
        const Log log;
        const auto start = startsThen([log](const Context &) { nestedLoop(log)(); });
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(bringUp(controller, {traced({.name = "a", .start = start}, log)}));
        BLOCK_UNTIL(log.contains("entered"));
        controller.stop();
        linger();
        log.add("leave");
        QCOMPARE(awaitOutcome(controller), Outcome());
        QCOMPARE(log.entries().last(2), QStringList({"left", "a deleted"}));
    }

    void aStartThatWasPutOffEndsOutsideACallback()
    {
        const Log log;
        const Promise<Error> connected;
        const auto start = [=](const Context &context) {
            context.startedWhen(connected.future());
            post(context.scope(), context.guard(nestedLoop(log)));
            return Error();
        };
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(
            launch(controller, {traced({.name = "a", .start = start, .run = returns()}, log)}));
        BLOCK_UNTIL(log.contains("entered"));
        connected.fulfil(Error());
        linger();
        log.add("leave");
        WAIT_COMPARE(stateOf(controller, "a"), ServiceState::Completed);
        QCOMPARE(log.text(), "a start, entered, leave, left, a run, a stop, a deleted");
    }
};

QTEST_GUILESS_MAIN(tst_NestedLoops)
#include "tst_nestedloops.moc"
