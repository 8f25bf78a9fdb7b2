#include "futures.h"
#include "testing.h"
#include "threads.h"

#include <Steward/Handle>

#include <QSqlDatabase>
#include <QSqlQuery>

using namespace Testing;
using Kind = Error::Kind;

namespace {

class Journal : public Worker
{
public:
    explicit Journal(Log log) : m_log(std::move(log)) { }

    Error start(Context) override { return {}; }
    Error stop(QDeadlineTimer) override
    {
        m_log.add("stop after " + QString::number(m_writes));
        return {};
    }

    int write() { return ++m_writes; }

private:
    Log m_log;
    int m_writes = 0;
};

class Database : public Worker
{
public:
    ~Database() override { QSqlDatabase::removeDatabase("db"); }

    Error start(Context) override
    {
        QSqlDatabase database = QSqlDatabase::addDatabase("QSQLITE", "db");
        database.setDatabaseName(":memory:");
        return database.open() ? Error() : Error("cannot open");
    }

    // It can succeed only once on each connection.
    bool createTable()
    {
        return QSqlQuery(QSqlDatabase::database("db")).exec("CREATE TABLE t (n)");
    }
};

/// A controller with one Journal.
struct Fixture
{
    explicit Fixture(const ControllerOptions &options = {}) : controller(options) { }

    Service service() const
    {
        return handle.service("journal", [log = log] { return std::make_unique<Journal>(log); });
    }

    Error start() { return bringUp(controller, {service()}); }
    auto write(Duration timeout = Never) const { return handle.call(&Journal::write, timeout); }

    /// Gives a call that has begun, and holds the thread until the gate opens.
    QFuture<Result<void>> occupy(Duration timeout = Never) const
    {
        const auto call = handle.call(blocksAt(gate), timeout);
        blockUntil([&] { return gate.isReached() || call.isFinished(); });
        return call;
    }

    Log log;
    Gate gate;
    Handle<Journal> handle;
    Controller controller;
};

} // namespace

class tst_Handle : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void callsRunInOrderOnTheWorkersThread()
    {
        Fixture f;
        VERIFY_OK(f.start());
        QCOMPARE(
            resultOf(f.handle.call([](Journal &) { return currentThreadName(); }, Never)).value,
            "journal");
        QList<QFuture<Result<int>>> calls;
        for (int i = 0; i < 500; ++i)
            calls.append(f.write());
        for (int i = 0; i < 500; ++i)
            QCOMPARE(resultOf(calls[i]).value, i + 1);
        QCOMPARE(kindOf(f.handle.call([](Journal &) {}, Never)), Kind::NoError);
    }

    void aContinuationBringsTheResultBack()
    {
        if (UnderThreadSanitizer)
            QSKIP("ThreadSanitizer cannot see the lock under which Qt hands a continuation over");
        Fixture f;
        VERIFY_OK(f.start());
        const Shared<int> received;
        f.write().then(this, [this, received](const Result<int> &result) {
            received.set(QThread::currentThread() == thread() ? result.value.value_or(-1) : -2);
        });
        WAIT_COMPARE(received.get(), 1);
    }

    void functionsAndValuesMayBeMoveOnly()
    {
        Fixture f;
        VERIFY_OK(f.start());
        auto give = [box = std::make_unique<int>(7)](Journal &) mutable { return std::move(box); };
        const auto result = resultOf(f.handle.call(std::move(give), Never));
        VERIFY_OK(result.error);
        QCOMPARE(*result.value.value(), 7);

        const Promise<std::unique_ptr<int>> later;
        const auto call = f.handle.call([later](Journal &) { return later.future(); }, Never);
        later.fulfil(std::make_unique<int>(8));
        QCOMPARE(*resultOf(call).value.value(), 8);
    }

    void aReturnedFutureIsAwaitedWithoutHoldingUpOthers()
    {
        Fixture f;
        VERIFY_OK(f.start());
        const Promise<int> number, dropped;
        const Promise<void> done;
        const auto numberCall = f.handle.call([=](Journal &) { return number.future(); }, Never);
        const auto droppedCall = f.handle.call([=](Journal &) { return dropped.future(); }, Never);
        const auto doneCall = f.handle.call([=](Journal &) { return done.future(); }, Never);
        QCOMPARE(resultOf(f.write()).value, 1);
        QVERIFY(!numberCall.isFinished() && !doneCall.isFinished());
        number.fulfil(42);
        dropped.cancel();
        done.fulfil();
        QCOMPARE(resultOf(numberCall).value, 42);
        QCOMPARE(kindOf(droppedCall), Kind::Cancelled);
        QCOMPARE(kindOf(doneCall), Kind::NoError);
        QCOMPARE(stateOf(f.controller, "journal"), ServiceState::Running);
    }

    void anExceptionEndsTheCallAndFailsTheRun_data()
    {
        QTest::addColumn<bool>("isInFuture");
        QTest::newRow("from the function") << false;
        QTest::newRow("from its future") << true;
    }

    void anExceptionEndsTheCallAndFailsTheRun()
    {
        QFETCH(bool, isInFuture);
        Warnings::expectAbout("boom");
        Fixture f;
        VERIFY_OK(f.start());
        const Promise<int> promise;
        promise.raise();
        const Result<int> result =
            resultOf(isInFuture ? f.handle.call(returns(promise.future()), Never)
                                : f.handle.call(throws<int>(), Never));
        QCOMPARE(result.error.kind(), Kind::Exception);
        QVERIFY(result.error.exception() && !result.value);
        WAIT_COMPARE(stateOf(f.controller, "journal"), ServiceState::Failed);
        QCOMPARE(infoOf(f.controller, "journal").error.kind(), Kind::Exception);
        QCOMPARE(kindOf(f.write()), Kind::Unavailable);
    }

    void withoutARunningWorkerNothingIsQueued()
    {
        Fixture f;
        QCOMPARE(kindOf(f.write()), Kind::Unavailable);
        const auto factory = [log = f.log, gate = f.gate] {
            gate.pass();
            return std::make_unique<Journal>(log);
        };
        VERIFY_OK(launch(f.controller, {f.handle.service("journal", factory)}));
        BLOCK_UNTIL(f.gate.isReached());
        QCOMPARE(kindOf(f.write()), Kind::Unavailable);
        f.gate.open();
        WAIT_COMPARE(stateOf(f.controller, "journal"), ServiceState::Running);
        QCOMPARE(resultOf(f.write()).value, 1);
    }

    void timeoutsPassWhileBothThreadsAreBlocked()
    {
        Fixture f;
        VERIFY_OK(f.start());
        const Stopwatch watch;
        // On a busy machine a short call can expire before it begins.
        QFuture<Result<void>> begun;
        for (Duration timeout = 100ms; !f.gate.isReached() && timeout < Patience; timeout *= 2)
            begun = f.occupy(timeout);
        const auto waiting = f.write(50ms);
        QCOMPARE(kindOf(begun), Kind::Timeout);
        QVERIFY(watch.elapsed() >= 100ms);
        QCOMPARE(kindOf(waiting), Kind::Unavailable);
        f.gate.open();
        QCOMPARE(resultOf(f.write()).value, 1);
        QCOMPARE(kindOf(begun), Kind::Timeout);
    }

    void pastTheLimitCallsAreRefusedAndTheRestUnharmed()
    {
        static_assert(MaxWaitingCalls >= 10'000);
        Fixture f;
        VERIFY_OK(f.start());
        f.occupy();
        QList<QFuture<Result<int>>> calls;
        for (int i = 0; i < MaxWaitingCalls; ++i)
            calls.append(f.write());
        const auto refused = f.write();
        QVERIFY(refused.isFinished());
        f.gate.open();
        QCOMPARE(kindOf(refused), Kind::Unavailable);
        QVERIFY(resultOf(refused).error.message().contains(QString::number(MaxWaitingCalls)));
        for (int i = 0; i < MaxWaitingCalls; ++i)
            QCOMPARE(resultOf(calls[i]).value, i + 1);
        QCOMPARE(resultOf(f.write()).value, MaxWaitingCalls + 1);
    }

    void expiredCallsFreeTheirPlaces()
    {
        Fixture f;
        VERIFY_OK(f.start());
        f.occupy();
        QList<QFuture<Result<int>>> calls;
        for (int i = 0; i < MaxWaitingCalls; ++i)
            calls.append(f.write(20ms));
        for (const auto &call : std::as_const(calls))
            QCOMPARE(kindOf(call), Kind::Unavailable);
        const auto accepted = f.write();
        f.gate.open();
        QCOMPARE(resultOf(accepted).value, 1);
    }

    void callsAcceptedBeforeTheTurnRunBeforeStop()
    {
        Fixture f({.shutdownTimeout = Never});
        const Gate laterStop;
        VERIFY_OK(
            bringUp(f.controller, {f.service(), {.name = "ui", .stop = blocksAt(laterStop)}}));
        f.occupy();
        f.controller.stop();
        BLOCK_UNTIL(laterStop.isReached());
        QFuture<Result<int>> last;
        for (int i = 0; i < 200; ++i)
            last = f.write();
        laterStop.open();
        BLOCK_UNTIL(stateOf(f.controller, "journal") == ServiceState::Stopping);
        const auto late = f.write();
        f.gate.open();
        QCOMPARE(awaitOutcome(f.controller), Outcome());
        QCOMPARE(f.log.text(), "stop after 200");
        QCOMPARE(resultOf(last).value, 200);
        QCOMPARE(kindOf(late), Kind::Unavailable);
    }

    void aPaymentInFlightAtARestartIsUnknownAndNotRepeated()
    {
        Fixture f;
        VERIFY_OK(f.start());
        const Counter sent;
        const Promise<QString> receipt;
        const auto send = [=](Journal &) {
            sent.next();
            return receipt.future();
        };
        const auto payment = f.handle.call(send, Never);
        BLOCK_UNTIL(sent.value() == 1);
        VERIFY_OK(f.controller.restartService("journal"));
        QCOMPARE(kindOf(payment), Kind::Cancelled);
        BLOCK_UNTIL(resultOf(f.write()).value == 1);
        receipt.fulfil(QString("paid"));
        QCOMPARE(shutDown(f.controller), Outcome());
        QCOMPARE(sent.value(), 1);
        QVERIFY(!resultOf(payment).value);
    }

    void waitingCallsDoNotReachTheNextWorker()
    {
        Fixture f;
        VERIFY_OK(f.start());
        f.occupy();
        const auto waiting = f.write();
        VERIFY_OK(f.controller.restartService("journal"));
        f.gate.open();
        BLOCK_UNTIL(!f.log.entries().isEmpty());
        BLOCK_UNTIL(stateOf(f.controller, "journal") == ServiceState::Running);
        QCOMPARE(resultOf(f.write()).value, 1);
        QCOMPARE(f.log.text(), resultOf(waiting).value ? "stop after 1" : "stop after 0");
    }

    void callsToAnAbandonedWorkerFinish()
    {
        Warnings::expectAbout("journal");
        Fixture f({.shutdownTimeout = 100ms});
        VERIFY_OK(f.start());
        const auto begun = f.occupy();
        const auto waiting = f.write();
        QCOMPARE(unfinishedOf(shutDown(f.controller)), "journal Timeout abandoned");
        QCOMPARE(kindOf(begun), Kind::Cancelled);
        QCOMPARE(kindOf(waiting), Kind::Unavailable);
        f.gate.open();
    }

    void aHandleOutlivesItsControllerAndServesAnother()
    {
        Handle<Journal> handle;
        {
            Fixture f;
            VERIFY_OK(f.start());
            handle = f.handle;
            QCOMPARE(resultOf(handle.call(&Journal::write, Never)).value, 1);
        }
        QCOMPARE(kindOf(handle.call(&Journal::write, Never)), Kind::Unavailable);
        Fixture next;
        next.handle = handle;
        VERIFY_OK(next.start());
        QCOMPARE(resultOf(handle.call(&Journal::write, Never)).value, 1);
    }

    void eachOfAHundredRestartsHasAWorkingConnection()
    {
        const Handle<Database> handle;
        Controller controller;
        VERIFY_OK(bringUp(controller,
                          {handle.service("db", [] { return std::make_unique<Database>(); })}));
        for (int run = 0; run < 100; ++run) {
            Result<bool> created;
            BLOCK_UNTIL((created = resultOf(handle.call(&Database::createTable, Never))).value);
            QCOMPARE(created.value, true);
            VERIFY_OK(controller.restartService("db"));
        }
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(QSqlDatabase::connectionNames(), QStringList());
    }

    void aCallThatIsCancelledWhileItWaitsNeverRuns()
    {
        Fixture f;
        VERIFY_OK(f.start());
        f.occupy();
        f.write().cancel();
        const auto next = f.write();
        f.gate.open();
        QCOMPARE(resultOf(next).value, 1);
    }

    void aHandleServesOneServiceAtATime()
    {
        Warnings::expectAbout("already serves 'journal'");
        Fixture f;
        VERIFY_OK(f.start());
        QCOMPARE(resultOf(f.write()).value, 1);
        Controller other;
        VERIFY_OK(launch(other, {f.service()}));
        WAIT_COMPARE(stateOf(other, "journal"), ServiceState::Failed);
        QCOMPARE(infoOf(other, "journal").error.kind(), Kind::InvalidConfiguration);
        QCOMPARE(resultOf(f.write()).value, 2);
    }
};

QTEST_GUILESS_MAIN(tst_Handle)
#include "tst_handle.moc"
