#include "futures.h"
#include "pause.h"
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
        Warnings::expectAbout("A call never ran");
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

    void beforeStartNoCallIsQueued()
    {
        Warnings::expectAbout("A call never ran");
        Fixture f;
        QCOMPARE(kindOf(f.write()), Kind::Unavailable);
        VERIFY_OK(f.controller.addService(f.service()));
        QCOMPARE(kindOf(f.write()), Kind::Unavailable);
        VERIFY_OK(f.controller.start());
        QCOMPARE(resultOf(f.write()).value, 1);
    }

    void aPostWaitsForTheStart()
    {
        Fixture f;
        VERIFY_OK(f.controller.addService(f.service()));
        VERIFY_OK(f.handle.post(&Journal::write));
        VERIFY_OK(f.controller.start());
        QCOMPARE(resultOf(f.write()).value, 2);
    }

    void aPostIsLoggedIfTheStartNeverComes()
    {
        Warnings::expectAbout("A call never ran");
        Fixture f;
        VERIFY_OK(f.controller.addService(f.service()));
        VERIFY_OK(f.handle.post(&Journal::write));
    }

    void anErrorThatTheFunctionGivesIsTheResultsError()
    {
        Fixture f;
        VERIFY_OK(f.start());
        const Error full("disk full");
        const Promise<Error> later;
        later.fulfil(full);
        QCOMPARE(resultOf(f.handle.call(returns(full), Never)), Result<void>{full});
        QCOMPARE(resultOf(f.handle.call(returns(later.future()), Never)), Result<void>{full});
        QCOMPARE(resultOf(f.handle.call(returns(), Never)), Result<void>{});
        QCOMPARE(stateOf(f.controller, "journal"), ServiceState::Running);
    }

    void aFunctionThatRanNeverReadsAsUnavailable()
    {
        Warnings::expectAbout("the bank is away");
        Fixture f;
        VERIFY_OK(f.start());
        const Error away("cannot pay", Error(Kind::Unavailable, "the bank is away"));
        const auto thrower = [away](Journal &) { throw Error(away); };
        for (const auto &call :
             {f.handle.call(returns(away), Never), f.handle.call(thrower, Never)}) {
            const Error error = resultOf(call).error;
            QVERIFY(!error.is(Kind::Unavailable));
            QVERIFY(error.message().endsWith(away.message()));
        }
    }

    void aReceiverGetsTheResultOnItsThread()
    {
        Fixture f;
        VERIFY_OK(f.start());
        RunningThread other;
        other.setObjectName("other");
        auto *receiver = new QObject;
        receiver->moveToThread(&other);
        const Log log;
        f.handle.call(&Journal::write, receiver,
                      [log, box = std::make_unique<int>(7)](const Result<int> &result) {
                          log.add(QString::number(*box + result.value.value_or(0)) + " on "
                                  + currentThreadName());
                      });
        WAIT_COMPARE(log.text(), "8 on other");
        receiver->deleteLater();
    }

    void retryingInTheReceiverDoesNotRecurse()
    {
        Warnings::expectAbout("A call never ran");
        const Handle<Journal> nowhere;
        int answers = 0;
        std::function<void()> attempt = [&] {
            const int before = answers;
            nowhere.call(&Journal::write, this, [&](const Result<int> &result) {
                if (result.error.is(Kind::Unavailable) && ++answers < 1'000)
                    attempt();
            });
            QCOMPARE(answers, before);
        };
        attempt();
        WAIT_COMPARE(answers, 1'000);
        QVERIFY(Warnings::count("never ran") < 10);
    }

    void aReceiverMayBeDestroyedAtAnyMoment()
    {
        Fixture f;
        VERIFY_OK(f.start());
        int late = 0;
        const auto then = [&](const Result<int> &) { ++late; };
        constexpr int Rounds = 500;
        for (int round = 0; round < Rounds; ++round) {
            QObject receiver;
            f.handle.call(&Journal::write, &receiver, then, Never);
            pauseFor(std::chrono::microseconds(round % 50));
        }
        f.handle.call(&Journal::write, nullptr, then, Never);
        QCOMPARE(resultOf(f.write()).value, Rounds + 2);
        QCOMPARE(shutDown(f.controller), Outcome());
        QCOMPARE(late, 0);
    }

    void timeoutsPassWhileBothThreadsAreBlocked()
    {
        Warnings::expectAbout("A call never ran");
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
        Warnings::expectAbout("A call never ran");
        static_assert(MaxWaitingCalls >= 10'000);
        Fixture f;
        VERIFY_OK(f.start());
        f.handle.post(blocksAt(f.gate));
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
        Warnings::expectAbout("A call never ran");
        Fixture f;
        VERIFY_OK(f.start());
        f.handle.post(blocksAt(f.gate));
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
        Warnings::expectAbout("A call never ran");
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

    void aPaymentThatOutlastsTheStopTimeoutIsUnknownAndNotRepeated()
    {
        Warnings::expectAbout("began and did not finish");
        Warnings::allowAbout("did not stop within"); // on a busy machine
        Fixture f;
        Service service = f.service();
        service.stopTimeout = 1s;
        VERIFY_OK(bringUp(f.controller, {service}));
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

    void aCallDuringARestartReachesTheNextWorker()
    {
        Fixture f;
        VERIFY_OK(f.start());
        f.occupy();
        const auto before = f.write();
        VERIFY_OK(f.controller.restartService("journal"));
        const auto during = f.write();
        f.gate.open();
        QCOMPARE(resultOf(before).value, 1);
        QCOMPARE(resultOf(during).value, 1);
        QCOMPARE(f.log.text(), "stop after 1");
    }

    void callsToAnAbandonedWorkerFinish()
    {
        Warnings::expectAbout("journal");
        Fixture f({.shutdownTimeout = 100ms});
        VERIFY_OK(f.start());
        const auto begun = f.occupy();
        const auto waiting = f.write();
        QCOMPARE(unfinishedOf(shutDown(f.controller)),
                 "journal Timeout abandoned, journal Unavailable");
        QCOMPARE(kindOf(begun), Kind::Cancelled);
        QCOMPARE(kindOf(waiting), Kind::Unavailable);
        f.gate.open();
    }

    void aHandleOutlivesItsControllerAndServesAnother()
    {
        Warnings::expectAbout("A call never ran");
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
            QCOMPARE(resultOf(handle.call(&Database::createTable, Never)).value, true);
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
