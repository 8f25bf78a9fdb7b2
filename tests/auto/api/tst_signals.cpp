#include "testing.h"

#include <QScopeGuard>
#include <QThread>

#include <list>

using namespace Testing;

namespace {

/// A slot that takes this long uses up the time that one turn of the event loop has for signals.
constexpr auto LongerThanATimeSlice = 10ms;

/// Destroying the last copy blocks until the gate opens, except on the test's own thread.
class SlowToDie
{
public:
    explicit SlowToDie(const Gate &gate)
        : m_last(nullptr, [gate](void *) {
              if (QThread::currentThread() != QCoreApplication::instance()->thread())
                  gate.pass();
          })
    {
    }

private:
    std::shared_ptr<void> m_last;
};

/// Fails and restarts for ever, which takes a working supervision thread.
Service flapping(const Counter &runs, Duration backoff = 1ms)
{
    return {.name = "flapping",
            .start = failsAtFirst(INT_MAX, runs),
            .restartPolicy = retry(RestartPolicy::Unlimited, backoff)};
}

/// Whether the flapping goes on, with the test's thread frozen.
bool keepsFlapping(const Counter &runs)
{
    const int before = runs.value();
    return blockUntil([&] { return runs.value() > before + 20; });
}

} // namespace

class tst_Signals : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void transitions_data()
    {
        using enum ServiceState;
        QTest::addColumn<Service>("service");
        QTest::addColumn<ServiceState>("settlesIn");
        QTest::addColumn<QString>("transitions");
        QTest::addColumn<QString>("events");

        QTest::newRow("clean") << Service{.start = returns()} << Running
                               << "Starting Running Stopping Stopped"
                               << "";
        QTest::newRow("completes")
            << Service{.run = returns()} << Completed << "Starting Running Stopping Completed"
            << "";
        QTest::newRow("never starts")
            << Service{.start = failsAtFirst(1)} << Failed << "Starting Failed"
            << "UnableToStart 0";
        QTest::newRow("recovers") << Service{.start = failsAtFirst(1),
                                             .restartPolicy = retry(1, 1ms)}
                                  << Running << "Starting Backoff Starting Running Stopping Stopped"
                                  << "Retrying 1";
        QTest::newRow("dies twice")
            << Service{.start = startsThenFails(), .restartPolicy = retry(1, 1ms)} << Failed
            << "Starting Running Stopping Backoff Starting Running Stopping Failed"
            << "Retrying 1, Failed 1";
        QTest::newRow("stopped in backoff")
            << Service{.start = failsAtFirst(1), .restartPolicy = retry(1, Never)} << Backoff
            << "Starting Backoff Stopped"
            << "Retrying 1";
    }

    void transitions()
    {
        QFETCH(Service, service);
        QFETCH(ServiceState, settlesIn);
        QFETCH(QString, transitions);
        QFETCH(QString, events);
        if (!events.isEmpty())
            Warnings::expect("^steward\\.service: .*pump");
        service.name = "pump";
        Controller controller;
        const Recorder recorder(controller);
        VERIFY_OK(launch(controller, {service}));
        BLOCK_UNTIL(stateOf(controller, "pump") == settlesIn);
        controller.stop();
        BLOCK_UNTIL(controller.state() == Controller::State::Stopped);
        QCOMPARE(recorder.order, QStringList());

        QCOMPARE(awaitOutcome(controller), Outcome());
        QCOMPARE(recorder.transitions("pump"), transitions);
        QCOMPARE(recorder.failures(), events);
        ServiceInfo lastTold = recorder.infos.last();
        // stateChanged(Stopping) says that for every service.
        lastTold.canRestart = lastTold.canSwitch = false;
        QCOMPARE(lastTold, infoOf(controller, "pump"));
        for (qsizetype i = 1; i < recorder.infos.size(); ++i)
            QVERIFY(recorder.infos.at(i - 1).revision < recorder.infos.at(i).revision);
        controller.stop();
        linger(10ms);
        QCOMPARE(recorder.order.indexOf("stopped"), recorder.order.size() - 1);
    }

    void addingIsSignalled()
    {
        Controller controller;
        const Recorder recorder(controller);
        QList<ServiceInfo> added;
        connect(&controller, &Controller::serviceAdded, this,
                [&](const ServiceInfo &info) { added.append(info); });
        VERIFY_OK(addAll(controller, {idle("z"), idle("a")}));
        WAIT_COMPARE(added, controller.services());
        QCOMPARE(added.at(0).name, "z");
        QVERIFY(added.at(0).serial < added.at(1).serial);
        QVERIFY(recorder.infos.isEmpty());
    }

    void healthIsSignalledOnlyWhenItChanges()
    {
        const Shared<CheckResult> answer;
        Controller controller;
        Recorder recorder(controller);
        VERIFY_OK(bringUp(controller,
                          {{.name = "db", .status = answers(answer), .probeInterval = Never}}));
        QVERIFY(refresh(controller));
        linger(20ms);
        recorder.order.clear();
        QVERIFY(refresh(controller));
        linger(20ms);
        QCOMPARE(recorder.order, QStringList());

        answer.set({Health::Degraded, "slow"});
        QVERIFY(refresh(controller));
        WAIT_UNTIL(recorder.order.contains("health") && recorder.order.contains("db Running"));
        QCOMPARE(recorder.infos.last().health, Health::Degraded);
    }

    void signalsFollowTheControllersThread()
    {
        const Log log;
        QThread owner;
        owner.setObjectName("owner");
        auto *controller = new Controller;
        controller->moveToThread(&owner);
        const auto note = [log] { log.add(QThread::currentThread()->objectName()); };
        connect(controller, &Controller::stateChanged, note);
        connect(controller, &Controller::serviceChanged, note);
        connect(controller, &Controller::stopped, note);
        connect(controller, &Controller::stopped, [log] { log.add("done"); });
        connect(&owner, &QThread::finished, controller, &QObject::deleteLater);
        owner.start();
        const auto join = qScopeGuard([&] {
            owner.quit();
            owner.wait();
        });

        VERIFY_OK(bringUp(*controller, {idle("db")}));
        controller->stop();
        BLOCK_UNTIL(log.contains("done"));
        QStringList threads = log.entries();
        threads.removeDuplicates();
        QCOMPARE(threads.join(", "), "owner, done");
    }

    void aSlotMayCallBackAndWait()
    {
        Controller controller;
        const Recorder recorder(controller);
        std::optional<Outcome> outcome;
        connect(&controller, &Controller::serviceChanged, this, [&](const ServiceInfo &info) {
            QVERIFY(infoOf(controller, info.name).revision >= info.revision);
            if (info.state == ServiceState::Running
                && controller.state() == Controller::State::Running)
                outcome = shutDown(controller);
        });
        VERIFY_OK(launch(controller, {idle("db")}));
        WAIT_UNTIL(outcome.has_value());
        QCOMPARE(outcome.value(), Outcome());
        QCOMPARE(recorder.transitions("db"), "Starting Running Stopping Stopped");
        QCOMPARE(recorder.order.indexOf("stopped"), recorder.order.size() - 1);
    }

    void gettersSeeWholeChanges()
    {
        Warnings::expectAbout("flapping");
        const Counter runs;
        Controller controller;
        VERIFY_OK(launch(controller, {flapping(runs, 0ms)}));
        const QDeadlineTimer deadline(Patience);
        while (runs.value() < 300 && !deadline.hasExpired()) {
            const ServiceInfo info = infoOf(controller, "flapping");
            QCOMPARE(info.nextRestart.isValid(), info.state == ServiceState::Backoff);
            QCOMPARE(info.error.isError(), info.totalRestarts > 0);
        }
        controller.stop();
        BLOCK_UNTIL(controller.state() == Controller::State::Stopped);
        QVERIFY(controller.outcome().has_value());
    }

    void aFrozenReceiverCostsBoundedMemoryAndLosesNoVerdict()
    {
        Warnings::expectAbout("pump");
        Controller controller;
        const Recorder recorder(controller);
        VERIFY_OK(launch(
            controller,
            {{.name = "pump", .start = returns(Error("broken")), .restartPolicy = retry(500)}}));
        BLOCK_UNTIL(controller.state() == Controller::State::UnableToStart);
        QCOMPARE(shutDown(controller), Outcome());

        QVERIFY2(recorder.order.size() < 100, qPrintable(recorder.order.join(", ")));
        QVERIFY2(recorder.failures().endsWith("Retrying 500, UnableToStart 500"),
                 qPrintable(recorder.failures()));
        ServiceInfo lastTold = recorder.infos.last();
        // stateChanged(Stopping) says that for every service.
        lastTold.canRestart = lastTold.canSwitch = false;
        QCOMPARE(lastTold, infoOf(controller, "pump"));
        QCOMPARE(recorder.controllerStates(), "Running UnableToStart Stopping Stopped");
    }

    void slowSlotsLetOtherEventsThrough()
    {
        constexpr int count = 10;
        Controller controller;
        int heard = 0;
        connect(&controller, &Controller::serviceAdded, this, [&] {
            ++heard;
            std::this_thread::sleep_for(LongerThanATimeSlice);
        });
        for (int i = 0; i < count; ++i)
            VERIFY_OK(controller.addService(idle(QString::number(i))));

        int heardBeforeOtherEvent = -1;
        post(&controller, [&] { heardBeforeOtherEvent = heard; });
        WAIT_COMPARE(heard, count);
        QCOMPARE(heardBeforeOtherEvent, 1);
    }

    void waitingDeliversEverySignalHoweverSlowTheSlots()
    {
        const auto clock = std::make_shared<Test::ManualClock>();
        Controller controller({.clock = clock});
        const Recorder recorder(controller);
        connect(&controller, &Controller::serviceChanged, this,
                [] { std::this_thread::sleep_for(LongerThanATimeSlice); });
        const QStringList names{"a", "b", "c", "d"};
        for (const QString &name : names)
            VERIFY_OK(controller.addService(idle(name)));
        VERIFY_OK(bringUp(controller, {}));

        clock->advance(0ms);
        for (const QString &name : names)
            QCOMPARE(recorder.transitions(name), "Starting Running");

        controller.stop();
        BLOCK_UNTIL(controller.state() == Controller::State::Stopped);
        QVERIFY(controller.waitForStopped());
        for (const QString &name : names)
            QCOMPARE(recorder.transitions(name), "Starting Running Stopping Stopped");
        QCOMPARE(recorder.order.last(), "stopped");
    }

    void terminalFailuresAreNeverDropped()
    {
        Warnings::expectAbout("pump");
        const Counter runs;
        Controller controller;
        const Recorder recorder(controller);
        VERIFY_OK(launch(controller, {{.name = "pump",
                                       .start = failsAtFirst(INT_MAX, runs),
                                       .importance = Importance::Optional}}));
        for (int run = 1; run <= 60; ++run) {
            if (run > 1)
                VERIFY_OK(controller.restartService("pump"));
            BLOCK_UNTIL(runs.value() == run && stateOf(controller, "pump") == ServiceState::Failed);
        }
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(recorder.events.size(), 60);
    }

    void aBlockingStopCallbackStallsNobodyElse()
    {
        Warnings::allow("^steward\\.service");
        const Gate gate;
        const Counter runs;
        const Shared<Context> pump, db;
        Controller controller;
        VERIFY_OK(launch(controller, {flapping(runs),
                                      {.name = "db", .start = sharesContext(db)},
                                      {.name = "pump", .start = sharesContext(pump)}}));
        BLOCK_UNTIL(!pump.get().isCancelled() && !db.get().isCancelled());
        const std::stop_token other = db.get().stopToken();
        const std::stop_callback callback(pump.get().stopToken(), [gate] { gate.pass(); });
        const auto release = qScopeGuard([&] { gate.open(); });

        VERIFY_OK(controller.restartService("pump"));
        BLOCK_UNTIL(gate.isReached());
        QVERIFY(keepsFlapping(runs));
        VERIFY_OK(controller.restartService("db"));
        BLOCK_UNTIL(other.stop_requested());
    }

    void aStopCallbacksDestructorWaitsJustUntilItHasReturned()
    {
        const Shared<Context> pump;
        Controller controller;
        VERIFY_OK(bringUp(controller, {{.name = "pump", .start = sharesContext(pump)}}));
        const Log log;
        {
            const std::stop_callback callback(pump.get().stopToken(), [log] {
                log.add("called");
                std::this_thread::sleep_for(100ms);
                log.add("returns");
            });
            controller.stop();
            BLOCK_UNTIL(log.contains("called"));
        }
        QCOMPARE(log.text(), "called, returns");
    }

    void aBlockingContinuationStallsNobodyElse()
    {
        Warnings::expectAbout("flapping");
        const Gate check, continuation;
        const Counter runs;
        Controller controller;
        const auto release = qScopeGuard([&] { continuation.open(); });
        VERIFY_OK(controller.addHealthCheck(
            {.name = "disk", .check = blocksAt<CheckResult>(check), .timeout = Never}));
        VERIFY_OK(launch(controller, {flapping(runs)}));
        controller.refreshHealth().then([continuation] { continuation.pass(); });
        controller.done().then([continuation](const Outcome &) { continuation.pass(); });
        const QFuture<Outcome> done = controller.done();
        check.open();
        BLOCK_UNTIL(continuation.isReached());
        QVERIFY(keepsFlapping(runs));
        QVERIFY(refresh(controller));

        VERIFY_OK(shutDown(controller).error);
        BLOCK_UNTIL(continuation.arrivals() == 2 && done.isFinished());
    }

    void aBlockingDestructorStallsNobodyElse()
    {
        Warnings::allow("^steward\\.service");
        const Gate gate;
        const Counter runs;
        Controller controller({.shutdownTimeout = 500ms});
        const auto release = qScopeGuard([&] { gate.open(); });
        const auto start = [gate](const Context &) -> Error { throw SlowToDie(gate); };
        VERIFY_OK(launch(controller,
                         {
                             flapping(runs),
                             {.name = "thrower", .start = start, .restartPolicy = retry(30, 1ms)},
                             {.name = "holder",
                              .run = [held = SlowToDie(gate)](const Context &) { return Error(); }},
                         }));
        BLOCK_UNTIL(gate.isReached() || stateOf(controller, "thrower") == ServiceState::Failed);
        QVERIFY(keepsFlapping(runs));
        VERIFY_OK(shutDown(controller).error);
    }

    void theFirstStopFindsEveryDrainTokenRaised()
    {
        // Each of these callbacks keeps a helper, so the tokens are slow to raise.
        constexpr int count = 20;
        const Gate gate;
        const Shared<std::vector<std::stop_token>> tokens;
        const Shared<qsizetype> raised;
        const auto start = [tokens](const Context &context) {
            const std::stop_token token = context.drainToken();
            tokens.update([&](auto &all) { all.push_back(token); });
            return Error();
        };
        std::vector<Service> services;
        for (int i = 0; i < count; ++i)
            services.push_back({.name = QString::number(i), .start = start});
        services.back().stop = [=](QDeadlineTimer) {
            raised.set(std::ranges::count_if(tokens.get(), &std::stop_token::stop_requested));
            gate.open();
            return Error();
        };
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(bringUp(controller, services));
        std::list<std::stop_callback<std::function<void()>>> callbacks;
        for (const std::stop_token &token : tokens.get())
            callbacks.emplace_back(token, [gate] { gate.pass(); });

        const Outcome outcome = shutDown(controller);
        gate.open();
        QCOMPARE(outcome, Outcome());
        QCOMPARE(raised.get(), count);
    }
};

QTEST_GUILESS_MAIN(tst_Signals)
#include "tst_signals.moc"
