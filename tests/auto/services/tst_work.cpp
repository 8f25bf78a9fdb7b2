// What becomes of the work that a service has accepted, however its run ends.

#include "futures.h"
#include "helper.h"
#include "testing.h"
#include "workendings.h"

#include <Steward/Handle>
#include <Steward/Supervisor>
#include <Steward/Task>

#include <QtConcurrentRun>

#include <list>

using namespace Testing;
using Kind = Error::Kind;
using enum ServiceState;

namespace {

/// Logs the steps of its life, each with the number of its run.
class Desk : public Worker
{
public:
    Desk(Log log, int run, Shared<Context> shared)
        : m_log(std::move(log)),
          m_run(run),
          m_shared(std::move(shared))
    {
    }
    ~Desk() override { note("deleted"); }

    Error start(Context context) override
    {
        m_shared.set(context);
        return {};
    }

    Error stop(QDeadlineTimer) override
    {
        note("stop");
        return {};
    }

    using Worker::context;
    int run() const { return m_run; }
    void note(const QString &step) { m_log.add(step + ' ' + QString::number(m_run)); }

    void blockAt(const Gate &gate)
    {
        note("began");
        gate.pass();
        note("finished");
    }

    Task<> await(QFuture<void> future)
    {
        note("began");
        co_await future;
        note("finished");
    }

    /// Like await(), for a caller that sees only the future of \a done.
    QFuture<void> promise(const QFuture<void> &future, const Promise<void> &done)
    {
        context().spawn(fulfilAfter(future, done));
        return done.future();
    }

    /// One exchange at a time.
    Task<> ask(QFuture<void> line)
    {
        const auto turn = co_await m_line.lock();
        co_await line;
    }

private:
    Task<> fulfilAfter(QFuture<void> future, Promise<void> done)
    {
        co_await await(future);
        done.fulfil();
    }

    Log m_log;
    int m_run;
    Shared<Context> m_shared;
    TaskMutex m_line;
};

/// A Desk as the test sees it.
struct Office
{
    Service service(const QString &name) const
    {
        return handle.service(name, [log = log, runs = runs, context = context] {
            return std::make_unique<Desk>(log, runs.next(), context);
        });
    }

    QFuture<Result<int>> askForRun(std::optional<Duration> timeout = Never) const
    {
        return handle.call(&Desk::run, timeout);
    }

    QFuture<Result<void>> await(const Promise<void> &promise, Duration timeout = Never) const
    {
        return handle.call([future = promise.future()](Desk &desk) { return desk.await(future); },
                           timeout);
    }

    QFuture<Result<void>> ask(const Promise<void> &line) const
    {
        return handle.call([future = line.future()](Desk &desk) { return desk.ask(future); },
                           Never);
    }

    void fail(const Error &error = Error("broken")) const { context.get().fail(error); }

    Handle<Desk> handle;
    Log log;
    Counter runs;
    Shared<Context> context;
};

template <class T>
int countOf(const QList<QFuture<Result<T>>> &calls, const std::type_identity_t<Result<T>> &result)
{
    for (const QFuture<Result<T>> &call : calls) {
        if (!blockUntil([&] { return call.isFinished(); }))
            return -1;
    }
    return int(std::ranges::count(calls, result, resultOf<Result<T>>));
}

void workAt(const Gate &gate, const Shared<Desk *> &desk)
{
    desk.get()->blockAt(gate);
}

Task<> workUntil(QFuture<void> future, Shared<Desk *> desk)
{
    co_await desk.get()->await(future);
}

/// One piece of work, in a service and a group of its own, so that many can end side by side.
class Trial
{
public:
    Trial(Ending ending, Sort sort, const QString &name, bool waits)
        : name((waits ? "waiting " : "begun ") + name),
          waits(waits),
          m_ending(ending),
          m_sort(sort),
          m_controller({.shutdownTimeout = ending == Ending::ShutdownPastBudget ? 500ms : Never})
    {
    }
    ~Trial() { release(); }

    Error launch()
    {
        Service service = m_office.service(name);
        service.dependsOn = {"database"};
        service.restartPolicy = retry(1);
        service.probeInterval = service.probeTimeout = Never;
        service.isExpectedError = [](const Error &error) { return error == Error("closed"); };
        if (m_ending == Ending::StopTimeoutPassed)
            service.stopTimeout = 300ms;
        if (m_ending == Ending::Failure || m_ending == Ending::Exception)
            service.stopTimeout = Never;
        if (m_ending == Ending::HealthThreshold) {
            // A thread that is blocked can only fail its probe by being late.
            service.probeTimeout = 200ms;
            service.startTimeout = Never;
            service.restartPolicy.healthFailureThreshold = 1;
            service.status = [isSick = m_isSick, runs = m_office.runs] {
                return isSick.get() && runs.value() == 1 ? CheckResult(Error("sick"))
                                                         : CheckResult();
            };
        }
        const Service database{
            .name = "database", .start = sharesContext(m_database), .restartPolicy = retry(1)};
        if (m_ending != Ending::Detach)
            return Testing::launch(m_controller, {database, service});
        for (const Service &child : {database, service}) {
            if (Error error = m_supervisor.attach(child))
                return error;
        }
        return m_supervisor.start();
    }

    bool isUp()
    {
        return state() == Running && (m_ending == Ending::Detach || m_controller.isReady());
    }

    void submit()
    {
        const Handle<Desk> &handle = m_office.handle;
        const Shared<Desk *> desk;
        handle.post([desk](Desk &current) { desk.set(&current); });
        if (waits)
            handle.post(blocksAt(m_gate));

        const QFuture<void> go = m_go.future();
        const auto blocking = [gate = m_gate](Desk &desk) { desk.blockAt(gate); };
        switch (m_sort) {
        case Sort::Call:
            m_call = handle.call(blocking, Never);
            break;
        case Sort::FutureCall:
            m_call = handle.call([go, done = m_done](Desk &desk) { return desk.promise(go, done); },
                                 Never);
            break;
        case Sort::TaskCall:
            m_call = m_office.await(m_go);
            break;
        case Sort::Post:
            handle.post(blocking);
            break;
        case Sort::TaskPost:
            handle.post(&Desk::await, go);
            break;
        case Sort::TryCall:
            m_call = handle.tryCall(blocking, Never);
            break;
        case Sort::ContextPost:
            m_office.context.get().post(std::bind_front(workAt, m_gate, desk));
            break;
        case Sort::Spawn:
            m_office.context.get().spawn(workUntil(go, desk), Never);
            break;
        }
    }

    bool isInPlace() const { return waits ? m_gate.isReached() : m_office.log.contains("began 1"); }

    void end()
    {
        switch (m_ending) {
        case Ending::Restart:
        case Ending::StopTimeoutPassed:
            VERIFY_OK(m_controller.restartService(name));
            break;
        case Ending::SwitchOff:
            m_request = m_controller.stopService(name);
            break;
        case Ending::Detach:
            m_request = m_supervisor.detach(name);
            break;
        case Ending::DependencySwitchedOff:
            m_request = m_controller.stopService("database");
            break;
        case Ending::DependencyFailed:
            m_database.get().fail(Error("broken"));
            break;
        case Ending::HealthThreshold:
            m_isSick.set(true);
            m_controller.refreshHealth();
            break;
        case Ending::Failure:
            m_office.fail();
            break;
        case Ending::Exception:
            m_alarm = m_office.context.get().setAlarm(QDeadlineTimer(0), throws<void>());
            break;
        case Ending::Completion:
            m_office.context.get().complete();
            break;
        case Ending::ExpectedError:
            m_office.fail(Error("closed"));
            break;
        case Ending::Shutdown:
        case Ending::ShutdownPastBudget:
            m_controller.stop();
            break;
        }
    }

    /// Whether the ending has gone as far as it can while the work is unfinished.
    bool hasGoneAhead(Fate ofBegunWork)
    {
        if (m_ending == Ending::ShutdownPastBudget && !m_controller.outcome())
            return false;
        if (ofBegunWork == Fate::IsCutShort && !blocksItsThread())
            return m_office.log.contains("deleted 1");
        if (m_ending == Ending::StopTimeoutPassed)
            return infoOf(m_controller, name).stopError.isError();
        return state() == Stopping || state() == Abandoned;
    }

    void release()
    {
        m_gate.open();
        if (!m_go.future().isFinished())
            m_go.fulfil();
    }

    bool hasSettled()
    {
        if (!m_office.log.contains("deleted 1") || (m_request && !m_request->isFinished()))
            return false;
        if (m_ending == Ending::Shutdown)
            return m_controller.outcome().has_value();
        return runsAgain() ? m_office.runs.value() == 2 && state() == Running : state() != Stopping;
    }

    /// What the Worker, the caller and the group's owner saw.
    QString story()
    {
        const bool isReported = infoOf(group(), name).stopError
                                || (m_request && resultOf(*m_request))
                                || !m_controller.outcome().value_or(Outcome()).isComplete();
        const Kind answer = m_call ? kindOf(*m_call) : Kind::NoError;
        if (runsAgain())
            resultOf(m_office.askForRun()); // which comes after the work
        if (m_office.log.contains("began 2"))
            blockUntil([this] { return m_office.log.contains("finished 2"); });
        QStringList steps = m_office.log.entries();
        steps.removeOne("deleted 1");
        if (m_ending == Ending::ShutdownPastBudget)
            steps.removeOne("stop 1"); // there may be no time left for it
        return storyOf(steps.join(", "), answer, isReported);
    }

    QString storyOf(Fate fate) const
    {
        const bool isAbandoned = m_ending == Ending::ShutdownPastBudget;
        const bool isLate = isAbandoned || m_ending == Ending::StopTimeoutPassed;
        const QString stop = isAbandoned ? "" : ", stop 1";
        const bool belongsToItsRun =
            m_sort == Sort::TryCall || m_sort == Sort::ContextPost || m_sort == Sort::Spawn;

        if (fate == Fate::FinishesBeforeStop)
            return storyOf("began 1, finished 1, stop 1", Kind::NoError, false);
        // Nothing can interrupt a function.
        if (fate == Fate::IsCutShort && blocksItsThread()) {
            return storyOf("began 1, finished 1" + stop,
                           isAbandoned ? Kind::Cancelled : Kind::NoError, isLate);
        }
        if (fate == Fate::IsCutShort)
            return storyOf("began 1" + stop, Kind::Cancelled, true);
        if (fate == Fate::GoesToTheNextRun && !belongsToItsRun)
            return storyOf("stop 1, began 2, finished 2", Kind::NoError, isLate);
        return storyOf(stop.mid(2), Kind::Unavailable, true);
    }

    const QString name;
    const bool waits;

private:
    QString storyOf(const QString &steps, Kind answer, bool isReported) const
    {
        return name + ": " + steps + (m_call ? "; gives " + nameOf(answer) : QString())
               + (isReported ? "; is reported" : "");
    }

    bool blocksItsThread() const
    {
        return waits || m_sort == Sort::Call || m_sort == Sort::Post || m_sort == Sort::TryCall
               || m_sort == Sort::ContextPost;
    }

    bool runsAgain() const
    {
        using enum Ending;
        return QList{Restart, DependencyFailed, HealthThreshold,
                     Failure, Exception,        StopTimeoutPassed}
            .contains(m_ending);
    }

    ServiceGroup &group()
    {
        return m_ending == Ending::Detach ? static_cast<ServiceGroup &>(m_supervisor)
                                          : m_controller;
    }
    ServiceState state() { return stateOf(group(), name); }

    const Ending m_ending;
    const Sort m_sort;
    const Office m_office;
    const Gate m_gate;
    const Promise<void> m_go, m_done;
    const Shared<Context> m_database;
    const Shared<bool> m_isSick;
    std::optional<QFuture<Result<void>>> m_call;
    std::optional<QFuture<Error>> m_request;
    Context::Alarm m_alarm;
    Controller m_controller;
    Supervisor m_supervisor;
};

Task<> awaitJob(Desk *desk, Gate gate)
{
    const QFuture<void> job = QtConcurrent::run(&Desk::blockAt, desk, gate);
    co_await job;
}

} // namespace

class tst_Work : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void everySortOfWorkEndsAlike_data() { addEndingsOfWork(); }

    void everySortOfWorkEndsAlike()
    {
        QFETCH(Ending, ending);
        QFETCH(Fate, begun);
        QFETCH(Fate, waiting);
        if (waiting != Fate::FinishesBeforeStop) {
            Warnings::allowAbout("");
            Warnings::expectAbout("never ran");
        }
        if (begun == Fate::IsCutShort && ending != Ending::ShutdownPastBudget)
            Warnings::expectAbout("began and did not finish");

        std::list<Trial> trials;
        for (const auto &[sort, name] : Sorts) {
            // A call that blocks within its timeout is busy, and reaches no threshold.
            if (ending != Ending::HealthThreshold || (sort != Sort::Call && sort != Sort::TryCall))
                VERIFY_OK(trials.emplace_back(ending, sort, name, false).launch());
            VERIFY_OK(trials.emplace_back(ending, sort, name, true).launch());
        }
        for (Trial &trial : trials) {
            QVERIFY2(blockUntil([&] { return trial.isUp(); }), qPrintable(trial.name));
            trial.submit();
            QVERIFY2(blockUntil([&] { return trial.isInPlace(); }), qPrintable(trial.name));
        }
        for (Trial &trial : trials)
            trial.end();
        for (Trial &trial : trials)
            QVERIFY2(blockUntil([&] { return trial.hasGoneAhead(begun); }), qPrintable(trial.name));
        linger(30ms);
        for (Trial &trial : trials)
            trial.release();
        for (Trial &trial : trials) {
            QVERIFY2(blockUntil([&] { return trial.hasSettled(); }), qPrintable(trial.name));
            QCOMPARE(trial.story(), trial.storyOf(trial.waits ? waiting : begun));
        }
    }

    void aWorkerOutlivesItsConcurrentJob_data()
    {
        QTest::addColumn<bool>("isAwaitedByATask");
        QTest::addColumn<bool>("isCancelled");
        QTest::newRow("returned") << false << false;
        QTest::newRow("awaited") << true << false;
        QTest::newRow("returned, and the call cancelled") << false << true;
        QTest::newRow("awaited, and the call cancelled") << true << true;
    }

    void aWorkerOutlivesItsConcurrentJob()
    {
        if (UnderThreadSanitizer)
            QSKIP("ThreadSanitizer cannot follow Qt's thread pool");
        QFETCH(bool, isAwaitedByATask);
        QFETCH(bool, isCancelled);
        Warnings::expectAbout("broken");
        Warnings::allowAbout("did not finish");
        const Office office;
        const Gate gate;
        Service service = office.service("desk");
        service.stopTimeout = Never;
        Controller controller;
        const auto release = qScopeGuard([&] { gate.open(); });
        VERIFY_OK(bringUp(controller, {service}));
        const auto returnJob = [gate](Desk &desk) {
            return QtConcurrent::run(&Desk::blockAt, &desk, gate);
        };
        const auto returnTask = [gate](Desk &desk) { return awaitJob(&desk, gate); };
        auto call = isAwaitedByATask ? office.handle.call(returnTask, Never)
                                     : office.handle.call(returnJob, Never);
        BLOCK_UNTIL(gate.isReached());
        if (isCancelled) {
            call.cancel();
            linger(30ms);
        }

        office.fail();
        BLOCK_UNTIL(office.log.contains("stop 1"));
        linger(50ms);
        QCOMPARE(office.log.text(), "began 1, stop 1");
        gate.open();
        WAIT_COMPARE(office.log.text(), "began 1, stop 1, finished 1, deleted 1");
        WAIT_COMPARE(stateOf(controller, "desk"), Failed);
    }

    void aConcurrentJobThatOutlastsTheShutdownMakesItsRunStuck()
    {
        if (UnderThreadSanitizer)
            QSKIP("ThreadSanitizer cannot follow Qt's thread pool");
        Warnings::expectAbout("desk");
        const Office office;
        const Gate gate;
        Controller controller({.shutdownTimeout = 200ms});
        const auto release = qScopeGuard([&] { gate.open(); });
        VERIFY_OK(bringUp(controller, {office.service("desk")}));
        office.handle.post(
            [gate](Desk &desk) { return QtConcurrent::run(&Desk::blockAt, &desk, gate); });
        BLOCK_UNTIL(gate.isReached());
        QVERIFY(unfinishedOf(shutDown(controller)).contains("desk Timeout abandoned"));
        QVERIFY(!office.log.contains("deleted 1"));
        gate.open();
        BLOCK_UNTIL(office.log.contains("deleted 1"));
        QCOMPARE(office.log.text("ed"), "finished 1, deleted 1");
    }

    // Side by side, as each has to outlast 5 s of real time.
    void longPaymentsAndAMovingBacklogOutlastTheDefaultTimeouts()
    {
        Warnings::expectAbout("expired while it waited");
        const Office restarted, dependant, busy, hung;
        const Promise<void> approval;
        const Gate gate;
        Service till = dependant.service("dependant");
        till.dependsOn = {"terminal"};
        Controller controller;
        const auto release = qScopeGuard([&] { gate.open(); });
        VERIFY_OK(bringUp(controller, {restarted.service("restarted"), idle("terminal"), till,
                                       busy.service("busy"), hung.service("hung")}));
        const QList payments{restarted.await(approval, 90s), dependant.await(approval, 90s)};
        BLOCK_UNTIL(restarted.log.contains("began 1") && dependant.log.contains("began 1"));
        VERIFY_OK(controller.restartService("restarted"));
        const QFuture<Error> switchedOff = controller.stopService("terminal");
        hung.handle.post(blocksAt(gate));
        const auto behindAHang = hung.askForRun(std::nullopt);

        QList<QFuture<Result<void>>> saves;
        for (int save = 0; save < 56; ++save)
            saves.append(busy.handle.call([](Desk &) { std::this_thread::sleep_for(100ms); }));
        QCOMPARE(countOf(saves, {}), 56);
        QCOMPARE(kindOf(behindAHang), Kind::Unavailable);

        approval.fulfil();
        QCOMPARE(countOf(payments, {}), 2);
        VERIFY_OK(resultOf(switchedOff));
        QCOMPARE(resultOf(restarted.askForRun()).value, 2);
        for (const Office *office : {&restarted, &dependant})
            QCOMPARE(office->log.text(), "began 1, finished 1, stop 1, deleted 1");
    }

    void nobodyWaitsForWorkThatIsPastItsTimeout()
    {
        Warnings::expectAbout("began and did not finish");
        const Office office;
        const Promise<void> never;
        Controller controller;
        VERIFY_OK(bringUp(controller, {office.service("desk")}));
        office.context.get().spawn(
            [](Log log, QFuture<void> future) -> Task<> {
                log.add("began");
                co_await future;
            }(office.log, never.future()),
            100ms);
        BLOCK_UNTIL(office.log.contains("began"));
        QCOMPARE(resultOf(controller.stopService("desk")).kind(), Kind::Cancelled);
    }

    void aStopSaysWhatItWaitsFor()
    {
        const Office office;
        const Promise<void> answer;
        Controller controller;
        VERIFY_OK(bringUp(controller, {office.service("desk")}));
        const QList calls{office.await(answer), office.await(answer)};
        BLOCK_UNTIL(office.log.count("began 1") == 2);
        const QFuture<Error> switchedOff = controller.stopService("desk");
        WAIT_UNTIL(
            infoOf(controller, "desk").healthMessage.contains("waiting for 2 calls to finish"));
        answer.fulfil();
        VERIFY_OK(resultOf(switchedOff));
        QVERIFY(!infoOf(controller, "desk").healthMessage.contains("waiting"));
    }

    void aFloodOfTaskCallsIsRefusedAndFailsNothing()
    {
        Warnings::expectAbout("MaxWaitingCalls");
        const Office modem;
        const Promise<void> line;
        Controller controller;
        VERIFY_OK(bringUp(controller, {modem.service("modem")}));
        QList<QFuture<Result<void>>> accepted;
        for (int call = 0; call < MaxWaitingCalls; ++call)
            accepted.append(modem.ask(line));
        for (int call = MaxWaitingCalls; call < 25'000; ++call)
            QCOMPARE(kindOf(modem.ask(line)), Kind::Unavailable);
        line.fulfil();
        QCOMPARE(countOf(accepted, {}), MaxWaitingCalls);
        QCOMPARE(resultOf(modem.askForRun()).value, 1);
        QCOMPARE(shutDown(controller), Outcome());
    }

    void aFullWorkerThatFinishesNothingBecomesUnhealthy()
    {
        Warnings::allowAbout("modem");
        const auto clock = std::make_shared<Test::ManualClock>();
        const Office modem;
        const Promise<void> line;
        Service service = modem.service("modem");
        service.probeTimeout = Never;
        Controller controller({.clock = clock});
        VERIFY_OK(bringUp(controller, {service}));
        QList<QFuture<Result<void>>> calls;
        // In batches, as a slow machine takes longer to begin them all than the clock will wait.
        for (int batch = 1; calls.size() < MaxWaitingCalls; ++batch) {
            for (int call = 0; call < 512 && calls.size() < MaxWaitingCalls; ++call)
                calls.append(modem.ask(line));
            modem.handle.post(&Desk::note, "batch");
            BLOCK_UNTIL(modem.log.count("batch 1") == batch);
        }
        clock->advance(29s);
        QCOMPARE(controller.health(), Health::Ok);
        clock->advance(1s);
        QCOMPARE(controller.health(), Health::Unhealthy);
        QVERIFY(infoOf(controller, "modem").healthMessage.contains("its queue is full"));

        line.fulfil();
        QCOMPARE(countOf(calls, {}), MaxWaitingCalls);
        WAIT_COMPARE(controller.health(), Health::Ok);
        QCOMPARE(modem.runs.value(), 1);
    }

    void callsBehindAFailedDatabaseAreKept_data()
    {
        QTest::addColumn<bool>("quits");
        QTest::newRow("until it is back") << false;
        QTest::newRow("until a quit") << true;
    }

    void callsBehindAFailedDatabaseAreKept()
    {
        QFETCH(bool, quits);
        Warnings::expectAbout("broken");
        Warnings::allowAbout("never ran");
        const Office database, client;
        const Gate gate;
        const Shared<Kind> flushed(Kind::NoError);
        Service first = database.service("database");
        first.restartPolicy = retry(1, Never);
        Service second = client.service("client");
        second.dependsOn = {"database"};
        second.stop = [=](QDeadlineTimer) {
            flushed.set(kindOf(database.askForRun()));
            return Error();
        };
        Controller controller({.shutdownTimeout = Never});
        const auto release = qScopeGuard([&] { gate.open(); });
        VERIFY_OK(bringUp(controller, {first, second}));
        client.handle.post(blocksAt(gate));
        BLOCK_UNTIL(gate.isReached());
        QList<QFuture<Result<int>>> calls;
        for (int call = 0; call < 500; ++call)
            calls.append(client.askForRun());
        database.fail();
        BLOCK_UNTIL(stateOf(controller, "client") == Stopping);

        if (quits) {
            controller.stop();
            gate.open();
            const Outcome outcome = awaitOutcome(controller);
            for (const auto &call : std::as_const(calls))
                QCOMPARE(kindOf(call), Kind::Unavailable);
            QCOMPARE(unfinishedOf(outcome), "client Unavailable");
        } else {
            gate.open();
            BLOCK_UNTIL(stateOf(controller, "database") == Backoff);
            QCOMPARE(flushed.get(), Kind::Unavailable);
            QVERIFY(!calls.first().isFinished());
            VERIFY_OK(controller.restartService("database"));
            QCOMPARE(countOf(calls, {.value = 2}), 500);
        }
    }

    void aPostWaitsThroughAnOutageAndATryCallDoesNot()
    {
        Warnings::expectAbout("broken");
        Warnings::expectAbout("A call never ran");
        const Office office;
        Service service = office.service("desk");
        service.restartPolicy = retry(1, Never);
        Controller controller;
        VERIFY_OK(bringUp(controller, {service}));
        QCOMPARE(resultOf(office.handle.tryCall(&Desk::run, Never)).value, 1);
        office.fail();
        BLOCK_UNTIL(stateOf(controller, "desk") == Backoff);

        const auto command = [](Desk &desk) { desk.note("command"); };
        QCOMPARE(kindOf(office.handle.tryCall(command, Never)), Kind::Unavailable);
        std::optional<Kind> heard;
        office.handle.tryCall(command, this,
                              [&](const Result<void> &result) { heard = result.error.kind(); });
        QVERIFY(!heard);
        WAIT_UNTIL(heard == Kind::Unavailable);
        QVERIFY(!office.handle.post(&Desk::note, "post"));
        VERIFY_OK(controller.restartService("desk"));
        QCOMPARE(resultOf(office.askForRun()).value, 2);
        QCOMPARE(office.log.text(), "stop 1, deleted 1, post 2");
    }

    void cancellingAFutureDropsACallThatWaits()
    {
        const Office office;
        const Gate gate;
        Controller controller;
        VERIFY_OK(bringUp(controller, {office.service("desk")}));
        office.handle.post(blocksAt(gate));
        auto call = office.handle.call([](Desk &desk) { desk.note("called"); }, Never);
        call.cancel();
        const bool finishesMeanwhile = blockUntil([&] { return call.isFinished(); });
        gate.open();
        QVERIFY(finishesMeanwhile);
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(office.log.text(), "stop 1, deleted 1");
    }

    void cancellingAFutureDestroysATaskThatHasBegun()
    {
        const Office modem;
        const Promise<void> silent, answering;
        answering.fulfil();
        Controller controller;
        VERIFY_OK(bringUp(controller, {modem.service("modem")}));
        auto holder = modem.ask(silent);
        const auto next = modem.ask(answering);
        QCOMPARE(resultOf(modem.askForRun()).value, 1);
        QVERIFY(!next.isFinished());
        holder.cancel();
        QCOMPARE(kindOf(next), Kind::NoError);
        BLOCK_UNTIL(holder.isFinished());
        QCOMPARE(shutDown(controller), Outcome());
    }

    void aPostKeepsItsArguments()
    {
        const Office office;
        const Gate gate;
        Controller controller;
        VERIFY_OK(bringUp(controller, {office.service("desk")}));
        office.handle.post(blocksAt(gate));
        std::string text = "copied";
        office.handle.post([](Desk &desk, std::string &kept) { desk.note(kept.c_str()); }, text);
        text = "changed";
        office.handle.post([](Desk &desk, std::unique_ptr<int> first,
                              int second) { desk.note(QString::number(*first + second)); },
                           std::make_unique<int>(40), 2);
        gate.open();
        WAIT_COMPARE(office.log.text(), "copied 1, 42 1");
    }

    void aPostIsRefusedIfNoRunIsComing()
    {
        Warnings::expectAbout("A call never ran");
        const Office office;
        QCOMPARE(office.handle.post(&Desk::note, "early").kind(), Kind::Unavailable);
        Controller controller;
        VERIFY_OK(bringUp(controller, {office.service("desk")}));
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(office.handle.post(&Desk::note, "late").kind(), Kind::Unavailable);
        QCOMPARE(office.log.text(), "stop 1, deleted 1");
    }

    void aPostPastTheLimitIsRefusedAndTheOthersRun()
    {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
        QSKIP("A million posts take too long under a sanitizer.");
#endif
        Warnings::expectAbout("MaxWaitingPosts");
        const Office office;
        const Counter ran;
        Controller controller;
        VERIFY_OK(controller.addService(office.service("desk")));
        const auto count = [&ran](Desk &) { ran.next(); };
        for (int i = 0; i < MaxWaitingPosts; ++i)
            VERIFY_OK(office.handle.post(count));
        QCOMPARE(office.handle.post(count).kind(), Kind::Unavailable);

        VERIFY_OK(controller.start());
        // In steps, so that the test needs progress and not speed.
        constexpr int Step = MaxWaitingPosts / 64;
        for (int due = Step; due <= MaxWaitingPosts; due += Step)
            BLOCK_UNTIL(ran.value() >= due);
        QCOMPARE(resultOf(office.askForRun()).value, 1);
        QCOMPARE(ran.value(), MaxWaitingPosts);
    }

    void theErrorOfAPostIsLoggedAndItsExceptionFailsTheRun()
    {
        Warnings::expectAbout(R"(could not carry out a post: "disk full")");
        Warnings::expectAbout(R"(could not carry out a post: "no paper")");
        Warnings::expectAbout("boom");
        const Office office;
        Controller controller;
        VERIFY_OK(bringUp(controller, {office.service("desk")}));
        office.handle.post(returns(Error("disk full")));
        office.handle.post([](Desk &) -> Task<Error> { co_return Error("no paper"); });
        QCOMPARE(resultOf(office.askForRun()).value, 1);
        office.handle.post(throws<void>());
        WAIT_COMPARE(stateOf(controller, "desk"), Failed);
        QVERIFY(infoOf(controller, "desk").error.is(Kind::Exception));
        shutDown(controller);
    }

    void aClientThatNoticesFirstComesBackWithItsDependency_data()
    {
        QTest::addColumn<int>("maxRestarts");
        QTest::addColumn<Kind>("kind");
        QTest::newRow("from Failed") << 0 << Kind::Failure;
        QTest::newRow("from Backoff") << 1 << Kind::Failure;
        QTest::newRow("unless its error is permanent") << 1 << Kind::Permanent;
    }

    void aClientThatNoticesFirstComesBackWithItsDependency()
    {
        QFETCH(int, maxRestarts);
        QFETCH(Kind, kind);
        Warnings::expectAbout("socket closed");
        Warnings::expectAbout("broken");
        const auto clock = std::make_shared<Test::ManualClock>();
        const Office server, client;
        Service first = server.service("server");
        first.restartPolicy = retry(1, 1s);
        Service second = client.service("client");
        second.dependsOn = {"server"};
        if (maxRestarts > 0)
            second.restartPolicy = retry(maxRestarts, Never);
        Controller controller({.clock = clock});
        VERIFY_OK(bringUp(controller, {first, second}));
        client.fail(Error(kind, "socket closed"));
        BLOCK_UNTIL(stateOf(controller, "client") == Failed
                    || stateOf(controller, "client") == Backoff);
        server.fail();
        clock->advance(1s);
        QCOMPARE(server.runs.value(), 2);
        WAIT_COMPARE(stateOf(controller, "client"), kind == Kind::Permanent ? Failed : Running);
        QCOMPARE(infoOf(controller, "client").restartCount, 0);
    }

    void aCriticalClientWhoseDependencyIsWellStillStopsTheController()
    {
        Warnings::expectAbout("broken");
        const Office client;
        Service service = client.service("client");
        service.dependsOn = {"server"};
        service.importance = Importance::Critical;
        Controller controller;
        VERIFY_OK(bringUp(controller, {idle("server"), service}));
        const Stopwatch watch;
        client.fail();
        QCOMPARE(awaitOutcome(controller).cause, Outcome::Cause::GaveUp);
        QVERIFY(watch.elapsed() >= 900ms);
    }

    void aFailedHelperIsEndedWithoutWaitingForItsDependants()
    {
        Warnings::allowAbout("helper");
        const Office client;
        const Promise<void> answer;
        const Shared<Context> context;
        const Counter ended;
        Service helper = Helper().service({"cat"});
        helper.start = sharesContext(context);
        helper.stop = [ended](QDeadlineTimer) { // after the program has ended
            ended.next();
            return Error();
        };
        Service service = client.service("client");
        service.dependsOn = {"helper"};
        Controller controller;
        VERIFY_OK(bringUp(controller, {helper, service}));
        const auto call = client.await(answer);
        BLOCK_UNTIL(client.log.contains("began 1"));
        context.get().fail(Error("hung"));
        BLOCK_UNTIL(ended.value() == 1);
        QCOMPARE(stateOf(controller, "client"), Stopping);
        answer.fulfil();
        QCOMPARE(kindOf(call), Kind::NoError);
    }

    void aStuckServiceDoesNotCostACriticalOneItsFlush()
    {
        Warnings::expectAbout("stuck");
        const Office store;
        const Gate gate;
        Service critical = store.service("store");
        critical.importance = Importance::Critical;
        Controller controller({.shutdownTimeout = Never});
        const auto release = qScopeGuard([&] { gate.open(); });
        // It has the default of 5 s, as a stopTimeout of its own would also end its turn.
        VERIFY_OK(bringUp(controller, {critical, {.name = "stuck", .stop = blocksAt(gate)}}));
        QCOMPARE(resultOf(controller.stopService("stuck")).kind(), Kind::Timeout);
        BLOCK_UNTIL(infoOf(controller, "stuck").stopError);
        controller.stop();
        BLOCK_UNTIL(store.log.contains("stop 1"));
        gate.open();
        QCOMPARE(unfinishedOf(awaitOutcome(controller)), "stuck Timeout");
    }

    void aServiceWhoseProbeHasTimedOutGetsOnlyItsShareOfAShutdown()
    {
        Warnings::allowAbout("hung");
        const Shared<Context> context;
        const Gate gate;
        const Service hung{.name = "hung",
                           .start = sharesContext(context),
                           .status = blocksAt<CheckResult>(gate),
                           .probeTimeout = 20ms};
        Controller controller({.shutdownTimeout = 1h});
        const auto release = qScopeGuard([&] { gate.open(); });
        VERIFY_OK(bringUp(controller, {idle("store"), hung}));
        BLOCK_UNTIL(gate.isReached() && infoOf(controller, "hung").health == Health::Unhealthy);
        controller.stop();
        BLOCK_UNTIL(context.get().isCancelled());
        QVERIFY(context.get().stopDeadline().remainingTimeAsDuration() <= 31min);
    }

    void aNameThatIsBeingDetachedCanBeAttachedAgain()
    {
        const Office device;
        const Gate gate;
        Service unplugged = device.service("device");
        unplugged.stop = blocksAt(gate);
        unplugged.stopTimeout = Never;
        Supervisor supervisor;
        const auto release = qScopeGuard([&] { gate.open(); });
        VERIFY_OK(supervisor.attach(unplugged));
        VERIFY_OK(supervisor.start());
        QCOMPARE(resultOf(device.askForRun()).value, 1);
        const QFuture<Error> detached = supervisor.detach("device");
        BLOCK_UNTIL(gate.isReached());

        VERIFY_OK(supervisor.attach(device.service("device")));
        QVERIFY(!device.handle.post(&Desk::note, "post"));
        const auto call = device.askForRun();
        linger(30ms);
        QCOMPARE(device.runs.value(), 1);
        gate.open();
        VERIFY_OK(resultOf(detached));
        QCOMPARE(resultOf(call).value, 2);
        QCOMPARE(device.log.text(), "stop 1, deleted 1, post 2");
        QCOMPARE(supervisor.services().size(), 1);
    }
};

QTEST_GUILESS_MAIN(tst_Work)
#include "tst_work.moc"
