#include "futures.h"
#include "testing.h"

#include <Steward/Supervisor>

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

/// A slot that stays in an event loop, as a message box does, the first time that it is called.
template <class F>
auto opensABoxOnce(F whileOpen)
{
    return [whileOpen, calls = Counter()] {
        if (calls.next() == 1)
            whileOpen();
    };
}

} // namespace

/// A service's code that runs an event loop must not find its run ended under it, and a slot that
/// runs one must not leave other receivers with old news.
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

    void aLaterReceiverHearsTheCurrentStateLast()
    {
        Controller controller;
        QList<ServiceState> heard;
        const auto box = [&] { eventually([&] { return heard.contains(ServiceState::Running); }); };
        connect(&controller, &Controller::serviceChanged, this, opensABoxOnce(box));
        connect(&controller, &Controller::serviceChanged, this,
                [&](const ServiceInfo &info) { heard.append(info.state); });
        VERIFY_OK(launch(controller, {idle("a")}));
        using enum ServiceState;
        WAIT_COMPARE(heard, (QList{Running, Starting, Running}));
    }

    void nothingIsRepeatedUnlessItWasOvertaken()
    {
        Controller controller;
        const Gate gate;
        QStringList heard;
        const auto box = [&] { eventually([&] { return heard.contains("b Running"); }); };
        connect(&controller, &Controller::serviceChanged, this, opensABoxOnce(box));
        connect(&controller, &Controller::serviceChanged, this, [&](const ServiceInfo &info) {
            heard.append(info.name + ' ' + nameOf(info.state));
        });
        VERIFY_OK(launch(controller, {{.name = "a", .start = blocksAt(gate)}, idle("b")}));
        WAIT_UNTIL(heard.contains("a Starting"));
        const QStringList heardByThen = heard;
        gate.open();
        QCOMPARE(heardByThen, (QStringList{"b Starting", "b Running", "a Starting"}));
    }

    void aLaterReceiverHearsTheControllersStateLast()
    {
        using enum Controller::State;
        const Gate gate;
        Controller controller({.shutdownTimeout = Patience});
        QList<Controller::State> heard;
        const auto box = [&] {
            controller.stop();
            eventually([&] { return heard.contains(Stopping); });
        };
        connect(&controller, &Controller::stateChanged, this, opensABoxOnce(box));
        connect(&controller, &Controller::stateChanged, this,
                [&](Controller::State state) { heard.append(state); });
        VERIFY_OK(launch(controller, {{.name = "a", .stop = blocksAt(gate)}}));
        BLOCK_UNTIL(stateOf(controller, "a") == ServiceState::Running);
        WAIT_COMPARE(heard, (QList{Stopping, Running, Stopping}));
        gate.open();
    }

    void stoppedStaysLastAndALaterReceiverHearsTheFinalState()
    {
        Controller controller;
        const Recorder earlier(controller);
        connect(&controller, &Controller::serviceChanged, this,
                opensABoxOnce([&] { shutDown(controller); }));
        const Recorder later(controller);
        VERIFY_OK(launch(controller, {idle("a")}));
        WAIT_UNTIL(earlier.order.contains("stopped"));
        QCOMPARE(earlier.order.last(), "stopped");
        QCOMPARE(earlier.order.count("stopped"), 1);
        QCOMPARE(later.infos.last().state, ServiceState::Stopped);
    }

    void aSlotMayDeleteTheOwnerAfterItsLoop()
    {
        auto controller = std::make_unique<Controller>();
        QList<ServiceState> heard;
        const auto box = [&] {
            eventually([&] { return heard.contains(ServiceState::Running); });
            controller.reset();
        };
        connect(controller.get(), &Controller::serviceChanged, this,
                [&](const ServiceInfo &info) { heard.append(info.state); });
        connect(controller.get(), &Controller::serviceChanged, this, opensABoxOnce(box));
        VERIFY_OK(launch(*controller, {idle("a")}));
        WAIT_UNTIL(!controller);
        QCOMPARE(heard, (QList{ServiceState::Starting, ServiceState::Running}));
    }

    void aChildThatLeftMeanwhileIsLastHeardOfAsRemoved()
    {
        Supervisor supervisor;
        QStringList heard;
        const auto box = [&] {
            supervisor.detach("a");
            eventually([&] { return heard.contains("removed"); });
        };
        connect(&supervisor, &Supervisor::serviceAdded, this, opensABoxOnce(box));
        connect(&supervisor, &Supervisor::serviceAdded, this, [&] { heard.append("added"); });
        connect(&supervisor, &Supervisor::serviceRemoved, this, [&] { heard.append("removed"); });
        VERIFY_OK(supervisor.start());
        VERIFY_OK(supervisor.attach(idle("a")));
        WAIT_COMPARE(heard, (QStringList{"removed", "added", "removed"}));
    }
};

QTEST_GUILESS_MAIN(tst_NestedLoops)
#include "tst_nestedloops.moc"
