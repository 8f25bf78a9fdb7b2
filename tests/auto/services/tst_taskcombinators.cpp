// Timeouts, locks and schedules for tasks, and tasks that end with an object.

#include "futures.h"
#include "testing.h"

#include <Steward/Handle>
#include <Steward/Task>

using namespace Testing;
using Kind = Error::Kind;

namespace {

class Host : public Worker
{
public:
    explicit Host(Shared<Context> shared) : m_shared(std::move(shared)) { }

    Error start(Context context) override
    {
        m_shared.set(context);
        return {};
    }

private:
    Shared<Context> m_shared;
};

/// A service on a manual clock. Each function returns once the service has done all that it can.
struct Rig
{
    Error launch()
    {
        Service service =
            handle.service("a", [shared = shared] { return std::make_unique<Host>(shared); });
        service.probeInterval = 1000h;
        return bringUp(controller, {service});
    }

    template <class F>
    void execute(F function) const
    {
        VERIFY_OK(resultOf(handle.call(std::move(function), Never)).error);
        clock->advance(0ms);
    }

    /// Spawns `coroutine(arguments...)`.
    template <class F, class... Arguments>
    void spawn(F coroutine, Arguments... arguments) const
    {
        execute([=](Host &) { Context::current().spawn(coroutine(arguments...)); });
    }

    Context context() const { return shared.get(); }
    ServiceState state() const { return stateOf(controller, "a"); }

    Log log;
    Shared<Context> shared;
    Handle<Host> handle;
    std::shared_ptr<Test::ManualClock> clock = std::make_shared<Test::ManualClock>();
    Controller controller{{.clock = clock}};
};

QString textOf(const Result<void> &result)
{
    return nameOf(result.error.kind());
}

QString textOf(int value)
{
    return QString::number(value);
}

template <class T>
QString textOf(const Result<T> &result)
{
    return result.value ? "value " + textOf(*result.value) : nameOf(result.error.kind());
}

template <class T>
Task<> logResult(Task<Result<T>> task, Log log)
{
    try {
        const Result<T> result = co_await std::move(task);
        log.add(textOf(result));
    } catch (const std::runtime_error &exception) {
        log.add(exception.what());
    } catch (const Error &) {
        log.add("an Error");
    }
}

Task<> sleepFor(Duration duration, Log log)
{
    const auto local = qScopeGuard([log] { log.add("destroyed"); });
    co_await Context::current().delay(duration);
    log.add("resumed");
}

Task<int> seven(Duration duration, Log log)
{
    co_await sleepFor(duration, log);
    co_return 7;
}

Task<int> throwAfter(Duration duration)
{
    co_await Context::current().delay(duration);
    throw std::runtime_error("boom");
}

enum class Exit { AtTheEnd, Early, ByException };

Task<> takeTurn(std::shared_ptr<TaskMutex> mutex, QString name, Log log, Exit exit)
{
    try {
        const auto turn = co_await mutex->lock();
        mutex.reset();
        log.add(name);
        co_await Context::current().delay(1s);
        if (exit == Exit::Early)
            co_return;
        if (exit == Exit::ByException)
            throw std::runtime_error("boom");
        co_await Context::current().delay(1s);
    } catch (const std::runtime_error &) {
        log.add("threw");
    }
}

Task<> wakeAt(QDateTime time, Log log)
{
    co_await Context::current().until(time);
    log.add(Context::current().currentDateTime() >= time ? "on time" : "early");
}

class Part : public QObject
{
public:
    Task<> await(QFuture<void> future, Log log)
    {
        const auto local = qScopeGuard([log] { log.add("destroyed"); });
        co_await future;
        setObjectName("used");
        log.add("resumed");
    }
};

} // namespace

class tst_TaskCombinators : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void aTimeoutOnATask_data()
    {
        QTest::addColumn<int>("seconds");
        QTest::addColumn<QString>("withValue");
        QTest::addColumn<QString>("withNone");
        QTest::newRow("in time") << 9 << "resumed, destroyed, value 7"
                                 << "resumed, destroyed, NoError";
        QTest::newRow("late") << 11 << "destroyed, Timeout"
                              << "destroyed, Timeout";
    }

    void aTimeoutOnATask()
    {
        QFETCH(int, seconds);
        QFETCH(QString, withValue);
        QFETCH(QString, withNone);
        const Duration length = seconds * 1s;
        const Log other;
        Rig rig;
        VERIFY_OK(rig.launch());
        rig.spawn([=](Log log) { return logResult(withTimeout(seven(length, log), 10s), log); },
                  rig.log);
        rig.spawn([=](Log log) { return logResult(withTimeout(sleepFor(length, log), 10s), log); },
                  other);
        rig.clock->advance(8s);
        QCOMPARE(rig.log.text() + other.text(), "");
        for (const Duration step : {2s, 60s}) {
            rig.clock->advance(step);
            QCOMPARE(rig.log.text(), withValue);
            QCOMPARE(other.text(), withNone);
        }
    }

    void aTimeoutOnAFuture_data()
    {
        QTest::addColumn<QString>("ending");
        for (const char *ending : {"value 7", "Timeout", "boom", "an Error"})
            QTest::newRow(ending) << ending;
    }

    void aTimeoutOnAFuture()
    {
        QFETCH(QString, ending);
        const Promise<int> promise;
        Rig rig;
        VERIFY_OK(rig.launch());
        rig.spawn([=](Log log) { return logResult(withTimeout(promise.future(), 10s), log); },
                  rig.log);
        rig.clock->advance(9s);
        QCOMPARE(rig.log.text(), "");
        if (ending == "Timeout")
            rig.clock->advance(1s);
        else if (ending == "boom")
            promise.raise();
        else if (ending == "an Error")
            promise.cancel();
        else
            promise.fulfil(7);
        WAIT_COMPARE(rig.log.text(), ending);

        if (ending == "Timeout") {
            QVERIFY(!promise.future().isCanceled());
            promise.fulfil(7);
        }
        rig.clock->advance(60s);
        QCOMPARE(rig.log.text(), ending);
        QCOMPARE(rig.state(), ServiceState::Running);
    }

    void aFutureThatHasFinishedNeedsNoTime()
    {
        const Promise<void> promise;
        promise.fulfil();
        Rig rig;
        VERIFY_OK(rig.launch());
        rig.spawn([=](Log log) { return logResult(withTimeout(promise.future(), 0s), log); },
                  rig.log);
        QCOMPARE(rig.log.text(), "NoError");
    }

    void theShorterOfTwoNestedTimeoutsWins_data()
    {
        QTest::addColumn<int>("inner");
        QTest::addColumn<int>("outer");
        QTest::addColumn<QString>("story");
        QTest::newRow("the inner") << 1 << 2 << "destroyed, value Timeout";
        QTest::newRow("the outer") << 2 << 1 << "destroyed, Timeout";
        QTest::newRow("neither") << 6 << 7 << "resumed, destroyed, value value 7";
    }

    void theShorterOfTwoNestedTimeoutsWins()
    {
        QFETCH(int, inner);
        QFETCH(int, outer);
        QFETCH(QString, story);
        Rig rig;
        VERIFY_OK(rig.launch());
        const auto nested = [=](Log log) {
            return logResult(withTimeout(withTimeout(seven(5s, log), inner * 1s), outer * 1s), log);
        };
        rig.spawn(nested, rig.log);
        rig.clock->advance(60s);
        QCOMPARE(rig.log.text(), story);
    }

    void anExceptionPassesThroughATimeout()
    {
        Rig rig;
        VERIFY_OK(rig.launch());
        rig.spawn([](Log log) { return logResult(withTimeout(throwAfter(1s), 2s), log); }, rig.log);
        rig.clock->advance(60s);
        QCOMPARE(rig.log.text(), "boom");
    }

    void aTimeoutThatIsPendingEndsWithItsRun()
    {
        Rig rig;
        VERIFY_OK(rig.launch());
        rig.spawn([](Log log) { return logResult(withTimeout(seven(2s, log), 1s), log); }, rig.log);
        QCOMPARE(shutDown(rig.controller), Outcome());
        QCOMPARE(rig.log.text(), "destroyed");
    }

    void aMutexLetsTasksThroughInOrderHoweverTheyEnd()
    {
        const auto mutex = std::make_shared<TaskMutex>();
        Rig rig;
        VERIFY_OK(rig.launch());
        rig.spawn(takeTurn, mutex, "a", rig.log, Exit::AtTheEnd);
        rig.spawn(takeTurn, mutex, "b", rig.log, Exit::Early);
        rig.spawn(takeTurn, mutex, "c", rig.log, Exit::ByException);
        rig.spawn(takeTurn, mutex, "d", rig.log, Exit::AtTheEnd);
        for (const char *story : {"a", "a, b", "a, b, c", "a, b, c, threw, d"}) {
            rig.clock->advance(1s);
            QCOMPARE(rig.log.text(), story);
        }
        rig.clock->advance(2s);
        rig.spawn(takeTurn, mutex, "e", rig.log, Exit::AtTheEnd);
        QVERIFY(rig.log.contains("e"));
    }

    void aTaskThatIsDestroyedGivesUpItsPlace_data()
    {
        QTest::addColumn<int>("impatient");
        QTest::addColumn<QString>("story");
        QTest::newRow("the holder") << 0 << "0, Timeout, 1, 2";
        QTest::newRow("the next") << 1 << "0, Timeout, 2";
        QTest::newRow("the last") << 2 << "0, Timeout, 1";
    }

    void aTaskThatIsDestroyedGivesUpItsPlace()
    {
        QFETCH(int, impatient);
        QFETCH(QString, story);
        const auto mutex = std::make_shared<TaskMutex>();
        Rig rig;
        VERIFY_OK(rig.launch());
        const auto ask = [=, log = rig.log](int place) {
            Task<> task = takeTurn(mutex, QString::number(place), log, Exit::AtTheEnd);
            if (place == impatient)
                return logResult(withTimeout(std::move(task), 500ms), log);
            return task;
        };
        for (int place = 0; place < 3; ++place)
            rig.spawn(ask, place);
        rig.clock->advance(60s);
        QCOMPARE(rig.log.text(), story);
    }

    void aMutexMayBeDestroyedBeforeItsTasks()
    {
        auto mutex = std::make_shared<TaskMutex>();
        const auto hold = [](TaskMutex *mutex, Log log) -> Task<> {
            const auto turn = co_await mutex->lock();
            co_await sleepFor(1s, log);
        };
        Rig rig;
        VERIFY_OK(rig.launch());
        rig.spawn(hold, mutex.get(), rig.log);
        rig.spawn(hold, mutex.get(), rig.log);
        mutex.reset();
        rig.clock->advance(2s);
        QCOMPARE(rig.log.count("resumed"), 2);
    }

    void aMutexPassesToAnotherServiceWhenItsHoldersRunEnds()
    {
        const auto mutex = std::make_shared<TaskMutex>();
        Rig first, second;
        VERIFY_OK(first.launch());
        VERIFY_OK(second.launch());
        first.spawn(takeTurn, mutex, "holder", first.log, Exit::AtTheEnd);
        first.spawn(takeTurn, mutex, "waiter", first.log, Exit::AtTheEnd);
        second.spawn(takeTurn, mutex, "other", first.log, Exit::AtTheEnd);
        QCOMPARE(first.log.text(), "holder");
        QCOMPARE(shutDown(first.controller), Outcome());
        WAIT_COMPARE(first.log.text(), "holder, other");
    }

    void everySkipsTurnsWhileItsTaskIsUnfinished()
    {
        Rig rig;
        VERIFY_OK(rig.launch());
        const Log starts;
        rig.context().every(10s, [starts, log = rig.log, clock = rig.clock.get()] {
            starts.add(QString::number(clock->elapsed() / 1s));
            return sleepFor(25s, log);
        });
        rig.clock->advance(75s);
        QCOMPARE(starts.text(), "10, 40, 70");
        QCOMPARE(shutDown(rig.controller), Outcome());
        QCOMPARE(rig.log.count("resumed"), 2);
        QCOMPARE(rig.log.count("destroyed"), 3);
    }

    void anErrorFromTheTaskOfEveryFailsTheRun()
    {
        Warnings::expectAbout("disk full");
        Rig rig;
        VERIFY_OK(rig.launch());
        rig.context().every(1s, []() -> Task<Error> {
            co_await Context::current().delay(1s);
            co_return Error("disk full");
        });
        rig.clock->advance(2s);
        QCOMPARE(rig.state(), ServiceState::Failed);
        QCOMPARE(infoOf(rig.controller, "a").error, Error("disk full"));
    }

    void theManualClockDrivesTheDateAndUntil()
    {
        Rig rig;
        VERIFY_OK(rig.launch());
        const QDateTime before = rig.context().currentDateTime();
        QCOMPARE(before.timeSpec(), Qt::LocalTime);
        const Duration length = 10min + 1500ms;
        rig.spawn(wakeAt, before.addMSecs(length.count()), rig.log);
        rig.clock->advance(length - 1ms);
        QCOMPARE(rig.log.text(), "");
        rig.clock->advance(1ms);
        QCOMPARE(rig.log.text(), "on time");
        QCOMPARE(before.msecsTo(rig.context().currentDateTime()), length.count());
    }

    void untilATimeThatHasPassedFinishesAtOnce()
    {
        Rig rig;
        VERIFY_OK(rig.launch());
        rig.spawn(wakeAt, rig.context().currentDateTime().addDays(-1), rig.log);
        QCOMPARE(rig.log.text(), "on time");
    }

    void untilFollowsTheSystemsClockOtherwise()
    {
        const Log log;
        const auto start = [log](const Context &context) {
            context.spawn(wakeAt(QDateTime::currentDateTime().addMSecs(50), log));
            return Error();
        };
        Controller controller;
        VERIFY_OK(bringUp(controller, {{.name = "a", .start = start}}));
        WAIT_COMPARE(log.text(), "on time");
    }

    void untilAnInvalidTimeFailsTheRun()
    {
        Warnings::expectAbout("until() needs a valid QDateTime");
        Warnings::allowAbout("an awaited future was cancelled");
        Rig rig;
        VERIFY_OK(rig.launch());
        rig.spawn(wakeAt, QDateTime(), rig.log);
        QCOMPARE(rig.state(), ServiceState::Failed);
        QCOMPARE(rig.log.text(), "");
    }

    void aMemberTaskEndsWithItsObject_data()
    {
        QTest::addColumn<QString>("when");
        for (const char *when : {"while it waits", "as its future finishes", "before it begins"})
            QTest::newRow(when) << when;
    }

    void aMemberTaskEndsWithItsObject()
    {
        QFETCH(QString, when);
        const bool begins = when != "before it begins";
        const bool finishes = when == "as its future finishes";
        const Promise<void> promise;
        const Shared<Part *> part;
        Rig rig;
        VERIFY_OK(rig.launch());
        rig.execute([=, log = rig.log](Host &) {
            part.set(new Part);
            Task<> task = part.get()->await(promise.future(), log);
            if (!begins)
                delete part.get();
            Context::current().spawn(std::move(task));
        });
        rig.execute([=](Host &) {
            if (finishes)
                promise.fulfil();
            if (begins)
                delete part.get();
        });
        WAIT_COMPARE(rig.log.text(), begins ? "destroyed" : "");
        if (!finishes)
            promise.fulfil();
        QCOMPARE(shutDown(rig.controller), Outcome());
        QVERIFY(!rig.log.contains("resumed"));
        QCOMPARE(rig.state(), ServiceState::Stopped);
    }

    void whoeverAwaitsAMemberTaskHearsThatItHasEnded()
    {
        Warnings::allowAbout("began and did not finish");
        const Promise<void> promise;
        const Shared<Part *> part;
        const Log ofCall;
        Rig rig;
        VERIFY_OK(rig.launch());
        const auto limited = [=](Log log) {
            part.set(new Part);
            return logResult(withTimeout(part.get()->await(promise.future(), log), 1s), log);
        };
        rig.spawn(limited, rig.log);
        const auto call = rig.handle.call(
            [=](Host &) { return part.get()->await(promise.future(), ofCall); }, Never);
        rig.execute([=](Host &) { delete part.get(); });
        QCOMPARE(kindOf(call), Kind::Cancelled);
        WAIT_COMPARE(rig.log.text(), "destroyed, an Error");
        QCOMPARE(ofCall.text(), "destroyed");
        QCOMPARE(rig.state(), ServiceState::Running);
    }
};

QTEST_GUILESS_MAIN(tst_TaskCombinators)
#include "tst_taskcombinators.moc"
