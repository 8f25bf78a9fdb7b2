#include "futures.h"
#include "testing.h"
#include "threads.h"

#include <Steward/Handle>
#include <Steward/Task>

#include <QScopeGuard>

using namespace Testing;
using Kind = Error::Kind;
using enum ServiceState;

namespace {

Task<int> twice(QFuture<int> future)
{
    co_return 2 * co_await future;
}

Task<int> one()
{
    co_return 1;
}

/// Logs each step, and the thread on which it took it.
Task<> waitsFor(QFuture<void> future, Log log)
{
    const auto local = qScopeGuard([log] { log.add("local destroyed on " + currentThreadName()); });
    log.add("suspended");
    co_await future;
    log.add("resumed on " + currentThreadName());
}

class Host : public Worker
{
public:
    using Step = std::function<void(const Context &)>;

    Host(Log log, Step start, Step stop)
        : m_log(std::move(log)),
          m_start(std::move(start)),
          m_stop(std::move(stop))
    {
    }
    ~Host() override { m_log.add("worker deleted"); }

    Error start(Context context) override
    {
        if (m_start)
            m_start(context);
        return {};
    }

    Error stop(QDeadlineTimer) override
    {
        m_log.add("stop");
        if (m_stop)
            m_stop(context());
        return {};
    }

    Task<Error> refuse()
    {
        co_await context().delay(1ms);
        co_return Error("disk full");
    }

private:
    Log m_log;
    Step m_start;
    Step m_stop;
};

struct Rig
{
    Error launch(const Host::Step &start = {}, const Host::Step &stop = {},
                 QThread *thread = nullptr)
    {
        Service service = handle.service(
            "a", [log = log, start, stop] { return std::make_unique<Host>(log, start, stop); });
        service.thread = thread;
        service.stopTimeout = stopTimeout;
        return Testing::launch(controller, {service});
    }

    ServiceState state() const { return stateOf(controller, "a"); }
    Error error() const { return infoOf(controller, "a").error; }

    std::optional<Duration> stopTimeout;
    Log log;
    Handle<Host> handle;
    Controller controller;
};

} // namespace

class tst_Tasks : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void aStartAndAStopWaitForTheirTasks()
    {
        const Promise<void> loggedIn, loggedOut;
        Rig rig;
        VERIFY_OK(rig.launch(
            [=, log = rig.log](const Context &context) {
                context.startedWhen(waitsFor(loggedIn.future(), log));
            },
            [=, log = rig.log](const Context &context) {
                context.stoppedWhen(waitsFor(loggedOut.future(), log));
            }));
        BLOCK_UNTIL(rig.log.contains("suspended"));
        QCOMPARE(rig.state(), Starting);
        loggedIn.fulfil();
        BLOCK_UNTIL(rig.state() == Running);

        rig.controller.stop();
        BLOCK_UNTIL(rig.log.count("suspended") == 2);
        QCOMPARE(rig.state(), Stopping);
        loggedOut.fulfil();
        QVERIFY(awaitOutcome(rig.controller).isComplete());
        const QString task = "suspended, resumed on a, local destroyed on a";
        QCOMPARE(rig.log.text(), QString(task + ", stop, " + task + ", worker deleted"));
    }

    void aSuspendedTaskIsDestroyedAfterStopAndBeforeTheWorker()
    {
        const Promise<void> late;
        Rig rig;
        VERIFY_OK(
            rig.launch([=, log = rig.log](
                           const Context &context) { context.spawn(waitsFor(late.future(), log)); },
                       [=](const Context &) { late.fulfil(); }));
        BLOCK_UNTIL(rig.state() == Running);
        QVERIFY(shutDown(rig.controller).isComplete());
        QCOMPARE(rig.log.text(), "suspended, stop, local destroyed on a, worker deleted");
    }

    void aStartThatIsCancelledIsDestroyedWithNoStop()
    {
        const Promise<void> never;
        Rig rig;
        VERIFY_OK(rig.launch([=, log = rig.log](const Context &context) {
            context.startedWhen(waitsFor(never.future(), log));
        }));
        BLOCK_UNTIL(rig.log.contains("suspended"));
        VERIFY_OK(resultOf(rig.controller.stopService("a")));
        QCOMPARE(rig.log.text(), "suspended, local destroyed on a, worker deleted");
    }

    void aStopTaskThatIsAbandonedIsDestroyed()
    {
        Warnings::expectAbout("abandoned");
        const Promise<void> never;
        const Log log;
        const auto stop = [=](QDeadlineTimer) {
            Context::current().stoppedWhen(waitsFor(never.future(), log));
            return Error();
        };
        Controller controller({.shutdownTimeout = 1s});
        VERIFY_OK(bringUp(controller, {{.name = "a", .stop = stop}}));
        QCOMPARE(unfinishedOf(shutDown(controller)), "a Timeout abandoned");
        WAIT_COMPARE(log.text(), "suspended, local destroyed on a");
    }

    void tasksGoBeforeAWorkerThatDeletesItself()
    {
        Warnings::expectAbout("cancelled");
        const Promise<void> never;
        Rig rig;
        const auto stop = [=, log = rig.log](const Context &context) {
            context.stoppedWhen(waitsFor(never.future(), log));
            context.stored<Worker>()->deleteLater();
        };
        VERIFY_OK(rig.launch({}, stop));
        BLOCK_UNTIL(rig.state() == Running);
        QCOMPARE(resultOf(rig.controller.stopService("a")).kind(), Kind::Failure);
        QCOMPARE(rig.log.text(), "stop, suspended, local destroyed on a, worker deleted");
    }

    void aTaskOfADeletedWorkerNeverResumes()
    {
        Warnings::expectAbout("deleted");
        const Promise<void> late;
        Rig rig;
        VERIFY_OK(rig.launch([=, log = rig.log](const Context &context) {
            context.spawn(waitsFor(late.future(), log));
        }));
        rig.handle.post([late](Host &host) {
            late.fulfil();
            QCoreApplication::sendPostedEvents();
            delete &host;
        });
        BLOCK_UNTIL(rig.state() == Failed);
        QCOMPARE(rig.log.text("resumed"), QString());
    }

    void whatEndsASpawnedTaskBadlyFailsTheRun_data()
    {
        QTest::addColumn<QString>("how");
        QTest::addColumn<QString>("message");
        QTest::newRow("error") << "error"
                               << "^disk full$";
        QTest::newRow("exception")
            << "exception"
            << R"(^a task of 'a' \(tst_tasks.cpp:\d+\) threw std::runtime_error: boom$)";
        QTest::newRow("cancelled")
            << "cancelled"
            << R"(^a task of 'a' \(tst_tasks.cpp:\d+\): an awaited future was cancelled$)";
    }
    void whatEndsASpawnedTaskBadlyFailsTheRun()
    {
        QFETCH(QString, how);
        QFETCH(QString, message);
        Warnings::expectAbout("failed for good");
        const Promise<int> promise;
        const auto task = [](QFuture<int> future) -> Task<Error> {
            co_await twice(future);
            co_return Error("disk full");
        };
        Rig rig;
        VERIFY_OK(
            rig.launch([=](const Context &context) { context.spawn(task(promise.future())); }));
        BLOCK_UNTIL(rig.state() == Running);
        how == "error"       ? promise.fulfil(1)
        : how == "exception" ? promise.raise()
                             : promise.cancel();
        BLOCK_UNTIL(rig.state() == Failed);
        QVERIFY2(rig.error().message().contains(QRegularExpression(message)),
                 qPrintable(rig.error().message()));
        QCOMPARE(rig.error().kind(), how == "exception" ? Kind::Exception : Kind::Failure);
        QVERIFY(shutDown(rig.controller).isComplete());
    }

    void aCallCanReturnATask()
    {
        const Promise<int> promise;
        Rig rig;
        VERIFY_OK(rig.launch());
        const auto doubled = rig.handle.call([promise](Host &) { return twice(promise.future()); });
        QCOMPARE(resultOf(rig.handle.call(&Host::refuse)).error, Error("disk full"));
        QVERIFY(!doubled.isFinished());
        promise.fulfil(21);
        QCOMPARE(resultOf(doubled).value, 42);

        const auto moveOnly = [](Host &) -> Task<std::unique_ptr<int>> {
            co_return std::make_unique<int>(7);
        };
        QCOMPARE(*resultOf(rig.handle.call(moveOnly)).value.value_or(std::make_unique<int>(0)), 7);
        QCOMPARE(rig.state(), Running);
    }

    void stopWaitsForTheTasksOfCalls()
    {
        const Promise<void> saved;
        Rig rig;
        VERIFY_OK(rig.launch());
        const auto call = rig.handle.call(
            [=, log = rig.log](Host &) { return waitsFor(saved.future(), log); }, Never);
        BLOCK_UNTIL(rig.log.contains("suspended"));
        rig.controller.stop();
        linger();
        saved.fulfil();
        QVERIFY(awaitOutcome(rig.controller).isComplete());
        QCOMPARE(kindOf(call), Kind::NoError);
        QCOMPARE(rig.log.text(),
                 "suspended, resumed on a, local destroyed on a, stop, worker deleted");
    }

    void aCallWhoseTaskIsCutShortIsCancelledAndCounted()
    {
        Warnings::expectAbout("1 call(s) began and did not finish");
        const Promise<void> never;
        Rig rig;
        rig.stopTimeout = 3s;
        VERIFY_OK(rig.launch());
        const auto call = rig.handle.call(
            [=, log = rig.log](Host &) { return waitsFor(never.future(), log); }, Never);
        BLOCK_UNTIL(rig.log.contains("suspended"));
        QCOMPARE(resultOf(rig.controller.stopService("a")).kind(), Kind::Cancelled);
        QCOMPARE(kindOf(call), Kind::Cancelled);
        QVERIFY(rig.log.contains("stop"));
    }

    void aCallsTaskThatThrowsFailsTheRunEvenAfterTheTimeout()
    {
        Warnings::expectAbout("boom");
        const Promise<void> promise;
        Rig rig;
        VERIFY_OK(rig.launch());
        BLOCK_UNTIL(rig.state() == Running);
        const auto wait = [=](Host &) { return waitsFor(promise.future(), {}); };
        const int line = __LINE__ + 1;
        const auto call = rig.handle.call(wait, 1s);
        QCOMPARE(kindOf(call), Kind::Timeout);
        QCOMPARE(rig.controller.health(), Health::Degraded);
        promise.raise();
        BLOCK_UNTIL(rig.state() == Failed);
        QCOMPARE(
            rig.error().message(),
            QString("a call to 'a' (tst_tasks.cpp:%1) threw std::runtime_error: boom").arg(line));
    }

    void aTaskFromAnotherThreadRunsOnTheServices()
    {
        const Shared<Context> shared;
        const Promise<void> done;
        done.fulfil();
        Rig rig;
        VERIFY_OK(rig.launch([=](const Context &context) { shared.set(context); }));
        BLOCK_UNTIL(rig.state() == Running);
        shared.get().spawn(waitsFor(done.future(), rig.log));
        BLOCK_UNTIL(rig.log.contains("resumed on a"));

        QVERIFY(shutDown(rig.controller).isComplete());
        shared.get().spawn(waitsFor(done.future(), rig.log));
        QCOMPARE(rig.log.count("suspended"), 1);
    }

    void aLongLoopOfAwaitsKeepsTheStackFlat()
    {
        const auto count = [](Host &) -> Task<int> {
            int sum = 0;
            while (sum < 200'000)
                sum += co_await one();
            co_return sum;
        };
        Rig rig;
        VERIFY_OK(rig.launch());
        QCOMPARE(resultOf(rig.handle.call(count, Never)).value, 200'000);
    }

    void aSignalCanBeAwaitedWithATimeout()
    {
        const auto hears = [](Host &host, Duration patience) -> Task<bool> {
            QFuture<void> timeout = Context::current().delay(patience);
            const QObject listener;
            connect(&host, &QObject::objectNameChanged, &listener, [&] { timeout.cancel(); });
            try {
                co_await timeout;
                co_return false;
            } catch (const Error &) {
                co_return true;
            }
        };
        Rig rig;
        VERIFY_OK(rig.launch());
        QCOMPARE(resultOf(rig.handle.call([=](Host &host) { return hears(host, 1ms); })).value,
                 false);
        const auto heard = rig.handle.call([=](Host &host) { return hears(host, Never); });
        rig.handle.post([](Host &host) { host.setObjectName("new"); });
        QCOMPARE(resultOf(heard).value, true);
    }

    void theDestructorServesAStopTaskOnTheGuiThread()
    {
        const auto flush = [](Context context, Log log) -> Task<> {
            for (int i = 0; i < 3; ++i)
                co_await context.delay(1ms);
            log.add("flushed");
        };
        auto rig = std::make_unique<Rig>();
        const Log log = rig->log;
        VERIFY_OK(rig->launch(
            {}, [=](const Context &context) { context.stoppedWhen(flush(context, log)); },
            thread()));
        WAIT_COMPARE(rig->state(), Running);
        rig.reset();
        QCOMPARE(log.text(), "stop, flushed, worker deleted");
    }

    void anHourOfATaskPassesOnTheManualClock()
    {
        const auto clock = std::make_shared<Test::ManualClock>();
        const Counter turns;
        const auto poll = [](Context context, Counter counter) -> Task<> {
            for (;; counter.next())
                co_await context.delay(1min);
        };
        const auto start = [=](const Context &context) {
            context.spawn(poll(context, turns));
            return Error();
        };
        Controller controller({.clock = clock});
        VERIFY_OK(launch(controller, {{.name = "a", .start = start}}));
        clock->advance(1h);
        QCOMPARE(turns.value(), 60);
    }
};

QTEST_GUILESS_MAIN(tst_Tasks)
#include "tst_tasks.moc"
