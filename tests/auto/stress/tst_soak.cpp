// With STEWARD_SOAK=full these run a million restarts and thirty days.

#include "footprint.h"
#include "memory.h"
#include "testing.h"

#include <Steward/Handle>
#include <Steward/Supervisor>
#include <Steward/Task>

#include <QThread>
#include <QTimer>

using namespace Testing;

namespace {

bool isFullSize()
{
    return qgetenv("STEWARD_SOAK") == "full";
}

struct Footprint
{
    qint64 heap = heapInUse();
    qint64 handles = handleCount();
    qint64 threads = threadCount();
};

/// Helper threads come and go, each with some memory, so this waits for a moment without them.
/// The smallest leak, at every step of the smallest run, is several times the slack.
void verifyFlat(const Footprint &before)
{
    constexpr qint64 HeapSlack = 64 << 10;
    constexpr qint64 ThreadSlack = 2;
    Footprint after;
    const bool isFlat = blockUntil([&] {
        after = Footprint();
        return after.heap <= before.heap + HeapSlack
               && after.handles <= before.handles + ThreadSlack * HandlesOfAThread
               && after.threads <= before.threads + ThreadSlack;
    });
    qInfo("heap %lld to %lld bytes, handles %lld to %lld, threads %lld to %lld", before.heap,
          after.heap, before.handles, after.handles, before.threads, after.threads);
    QVERIFY(isFlat);
}

/// Waits for as long as \a counter keeps rising.
bool awaitCount(const Counter &counter, int count, bool deliversSignals)
{
    while (counter.value() < count) {
        const auto hasRisen = [&, seen = counter.value()] { return counter.value() > seen; };
        if (!(deliversSignals ? eventually(hasRisen) : blockUntil(hasRisen)))
            return false;
    }
    return true;
}

Task<> sleepsForEver(Context context)
{
    co_await context.delay(Never);
}

/// Each signal has a timeout, which is cancelled.
Task<> awaitsSignals(Context context, int count)
{
    QTimer timer;
    timer.start(0);
    for (; count > 0; --count) {
        QFuture<void> timeout = context.delay(Never);
        co_await QtFuture::connect(&timer, &QTimer::timeout);
        timeout.cancel();
    }
}

class Quitter final : public Worker // clazy:exclude=missing-qobject-macro
{
public:
    Quitter(Handle<Quitter> handle, std::function<bool()> fails)
        : m_handle(handle),
          m_fails(std::move(fails))
    {
    }

    Error start(Context) override { return {}; }
    CheckResult status() override
    {
        if (m_fails())
            m_handle.post([](Quitter &) { throw std::runtime_error("boom"); });
        return {};
    }
    CheckResult liveness() override { return {}; }
    CheckResult readiness() override { return {}; }

private:
    const Handle<Quitter> m_handle;
    const std::function<bool()> m_fails;
};

} // namespace

class tst_Soak : public QObject
{
    Q_OBJECT

public:
    static void initMain()
    {
        if (isFullSize())
            qputenv("QTEST_FUNCTION_TIMEOUT", "3600000");
    }

private Q_SLOTS:
    void init()
    {
        Warnings::watch();
        Warnings::expectAbout("flaky");
    }
    void cleanup() { Warnings::verify(); }

    void restartsLeaveNothingBehind_data()
    {
        QTest::addColumn<QString>("kind");
        QTest::addColumn<bool>("deliversSignals");
        QTest::newRow("start fails") << "start" << true;
        QTest::newRow("start fails, and the owner is frozen") << "start" << false;
        QTest::newRow("run fails, and the owner is frozen") << "run" << false;
        QTest::newRow("a task is suspended, and the owner is frozen") << "task" << false;
        QTest::newRow("a call throws, and the owner is frozen") << "call" << false;
    }

    void restartsLeaveNothingBehind()
    {
        QFETCH(QString, kind);
        QFETCH(bool, deliversSignals);
        constexpr int WarmUp = 500;
        const int restarts = isFullSize() ? 1'000'000 : 5'000;

        // It rests at each measurement, with the same things alive.
        const Counter runs;
        const auto fails = [=] {
            const int run = runs.next();
            return run != WarmUp && run < WarmUp + restarts;
        };
        Service flaky{.name = "flaky"};
        if (kind == "start") {
            flaky.start = [=](const Context &) { return fails() ? Error("broken") : Error(); };
        } else if (kind == "task") {
            flaky.start = [=](const Context &context) {
                context.spawn(sleepsForEver(context));
                context.every(Never, [context] {});
                return fails() ? Error("broken") : Error();
            };
        } else if (kind == "run") {
            flaky.run = [=](const Context &context) {
                const std::stop_callback onStop(context.stopToken(), [] {});
                return fails() ? Error("broken") : untilCancelled()(context);
            };
            flaky.stop = returns();
            flaky.status = returns();
        } else {
            const Handle<Quitter> handle;
            flaky =
                handle.service("flaky", [=] { return std::make_unique<Quitter>(handle, fails); });
        }
        flaky.restartPolicy = retry(RestartPolicy::Unlimited);
        flaky.probeInterval = Never;

        Controller controller;
        VERIFY_OK(launch(controller, {flaky}));
        QVERIFY(awaitCount(runs, WarmUp, deliversSignals));
        const Footprint before;
        VERIFY_OK(controller.restartService("flaky"));
        QVERIFY(awaitCount(runs, WarmUp + restarts, deliversSignals));
        if (deliversSignals)
            linger();
        verifyFlat(before);
        QCOMPARE(infoOf(controller, "flaky").totalRestarts, WarmUp + restarts - 1);
        QCOMPARE(shutDown(controller), Outcome());
    }

    void awaitedSignalsLeaveNothingBehind()
    {
        const Shared<Context> context;
        const Counter rounds;
        const auto hear = [](Context own, int count, Counter counter) -> Task<> {
            for (; count > 0; --count, counter.next())
                co_await awaitsSignals(own, 1'000);
        };
        Controller controller;
        VERIFY_OK(bringUp(controller, {{.name = "flaky", .start = sharesContext(context)}}));
        context.get().spawn(hear(context.get(), 1, rounds));
        QVERIFY(awaitCount(rounds, 1, false));
        const Footprint before;
        const int thousands = isFullSize() ? 1'000 : 10;
        context.get().spawn(hear(context.get(), thousands, rounds));
        QVERIFY(awaitCount(rounds, 1 + thousands, false));
        verifyFlat(before);
        context.get().fail(Error("done"));
        QCOMPARE(shutDown(controller).error, Error());
    }

    void childrenLeaveNothingBehind()
    {
        Supervisor supervisor({.maxChildren = 10});
        VERIFY_OK(supervisor.start());
        VERIFY_OK(supervisor.attach({.name = "flaky", .start = returns(Error("broken"))}));
        // The owner is frozen, and each child has a thread and a name of its own.
        int count = 0;
        const auto comeAndGo = [&](int children) {
            for (const int end = count + children; count < end; ++count) {
                const QString name = "child " + QString::number(count);
                VERIFY_OK(supervisor.attach(idle(name)));
                VERIFY_OK(supervisor.detach(name).result());
            }
        };
        comeAndGo(100);
        const Footprint before;
        comeAndGo(isFullSize() ? 100'000 : 2'000);
        verifyFlat(before);
    }

    void aMonthLeavesNothingBehind()
    {
        const std::chrono::hours duration = isFullSize() ? 30 * 24h : 6h;
        const auto clock = std::make_shared<Test::ManualClock>();
        const Counter starts, probes, checks, rounds;
        const auto flickers = [probes] {
            return probes.next() % 7 ? CheckResult() : CheckResult(Health::Degraded, "slow");
        };
        const auto loop = [rounds](const Context &context) {
            while (context.sleep(1min))
                rounds.next();
            return Error();
        };
        Controller controller({.clock = clock});
        VERIFY_OK(controller.addHealthCheck(
            {.name = "disk", .check = answers(Shared<CheckResult>(), checks)}));
        VERIFY_OK(
            launch(controller, {{.name = "flaky",
                                 .start = failsAtFirst(std::numeric_limits<int>::max(), starts),
                                 .restartPolicy = {.maxRestarts = RestartPolicy::Unlimited}},
                                {.name = "probed", .status = flickers},
                                {.name = "loop", .run = loop, .status = returns()}}));
        clock->advance(1h);
        const Footprint before;
        const std::array counts{starts.value(), probes.value(), checks.value(), rounds.value()};
        clock->advance(duration);
        verifyFlat(before);

        QCOMPARE(starts.value() - counts[0], duration / RestartPolicy().maxBackoff);
        QCOMPARE(probes.value() - counts[1], duration / Service().probeInterval);
        QCOMPARE(checks.value() - counts[2], duration / HealthCheck().interval);
        QCOMPARE(rounds.value() - counts[3], duration / 1min);
        QCOMPARE(shutDown(controller), Outcome());
    }
};

QTEST_GUILESS_MAIN(tst_Soak)
#include "tst_soak.moc"
