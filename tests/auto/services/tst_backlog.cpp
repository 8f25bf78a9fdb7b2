// What becomes of calls that wait: behind others, through a restart, and at a stop.

#include "futures.h"
#include "testing.h"
#include "threads.h"

#include <Steward/Handle>
#include <Steward/Supervisor>

using namespace Testing;
using Kind = Error::Kind;

namespace {

/// Keeps what it is given in memory, and takes a while to save it in `stop`.
class Buffer : public Worker
{
public:
    Buffer(Shared<QList<int>> disk, std::function<Error(Context)> start)
        : m_disk(std::move(disk)),
          m_start(std::move(start))
    {
    }

    Error start(Context context) override { return m_start(context); }
    Error stop(QDeadlineTimer) override
    {
        std::this_thread::sleep_for(50ms);
        m_disk.update([this](QList<int> &disk) { disk += m_items; });
        return {};
    }

    void breakDown() { context().fail(Error("broken")); }
    void add(int item) { m_items.append(item); }

private:
    Shared<QList<int>> m_disk;
    std::function<Error(Context)> m_start;
    QList<int> m_items;
};

struct Store
{
    Service service(const QString &name,
                    const std::function<Error(Context)> &start = returns()) const
    {
        return handle.service(
            name, [disk = disk, start] { return std::make_unique<Buffer>(disk, start); });
    }

    void add(int count, Duration each = 0ms, Duration timeout = Never)
    {
        for (; count > 0; --count) {
            const auto work = [item = int(calls.size()), each](Buffer &buffer) {
                std::this_thread::sleep_for(each);
                buffer.add(item);
            };
            calls.append(handle.call(work, timeout));
        }
    }

    /// The items whose calls succeeded.
    QList<int> acknowledged() const
    {
        QList<int> items;
        for (int item = 0; item < calls.size(); ++item) {
            if (kindOf(calls[item]) == Kind::NoError)
                items.append(item);
        }
        return items;
    }

    Handle<Buffer> handle;
    Shared<QList<int>> disk;
    QList<QFuture<Result<void>>> calls;
};

QList<int> upTo(qsizetype count)
{
    QList<int> items(count);
    std::iota(items.begin(), items.end(), 0);
    return items;
}

} // namespace

class tst_Backlog : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void callsWaitForTheFirstRunFromTheMomentOfStart()
    {
        Store store;
        Controller controller;
        VERIFY_OK(launch(controller, {store.service("store")}));
        store.add(3);
        QCOMPARE(store.acknowledged(), upTo(3));
    }

    void callsWaitThroughBackoffInOrder()
    {
        Warnings::expectAbout("not yet");
        const auto clock = std::make_shared<Test::ManualClock>();
        Store store;
        Service service = store.service("store", failsAtFirst(2));
        service.restartPolicy = retry(2, 1s);
        Controller controller({.clock = clock});
        VERIFY_OK(launch(controller, {service}));
        for (int second = 0; second < 2; ++second) {
            clock->advance(0ms);
            QCOMPARE(stateOf(controller, "store"), ServiceState::Backoff);
            store.add(2);
            QVERIFY(!store.calls.first().isFinished());
            clock->advance(1s);
        }
        QCOMPARE(store.acknowledged(), upTo(4));
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(store.disk.get(), upTo(4));
    }

    void theBacklogOfAFailedWorkerGoesToTheNext()
    {
        Warnings::expectAbout("broken");
        Store store;
        const Gate gate;
        Service service = store.service("store");
        service.restartPolicy = retry(1);
        Controller controller;
        VERIFY_OK(bringUp(controller, {service}));
        store.handle.post(blocksAt(gate));
        store.handle.post(&Buffer::breakDown);
        store.add(100);
        gate.open();
        QCOMPARE(store.acknowledged(), upTo(100));
        QCOMPARE(store.disk.get(), QList<int>()); // which is all that the first one saved
    }

    void callsAreRunIfTheStartThatShutdownCancelledSucceeds()
    {
        Store store;
        Controller controller;
        VERIFY_OK(launch(controller, {store.service("store", untilCancelled())}));
        store.add(3);
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(store.disk.get(), upTo(3));
    }

    void callsWaitForASupervisorThatIsAboutToStart_data()
    {
        QTest::addColumn<bool>("starts");
        QTest::newRow("and does") << true;
        QTest::newRow("and never does") << false;
    }

    void callsWaitForASupervisorThatIsAboutToStart()
    {
        QFETCH(bool, starts);
        Warnings::expectAbout("A call never ran");
        Warnings::allowAbout("no licence");
        Store store;
        const Gate gate;
        const auto release = qScopeGuard([&] { gate.open(); });
        Supervisor inner, outer;
        VERIFY_OK(inner.attach(store.service("store")));
        VERIFY_OK(outer.attach(inner.asService("inner")));
        Service service = outer.asService("outer");
        service.start = [=](const Context &) {
            gate.pass();
            return starts ? Error() : Error("no licence");
        };
        Controller controller;
        VERIFY_OK(launch(controller, {service}));
        store.add(1, 0ms, 50ms);
        store.add(1);
        QCOMPARE(kindOf(store.calls[0]), Kind::Unavailable);
        QVERIFY(!store.calls[1].isFinished());
        gate.open();
        if (!starts)
            shutDown(controller);
        QCOMPARE(kindOf(store.calls[1]), starts ? Kind::NoError : Kind::Unavailable);
    }

    void aWorkerThatLosesCallsIsDegradedForAWhile()
    {
        Warnings::expectAbout("A call never ran");
        const auto clock = std::make_shared<Test::ManualClock>();
        Store store;
        const Gate gate;
        Controller controller({.clock = clock});
        VERIFY_OK(bringUp(controller, {store.service("store")}));
        store.handle.post(blocksAt(gate));
        store.add(1, 0ms, 20ms);
        const Kind kind = kindOf(store.calls.first());
        gate.open();
        QCOMPARE(kind, Kind::Unavailable);
        clock->advance(9s);
        QCOMPARE(controller.health(), Health::Degraded);
        clock->advance(1s);
        QCOMPARE(controller.health(), Health::Ok);
    }

    void aLateTurnStillHasMostOfItsStopTimeoutForCalls()
    {
        Store store;
        const Gate gate;
        Service service = store.service("store");
        service.stopTimeout = 1s;
        Warnings::allowAbout("overtaken"); // on a busy machine
        const auto slow = [](QDeadlineTimer) {
            std::this_thread::sleep_for(4s);
            return Error();
        };
        Controller controller({.shutdownTimeout = Never});
        VERIFY_OK(bringUp(controller, {service, {.name = "slow", .stop = slow}}));
        store.handle.post(blocksAt(gate));
        store.add(3, 10ms);
        controller.stop();
        BLOCK_UNTIL(stateOf(controller, "store") == ServiceState::Stopping);
        gate.open();
        QCOMPARE(store.acknowledged(), upTo(3));
    }

    void aCallInBackoffEndsAtItsOwnTimeout()
    {
        Warnings::expectAbout("not yet");
        Warnings::expectAbout("A call never ran");
        Store store;
        Service service = store.service("store", failsAtFirst(1));
        service.restartPolicy = retry(1, Never);
        Controller controller;
        VERIFY_OK(launch(controller, {service}));
        const Stopwatch watch;
        store.add(1, 0ms, 100ms);
        QCOMPARE(kindOf(store.calls.first()), Kind::Unavailable);
        QVERIFY(watch.elapsed() >= 100ms && watch.elapsed() < 3s);
    }

    void waitingCallsEndOnceNoRunIsComing_data()
    {
        QTest::addColumn<QString>("ending");
        for (const char *ending : {"failure", "detach", "shutdown"})
            QTest::newRow(ending) << ending;
    }

    void waitingCallsEndOnceNoRunIsComing()
    {
        QFETCH(QString, ending);
        Warnings::expectAbout("no disk");
        Warnings::expectAbout("2 calls never ran");
        const auto clock = std::make_shared<Test::ManualClock>();
        Store store;
        Service service = store.service("store", returns(Error("no disk")));
        service.restartPolicy = retry(1, 1s);
        Supervisor supervisor({.clock = clock});
        VERIFY_OK(supervisor.attach(service));
        VERIFY_OK(supervisor.start());
        clock->advance(0ms);
        store.add(2);

        if (ending == "failure")
            clock->advance(1s);
        else if (ending == "detach")
            QCOMPARE(resultOf(supervisor.detach("store")),
                     Error(Kind::Unavailable, "2 calls never ran"));
        else
            QCOMPARE(unfinishedOf(resultOf(supervisor.stop())), "store Unavailable");
        QCOMPARE(kindOf(store.calls[0]), Kind::Unavailable);
        QCOMPARE(kindOf(store.calls[1]), Kind::Unavailable);
    }

    void aRunThatIsEndingDoesNotWaitForAnother()
    {
        Warnings::expectAbout("not yet");
        Warnings::expectAbout("the caller is ending");
        Warnings::allowAbout("A call never ran"); // its second stop
        const Store store;
        Service service = store.service("store", failsAtFirst(1));
        service.restartPolicy = retry(1, Never);
        const Shared<Kind> answer(Kind::NoError);
        const auto flush = [=, handle = store.handle](QDeadlineTimer) {
            answer.set(kindOf(handle.call([](Buffer &) {}, Never)));
            return Error();
        };
        Controller controller;
        VERIFY_OK(launch(controller, {service, {.name = "user", .stop = flush}}));
        WAIT_COMPARE(stateOf(controller, "store"), ServiceState::Backoff);
        WAIT_COMPARE(stateOf(controller, "user"), ServiceState::Running);
        VERIFY_OK(controller.restartService("user"));
        WAIT_COMPARE(answer.get(), Kind::Unavailable);
    }

    void aBacklogLeavesTimeForTheLastFlush_data()
    {
        QTest::addColumn<int>("workers");
        QTest::newRow("one Worker") << 1;
        QTest::newRow("three Workers") << 3;
    }

    void aBacklogLeavesTimeForTheLastFlush()
    {
        QFETCH(int, workers);
        Warnings::expectAbout("calls never ran");
        std::vector<Store> stores(workers);
        std::vector<Service> services;
        QStringList expected;
        for (const Store &store : stores) {
            services.push_back(store.service(QString::number(services.size())));
            expected.prepend(services.back().name + " Unavailable");
        }
        Controller controller({.shutdownTimeout = 3s});
        VERIFY_OK(bringUp(controller, services));
        for (Store &store : stores)
            store.add(1'000, 10ms);

        QCOMPARE(unfinishedOf(shutDown(controller)), expected.join(", "));
        for (const Store &store : stores) {
            const QList<int> acknowledged = store.acknowledged();
            QVERIFY(!acknowledged.isEmpty() && acknowledged.size() < 1'000);
            QCOMPARE(acknowledged, upTo(acknowledged.size()));
            QCOMPARE(store.disk.get(), acknowledged);
            QCOMPARE(kindOf(store.calls.last()), Kind::Unavailable);
        }
    }

    void whatARestartLeavesGoesToTheNextRunInOrder()
    {
        const Counter runs;
        Store store;
        Service service = store.service("store", failsAtFirst(0, runs));
        service.stopTimeout = 1s;
        Warnings::allowAbout("did not stop within"); // on a busy machine
        Controller controller;
        VERIFY_OK(bringUp(controller, {service}));
        store.add(120, 10ms);
        VERIFY_OK(controller.restartService("store"));
        store.add(5);
        QCOMPARE(store.acknowledged(), upTo(125));
        QCOMPARE(runs.value(), 2);
        QVERIFY(store.disk.get().size() < 120);
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(store.disk.get(), upTo(125));
    }

    void probesGoAheadOfTheCalls_data()
    {
        QTest::addColumn<bool>("afterANestedLoop");
        QTest::newRow("plain") << false;
        QTest::newRow("after a nested event loop") << true;
    }

    void probesGoAheadOfTheCalls()
    {
        QFETCH(bool, afterANestedLoop);
        Store store;
        const Gate first, second;
        Controller controller;
        VERIFY_OK(bringUp(controller, {store.service("store")}));
        QVERIFY(refresh(controller));
        const Gate queued;
        store.handle.post([=](Buffer &) {
            queued.pass();
            if (afterANestedLoop)
                QCoreApplication::processEvents();
        });
        store.handle.post(blocksAt(first));
        store.handle.post(blocksAt(second));
        queued.open();
        BLOCK_UNTIL(first.isReached());
        const QFuture<void> polled = controller.refreshHealth();
        first.open();
        BLOCK_UNTIL(second.isReached() && polled.isFinished());
        const bool isLive = controller.isLive();
        second.open();
        QVERIFY(isLive);
    }

    void waitingDeliversTheLastResultsAndSignals()
    {
        Warnings::expectAbout("no disk");
        Warnings::expectAbout("1000 calls never ran");
        Store store, broken;
        Service away = broken.service("broken", returns(Error("no disk")));
        away.restartPolicy = retry(1, Never);
        Supervisor nested;
        VERIFY_OK(nested.attach(away));
        Controller controller;
        VERIFY_OK(launch(controller, {store.service("store"), nested.asService("nested")}));
        BLOCK_UNTIL(stateOf(controller, "store") == ServiceState::Running
                    && stateOf(nested, "broken") == ServiceState::Backoff);
        int results = 0;
        for (int call = 0; call < 2'000; ++call) {
            const Store *each = call % 2 == 0 ? &store : &broken;
            each->handle.call([](Buffer &) {}, this, [&](const Result<void> &) { ++results; },
                              Never);
        }
        controller.stop();
        BLOCK_UNTIL(controller.state() == Controller::State::Stopped);
        QVERIFY(controller.waitForStopped());
        QCOMPARE(results, 2'000);
    }
};

QTEST_GUILESS_MAIN(tst_Backlog)
#include "tst_backlog.moc"
