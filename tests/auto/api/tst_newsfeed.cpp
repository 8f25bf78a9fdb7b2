// NewsFeed. No test here delivers an event, unless it waits for a shutdown.

#include "services.h"
#include "testing.h"

#include <Steward/NewsFeed>
#include <Steward/Supervisor>

#include <QLoggingCategory>

using namespace Testing;

namespace {

QString describe(const News &news)
{
    if (const auto *info = std::get_if<ServiceInfo>(&news.what))
        return info->name + ' ' + nameOf(info->state);
    if (const auto *event = std::get_if<ServiceEvent>(&news.what))
        return event->service + " failed";
    if (const auto *removal = std::get_if<News::Removal>(&news.what))
        return removal->service + " removed";
    if (const auto *check = std::get_if<HealthEntry>(&news.what))
        return check->name + ' ' + (check->pending ? "pending" : nameOf(check->health));
    if (const auto *reports = std::get_if<News::Reports>(&news.what))
        return reports->readiness.healthy ? "ready" : "not ready";
    if (const auto *state = std::get_if<ServiceGroup::State>(&news.what))
        return nameOf(*state);
    return std::holds_alternative<Outcome>(news.what) ? "outcome" : "gap";
}

QStringList linesOf(const QList<News> &taken)
{
    QStringList lines;
    for (const News &news : taken)
        lines.append(describe(news));
    return lines;
}

} // namespace

class tst_NewsFeed : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() { QLoggingCategory::setFilterRules("steward.*=false"); }
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void itBeginsWithHowThingsStand()
    {
        Supervisor supervisor;
        VERIFY_OK(supervisor.attach(idle("a")));
        Controller controller;
        VERIFY_OK(controller.addHealthCheck({.name = "disk", .check = returns(CheckResult())}));
        VERIFY_OK(bringUp(controller, {supervisor.asService("ports")}));
        BLOCK_UNTIL(stateOf(supervisor, "a") == ServiceState::Running && controller.isReady());
        QCOMPARE(linesOf(NewsFeed(controller).take()).mid(0, 5).join(", "),
                 "Running, ports Running, ports/a Running, disk Ok, ready");

        QCOMPARE(shutDown(controller), Outcome());
        const QStringList lines = linesOf(NewsFeed(controller).take());
        QCOMPARE(lines.front(), "Stopped");
        QCOMPARE(lines.back(), "outcome");
    }

    void childrenAreNamedFromEachListenersPlace()
    {
        Supervisor inner, outer;
        VERIFY_OK(inner.attach({.name = "c", .start = returns(Error("broken"))}));
        VERIFY_OK(outer.attach(inner.asService("b")));
        Controller controller;
        NewsFeed top(controller), middle(outer), bottom(inner);
        VERIFY_OK(bringUp(controller, {outer.asService("a")}));
        BLOCK_UNTIL(stateOf(inner, "c") == ServiceState::Failed);
        inner.detach("c").waitForFinished();

        const QRegularExpression fate("failed|removed");
        QCOMPARE(linesOf(top.take()).filter(fate).join(", "), "a/b/c failed, a/b/c removed");
        QCOMPARE(linesOf(middle.take()).filter(fate).join(", "), "b/c failed, b/c removed");
        QCOMPARE(linesOf(bottom.take()).filter(fate).join(", "), "c failed, c removed");
        QCOMPARE(shutDown(controller), Outcome());
        const QStringList end = linesOf(top.take());
        QCOMPARE(end.filter(fate).join(", "), "a/b removed");
        QCOMPARE(end.count("outcome"), 1);
        QCOMPARE(end.back(), "outcome");
    }

    void newsHasTheTimeOfItsEvent()
    {
        Controller controller;
        NewsFeed feed(controller);
        feed.take();
        const auto before = std::chrono::steady_clock::now();
        VERIFY_OK(bringUp(controller, {idle("db")}));
        const auto after = std::chrono::steady_clock::now();
        const QDateTime wall = QDateTime::currentDateTimeUtc();
        BLOCK_UNTIL(QDateTime::currentDateTimeUtc() > wall);

        const QList<News> taken = feed.take();
        const News running = taken.value(linesOf(taken).indexOf("db Running"));
        QVERIFY(before <= running.steadyTime && running.steadyTime <= after);
        QVERIFY(running.time.isValid() && running.time <= wall);
    }

    void progressIsNoNewsButACheckIs()
    {
        const Shared<Context> context;
        const Shared<CheckResult> disk;
        Controller controller;
        VERIFY_OK(controller.addHealthCheck({.name = "disk", .check = answers(disk)}));
        VERIFY_OK(bringUp(controller, {{.name = "db", .start = sharesContext(context)}}));
        QVERIFY(refresh(controller));
        NewsFeed feed(controller);
        feed.take();
        context.get().reportProgress("copying");
        BLOCK_UNTIL(infoOf(controller, "db").progressText == "copying");
        disk.set(Health::Unhealthy);
        QVERIFY(refresh(controller));
        QCOMPARE(linesOf(feed.take()).join(", "), "disk Unhealthy, not ready");
    }

    void aWaitEndsAtNewsAtAWakeOrAtItsDeadline()
    {
        Controller controller;
        NewsFeed feed(controller);
        QVERIFY(feed.wait());
        feed.take();
        QVERIFY(!feed.wait(QDeadlineTimer(10ms)));
        feed.wake();
        QVERIFY(feed.wait());
        QVERIFY(!feed.wait(QDeadlineTimer(0ms)));

        std::atomic<bool> hasHeard = false;
        const std::jthread reader([&] { hasHeard = feed.wait(QDeadlineTimer(Never)); });
        std::this_thread::sleep_for(20ms); // so that the reader is likely to be asleep
        VERIFY_OK(controller.start());
        const bool wasWoken = blockUntil([&] { return hasHeard.load(); });
        feed.wake();
        QVERIFY(wasWoken);
    }

    void aCrashLoopIsMergedAndStillCounted()
    {
        constexpr int Failures = 3'000;
        Controller controller;
        NewsFeed feed(controller);
        VERIFY_OK(bringUp(
            controller,
            {{.name = "db", .start = failsAtFirst(Failures), .restartPolicy = retry(Failures)}}));
        const QList<News> taken = feed.take();
        QCOMPARE_LT(taken.size(), Failures);
        qint64 failures = 0;
        for (const News &news : taken)
            failures += std::holds_alternative<ServiceEvent>(news.what) ? news.count : 0;
        QCOMPARE(failures, Failures);
        QCOMPARE(linesOf(taken).filter("db").constLast(), "db Running");
    }

    void whatCannotBeMergedEndsInAGap()
    {
        if (UnderThreadSanitizer)
            QSKIP("It is slow, and starts no thread");
        Supervisor supervisor;
        NewsFeed feed(supervisor);
        for (int child = 0; child < 17'000; ++child) {
            VERIFY_OK(supervisor.attach(idle("brief")));
            supervisor.detach("brief").waitForFinished();
        }
        VERIFY_OK(supervisor.attach(idle("last")));
        const QStringList lines = linesOf(feed.take());
        QCOMPARE(lines.mid(lines.size() - 3).join(", "), "gap, NeverStarted, last Pending");
        VERIFY_OK(supervisor.attach(idle("later")));
        QCOMPARE(linesOf(feed.take()).value(0), "later Pending");
    }

    void aFeedOrItsGroupMayEndAtAnyMoment()
    {
        auto controller = std::make_unique<Controller>();
        NewsFeed survivor(*controller);
        VERIFY_OK(launch(*controller, {{.name = "db",
                                        .start = returns(Error("broken")),
                                        .restartPolicy = retry(RestartPolicy::Unlimited)}}));
        for (int round = 0; round < 500; ++round)
            QCOMPARE(linesOf(NewsFeed(*controller).take()).value(0), "Running");
        controller.reset();
        QCOMPARE(linesOf(survivor.take()).constLast(), "outcome");
    }
};

QTEST_GUILESS_MAIN(tst_NewsFeed)
#include "tst_newsfeed.moc"
