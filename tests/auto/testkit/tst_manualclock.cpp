#include "futures.h"
#include "testing.h"

using namespace Testing;
using Test::ManualClock;

namespace {

using Clocked = std::shared_ptr<ManualClock>;

/// A callback of any signature that logs the clock's second, and returns \a result.
template <class Result = Error>
auto notesTime(const Clocked &clock, const Log &log, Result result = {})
{
    return [=](const auto &...) {
        log.add(QString::number(double(clock->elapsed().count()) / 1'000));
        return result;
    };
}

} // namespace

class tst_ManualClock : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init()
    {
        Warnings::watch();
        m_clock = std::make_shared<ManualClock>();
    }
    void cleanup() { Warnings::verify(); }

    void oneAdvanceTakesTheDefaultBackoffThroughAnHour()
    {
        Warnings::expectAbout("no device");
        const Log starts;
        Controller controller({.clock = m_clock});
        const Recorder recorder(controller);
        VERIFY_OK(launch(controller, {{.name = "a",
                                       .start = notesTime(m_clock, starts, Error("no device")),
                                       .restartPolicy = {RestartPolicy::Unlimited}}}));
        m_clock->advance(1h);

        QStringList expected{"0", "1", "3", "7", "15"};
        for (int second = 31; second <= 3'600; second += 30)
            expected.append(QString::number(second));
        QCOMPARE(starts.entries(), expected);
        QCOMPARE(recorder.events.size(), expected.size());
        QCOMPARE(m_clock->elapsed(), 1h);
        QCOMPARE(stateOf(controller, "a"), ServiceState::Backoff);
    }

    void nothingIsDueEarlyOrInRealTime()
    {
        Warnings::expectAbout("not yet");
        const Counter runs;
        Controller controller({.clock = m_clock});
        VERIFY_OK(launch(
            controller,
            {{.name = "a", .start = failsAtFirst(1, runs), .restartPolicy = retry(1, 10ms)}}));
        m_clock->advance(9ms);
        linger();
        QCOMPARE(runs.value(), 1);
        m_clock->advance(1ms);
        QCOMPARE(runs.value(), 2);
        QCOMPARE(stateOf(controller, "a"), ServiceState::Running);
    }

    void aSlowStartIsAwaitedBeforeTimeMoves()
    {
        const Log starts;
        const auto slowly = [note = notesTime(m_clock, starts)](const Context &) {
            std::this_thread::sleep_for(400ms); // longer than the grace of a `run`
            return note();
        };
        Controller controller({.clock = m_clock});
        VERIFY_OK(launch(controller, {{.name = "a", .start = slowly}}));
        m_clock->advance(1s);
        QCOMPARE(starts.text(), "0");
    }

    void failuresFromTheEventLoopSettleToo()
    {
        Warnings::expectAbout("broken");
        Controller controller({.clock = m_clock});
        const Recorder recorder(controller);
        VERIFY_OK(
            launch(controller,
                   {{.name = "a", .start = startsThenFails(), .restartPolicy = retry(3, 1s)}}));
        m_clock->advance(3s);
        QCOMPARE(recorder.failures(), "Retrying 1, Retrying 2, Retrying 3, Failed 3");
    }

    void probesAndChecksArePolledAtTheirIntervals()
    {
        const Log onThread, onHelper, checks;
        Controller controller({.clock = m_clock});
        VERIFY_OK(controller.addHealthCheck(
            {.name = "disk", .check = notesTime<CheckResult>(m_clock, checks), .interval = 15s}));
        VERIFY_OK(
            launch(controller, {{.name = "a", .status = notesTime<CheckResult>(m_clock, onThread)},
                                {.name = "b",
                                 .run = untilCancelled(),
                                 .status = notesTime<CheckResult>(m_clock, onHelper),
                                 .probeInterval = 20s}}));
        m_clock->advance(40s);
        QCOMPARE(onThread.text(), "0, 10, 20, 30, 40");
        QCOMPARE(onHelper.text(), "0, 20, 40");
        QCOMPARE(checks.text(), "0, 15, 30");
        QVERIFY(controller.isReady());
    }

    void theResetWindowFollowsIt()
    {
        Warnings::expectAbout("not yet");
        Controller controller({.clock = m_clock});
        VERIFY_OK(
            launch(controller,
                   {{.name = "a", .start = failsAtFirst(1), .restartPolicy = {.maxRestarts = 1}}}));
        m_clock->advance(31s - 1ms);
        QCOMPARE(infoOf(controller, "a").restartCount, 1);
        m_clock->advance(1ms);
        QCOMPARE(infoOf(controller, "a").restartCount, 0);
    }

    void sleepAndWaitForSettleAndWakeInOrder()
    {
        Warnings::expectAbout("still starting");
        // With this grace, only a wait that is noticed lets the clock move.
        m_clock = std::make_shared<ManualClock>(Never);
        const Log log;
        const auto note = notesTime(m_clock, log);
        const auto warmUp = [](const Context &context) {
            context.sleep(90s);
            return Error();
        };
        const auto poll = [note](const Context &context) {
            if (Error error = context.waitFor("oven"))
                return error;
            do {
                (void)note();
            } while (context.sleep(1min));
            return Error();
        };
        Controller controller({.clock = m_clock});
        VERIFY_OK(launch(controller,
                         {{.name = "oven", .start = warmUp}, {.name = "baker", .run = poll}}));
        m_clock->advance(5min);
        QCOMPARE(log.text(), "90, 150, 210, 270");
        QCOMPARE(shutDown(controller), Outcome());
    }

    void aBusyRunCostsItsGraceOnce()
    {
        const Gate gate;
        const Counter polls;
        Controller controller({.clock = m_clock});
        VERIFY_OK(launch(controller, {{.name = "a",
                                       .run = blocksAt(gate),
                                       .status = answers(Shared<CheckResult>(), polls)}}));
        const Stopwatch stopwatch;
        m_clock->advance(1h);
        QCOMPARE_GE(stopwatch.elapsed(), 200ms);
        QCOMPARE_LT(stopwatch.elapsed(), 360 * 200ms);
        QCOMPARE(polls.value(), 361);
        gate.open();
    }

    void timeoutsStayReal()
    {
        Warnings::expectAbout("slow");
        const Promise<Error> never;
        const Gate gate;
        const auto start = [never](const Context &context) {
            context.startedWhen(never.future());
            return Error();
        };
        Controller controller({.shutdownTimeout = 50ms, .clock = m_clock});
        VERIFY_OK(launch(controller, {{.name = "patient", .start = start, .startTimeout = 1min},
                                      {.name = "slow",
                                       .start = blocksAt(gate),
                                       .importance = Importance::Optional,
                                       .startTimeout = 20ms,
                                       .stopTimeout = 20ms}}));
        Warnings::allowAbout("patient");
        m_clock->advance(1h);
        QCOMPARE(stateOf(controller, "patient"), ServiceState::Starting);
        QCOMPARE(infoOf(controller, "slow").error.kind(), Error::Kind::Timeout);
        QVERIFY(unfinishedOf(shutDown(controller)).contains("slow Timeout abandoned"));
        gate.open();
    }

    void aSupervisorAndAControllerShareIt()
    {
        Warnings::expectAbout("down");
        const Log starts;
        const auto failing = [&](const QString &name, Duration backoff) {
            return Service{.name = name,
                           .start = notesTime(m_clock, starts, Error("down")),
                           .restartPolicy = retry(2, backoff)};
        };
        Supervisor supervisor({.clock = m_clock});
        Service child = failing("child", 3s);
        child.thread = thread();
        VERIFY_OK(supervisor.attach(child));
        Controller controller({.clock = m_clock});
        VERIFY_OK(launch(controller, {failing("a", 2s), supervisor.asService("children")}));
        m_clock->advance(1min);
        QCOMPARE(starts.text(), "0, 0, 2, 3, 4, 6");
        QCOMPARE(infoOf(controller, "children").health, Health::Degraded);
    }

    void itSettlesAShutdown()
    {
        Controller controller({.clock = m_clock});
        const Recorder recorder(controller);
        VERIFY_OK(launch(controller, {idle("a"), {.name = "b", .run = untilCancelled()}}));
        m_clock->advance(0ms);
        controller.stop();
        m_clock->advance(0ms);
        QCOMPARE(recorder.order.last(), "stopped");
    }

    void itSettlesTheShutdownOfASupervisorInAController()
    {
        for (int i = 0; i < 100; ++i) {
            Supervisor supervisor({.clock = m_clock});
            VERIFY_OK(supervisor.attach(idle("child")));
            Controller controller({.clock = m_clock});
            VERIFY_OK(launch(controller, {supervisor.asService("children")}));
            m_clock->advance(0ms);
            controller.stop();
            m_clock->advance(0ms);
            QCOMPARE(controller.state(), Controller::State::Stopped);
        }
    }

    void aRunThatAwaitsItsTurnHasSettled()
    {
        Warnings::expectAbout("first");
        const Promise<Error> flushed;
        Test::ScriptedService first;
        const auto flush = [flushed](QDeadlineTimer) {
            Context::current().stoppedWhen(flushed.future());
            return Error();
        };
        Controller controller({.shutdownTimeout = Never, .clock = m_clock});
        VERIFY_OK(bringUp(controller, {first.service("first"), {.name = "last", .stop = flush}}));
        controller.stop();
        QVERIFY(first.fail());
        m_clock->advance(0ms);
        QCOMPARE(first.stopCount(), 0);
        flushed.fulfil(Error());
        m_clock->advance(0ms);
        QCOMPARE(controller.state(), Controller::State::Stopped);
    }

    void aHangThatWasJustReleasedIsAwaited()
    {
        m_clock = std::make_shared<ManualClock>(1s);
        const Gate gate;
        const auto status = [gate] {
            const bool isFirst = !gate.isReached();
            gate.pass();
            std::this_thread::sleep_for(isFirst ? 20ms : 0ms); // it is slow to wake
            return CheckResult();
        };
        Controller controller({.clock = m_clock});
        VERIFY_OK(launch(controller, {{.name = "a",
                                       .status = status,
                                       .restartPolicy = {.healthFailureThreshold = 3},
                                       .probeTimeout = 200ms}}));
        WAIT_COMPARE(controller.health(), Health::Unhealthy);
        gate.open();
        m_clock->advance(1min);
        QCOMPARE(stateOf(controller, "a"), ServiceState::Running);
    }

    void aProbeMaySleep()
    {
        const Log log;
        const auto status = [note = notesTime<CheckResult>(m_clock, log)] {
            Context::current().sleep(1s);
            return note();
        };
        Controller controller({.clock = m_clock});
        VERIFY_OK(launch(controller, {{.name = "a", .status = status},
                                      {.name = "b", .run = untilCancelled(), .status = status}}));
        m_clock->advance(15s);
        QCOMPARE(log.text(), "1, 1, 11, 11");
    }

    void sleepOnTheTestsThreadIsReal()
    {
        const auto start = [](const Context &context) {
            return context.sleep(1ms) ? Error() : Error("cancelled");
        };
        Controller controller({.clock = m_clock});
        VERIFY_OK(launch(controller, {{.name = "a", .start = start, .thread = thread()}}));
        m_clock->advance(0ms);
        QVERIFY(controller.isReady());
    }

    void itNeitherGoesBackNorOverflows()
    {
        Warnings::expectAbout("back");
        Controller controller({.clock = m_clock});
        const Recorder recorder(controller);
        VERIFY_OK(launch(controller, {{.name = "a", .run = untilCancelled()}}));
        m_clock->advance(1s);
        m_clock->advance(-1s);
        QCOMPARE(m_clock->elapsed(), 1s);
        m_clock->advance(Duration::max());
        QCOMPARE(m_clock->elapsed(), std::chrono::years(200));
        QCOMPARE(recorder.transitions("a"), "Starting Running");
    }

    void aPlainClockIsReal()
    {
        Warnings::expectAbout("not yet");
        Controller controller({.clock = std::make_shared<Clock>()});
        VERIFY_OK(bringUp(
            controller, {{.name = "a", .start = failsAtFirst(1), .restartPolicy = retry(1, 5ms)}}));
    }

private:
    Clocked m_clock;
};

QTEST_GUILESS_MAIN(tst_ManualClock)
#include "tst_manualclock.moc"
