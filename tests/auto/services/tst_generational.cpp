#include "futures.h"
#include "testing.h"
#include "threads.h"

#include <Steward/Generational>
#include <Steward/Supervisor>

using namespace Testing;
using Kind = Error::Kind;

namespace {

struct Pool
{
    Pool(Log log, int number) : log(std::move(log)), number(number) { note("build"); }
    ~Pool() { note("destroy"); }
    Q_DISABLE_COPY_MOVE(Pool)

    void note(const QString &step) const
    {
        log.add(QString("%1 %2 on %3").arg(step).arg(number).arg(currentThreadName()));
    }

    Log log;
    int number;
};

using Pools = Generational<Pool>;

/// Builds numbered pools, and gives each step the result of the function for it.
Pools::Callbacks tracedPools(const Log &log, const std::function<Error()> &afterBuild = returns(),
                             const std::function<Error()> &afterRelease = returns())
{
    const auto build = [=, builds = Counter()](const Context &, std::unique_ptr<Pool> &built) {
        built = std::make_unique<Pool>(log, builds.next());
        return afterBuild();
    };
    const auto release = [=](const Pool &pool, QDeadlineTimer) {
        pool.note("release");
        return afterRelease();
    };
    return {.build = build, .release = release};
}

/// The number of the pool in use, or 0 if it is Unavailable.
int numberIn(Pools &pools)
{
    int number = 0;
    const Error error = pools.use([&](const Pool &pool) {
        number = pool.number;
        return Error();
    });
    return !error || error.kind() == Kind::Unavailable ? number : -1;
}

/// Holds a lease on another thread, until it is ended or destroyed.
class Lease
{
public:
    explicit Lease(Pools &pools) : m_thread([&] { m_result = pools.use(blocksAt(m_gate)); })
    {
        blockUntil([&] { return m_gate.isReached(); });
    }
    ~Lease() { m_gate.open(); }

    Error end()
    {
        m_gate.open();
        m_thread.join();
        return m_result;
    }

private:
    Gate m_gate;
    Error m_result;
    std::jthread m_thread;
};

} // namespace

class tst_Generational : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void eachRunHasAFreshResourceWithAHigherGeneration()
    {
        const Log log;
        Pools pools(tracedPools(log));
        Controller controller;
        VERIFY_OK(bringUp(controller, {pools.asService("db")}));
        QCOMPARE(numberIn(pools), 1);
        const quint64 first = pools.generation();
        QVERIFY(first > 0);
        VERIFY_OK(controller.restartService("db"));
        QVERIFY(numberIn(pools) != 1);
        WAIT_COMPARE(numberIn(pools), 2);
        QVERIFY(pools.generation() > first);
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(numberIn(pools), 0);
        QCOMPARE(pools.generation(), 0U);
        QCOMPARE(log.text(), "build 1 on db, release 1 on db, destroy 1 on db, "
                             "build 2 on db, release 2 on db, destroy 2 on db");
    }

    void copiesShareTheResource()
    {
        Pools pools(tracedPools(Log()));
        Pools assigned(tracedPools(Log()));
        assigned = pools;
        Controller controller;
        VERIFY_OK(bringUp(controller, {Pools(pools).asService("db")}));
        QCOMPARE(numberIn(pools), 1);
        QCOMPARE(numberIn(assigned), 1);
    }

    void useRunsOnTheCallersThreadAndNeverFailsTheRun()
    {
        Warnings::expectAbout("boom");
        Pools pools(tracedPools({}));
        Controller controller;
        VERIFY_OK(bringUp(controller, {pools.asService("db")}));
        QCOMPARE(pools.use([this](Pool &) {
            return Error(QThread::currentThread() == thread() ? "here" : "elsewhere");
        }),
                 Error("here"));
        QCOMPARE(pools.use(throws()).kind(), Kind::Exception);
        QCOMPARE(numberIn(pools), 1);
        QCOMPARE(shutDown(controller), Outcome());
    }

    void releaseIsRetriedOnAThreadThatWaitsInTheDestructor()
    {
        const Counter releases;
        Pools pools(tracedPools(
            {}, returns(), [releases] { return releases.next() < 3 ? Error("busy") : Error(); }));
        QFuture<Outcome> done;
        {
            Service db = pools.asService("db");
            db.thread = thread();
            Controller controller({.shutdownTimeout = Patience});
            VERIFY_OK(launch(controller, {db}));
            WAIT_COMPARE(numberIn(pools), 1);
            done = controller.done();
        }
        QCOMPARE(resultOf(done), Outcome());
        QCOMPARE(releases.value(), 3);
    }

    void aHalfBuiltResourceIsNeverSeen()
    {
        Warnings::expectAbout("no route");
        const Log log;
        const Gate gate;
        Pools pools(tracedPools(log, [gate] {
            gate.pass();
            return Error("no route");
        }));
        QCOMPARE(numberIn(pools), 0);
        Controller controller;
        VERIFY_OK(launch(controller, {pools.asService("db")}));
        BLOCK_UNTIL(gate.isReached());
        QCOMPARE(numberIn(pools), 0);
        QCOMPARE(pools.generation(), 0U);
        gate.open();
        WAIT_COMPARE(stateOf(controller, "db"), ServiceState::Failed);
        QCOMPARE(numberIn(pools), 0);
        WAIT_COMPARE(log.text(), "build 1 on db, destroy 1 on db");
    }

    void buildMustExistAndBuildSomething()
    {
        Warnings::expectAbout("build");
        Controller controller;
        QCOMPARE(controller.addService(Pools({}).asService("none")).kind(),
                 Kind::InvalidConfiguration);
        VERIFY_OK(launch(controller, {Pools({.build = returns()}).asService("empty")}));
        WAIT_COMPARE(stateOf(controller, "empty"), ServiceState::Failed);
    }

    void theServiceOutlivesTheGenerationalAndProbesOnItsThread()
    {
        const Log log;
        Pools::Callbacks callbacks = tracedPools(log);
        callbacks.release = nullptr;
        callbacks.probe = [](Pool &) { return CheckResult(Health::Degraded, currentThreadName()); };
        Controller controller;
        VERIFY_OK(bringUp(controller, {Pools(callbacks).asService("db")}));
        WAIT_COMPARE(infoOf(controller, "db").healthMessage, "db");
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(log.text(), "build 1 on db, destroy 1 on db");
    }

    void stoppingClosesAdmissionAndWaitsForLeases()
    {
        const Log log;
        Pools pools(tracedPools(log));
        Controller controller({.shutdownTimeout = Never});
        VERIFY_OK(bringUp(controller, {pools.asService("db")}));
        Lease lease(pools);
        controller.stop();
        WAIT_COMPARE(numberIn(pools), 0);
        linger();
        QCOMPARE(log.text(), "build 1 on db");
        VERIFY_OK(lease.end());
        QCOMPARE(awaitOutcome(controller), Outcome());
        QCOMPARE(log.text(), "build 1 on db, release 1 on db, destroy 1 on db");
    }

    void aLeaseKeepsItsResourcePastTheController()
    {
        Warnings::expectAbout("db");
        const Log log;
        Pools pools(tracedPools(log));
        auto controller = std::make_unique<Controller>(ControllerOptions{.shutdownTimeout = 100ms});
        VERIFY_OK(bringUp(*controller, {pools.asService("db")}));
        Lease lease(pools);
        QCOMPARE(unfinishedOf(shutDown(*controller)), "db Timeout abandoned");
        controller.reset();
        linger();
        QCOMPARE(log.text(), "build 1 on db");
        VERIFY_OK(lease.end());
        WAIT_COMPARE(log.text(), "build 1 on db, destroy 1 on db");
    }

    void releaseIsRetriedAtIntervalsAndHoldsBackTheNextResource()
    {
        Warnings::expectAbout("db");
        const Log log;
        const Shared<Error> answer(Error("busy"));
        Pools pools(tracedPools(log, returns(), [answer] { return answer.get(); }));
        Service service = pools.asService("db");
        service.stopTimeout = 50ms;
        service.restartPolicy = retry(RestartPolicy::Unlimited, 20ms);
        Controller controller;
        VERIFY_OK(bringUp(controller, {service}));
        const Stopwatch watch;
        VERIFY_OK(controller.restartService("db"));
        WAIT_UNTIL(log.count("release 1 on db") >= 3);
        WAIT_UNTIL(infoOf(controller, "db").health == Health::Unhealthy);
        const int attempts = log.count("release 1 on db");
        QVERIFY(watch.elapsed() >= (attempts - 1) * 5ms);
        QCOMPARE(log.text("build"), "build 1 on db");
        QCOMPARE(log.text("destroy"), "");
        answer.set({});
        WAIT_COMPARE(numberIn(pools), 2);
        QCOMPARE(log.entries().last(2).join(", "), "destroy 1 on db, build 2 on db");
    }

    void releaseIsNotRetriedAfterStopped()
    {
        Warnings::expectAbout("db");
        const Log log;
        Pools pools(tracedPools(log, returns(), returns(Error("busy"))));
        Controller controller({.shutdownTimeout = 300ms});
        VERIFY_OK(bringUp(controller, {pools.asService("db")}));
        QVERIFY(unfinishedOf(shutDown(controller)).startsWith("db "));
        WAIT_UNTIL(log.contains("destroy 1 on db"));
        linger();
        QCOMPARE(log.entries().last(), "destroy 1 on db");
    }

    void itGivesEachRunAFreshSupervisor()
    {
        const Log log;
        const auto build = [log](const Context &, std::unique_ptr<Supervisor> &built) {
            built = std::make_unique<Supervisor>();
            return built->start();
        };
        Generational<Supervisor> accounts({.build = build});
        const auto attach = [log](Supervisor &supervisor) {
            return supervisor.attach(traced(idle("ann"), log));
        };
        Controller controller;
        VERIFY_OK(bringUp(controller, {accounts.asService("accounts")}));
        VERIFY_OK(accounts.use(attach));
        WAIT_COMPARE(log.count("ann start"), 1);
        VERIFY_OK(controller.restartService("accounts"));
        WAIT_UNTIL(accounts.generation() > 0);
        QCOMPARE(log.count("ann deleted"), 1);
        VERIFY_OK(accounts.use(attach));
        WAIT_COMPARE(log.count("ann start"), 2);
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(log.count("ann deleted"), 2);
    }

    void aSecondServiceCannotReplaceTheResource()
    {
        Warnings::expectAbout("already holds a resource");
        const Log log;
        Pools pools(tracedPools(log));
        Controller first, second;
        VERIFY_OK(bringUp(first, {pools.asService("db")}));
        VERIFY_OK(launch(second, {pools.asService("copy")}));
        WAIT_COMPARE(stateOf(second, "copy"), ServiceState::Failed);
        QCOMPARE(infoOf(second, "copy").error.kind(), Kind::InvalidConfiguration);
        QCOMPARE(numberIn(pools), 1);
        QCOMPARE(log.text(), "build 1 on db");
    }
};

QTEST_GUILESS_MAIN(tst_Generational)
#include "tst_generational.moc"
