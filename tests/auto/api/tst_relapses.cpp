// Faults that a restart hides: a service that keeps failing, a periodic function that never works,
// and the children of a Supervisor that a run has started.

#include "futures.h"
#include "testing.h"

#include <Steward/NewsFeed>
#include <Steward/Task>

using namespace Testing;

namespace {

// Each run fails after that long, while \a isBroken is set.
Service diesAfter(Duration lifetime, const Shared<bool> &isBroken)
{
    const auto start = [=](const Context &context) {
        context.delay(lifetime).then([=] {
            if (isBroken.get())
                context.fail(Error("no carrier"));
        });
        return Error();
    };
    return {.name = "modem", .start = start, .restartPolicy = retry(3, 1s)};
}

Task<Error> backUp(Context context, Shared<bool> isBroken)
{
    co_await context.delay(90min);
    co_return isBroken.get() ? Error("disk full") : Error();
}

Generational<Supervisor> sessionOf(const std::vector<Service> &children,
                                   Duration stopTimeout = Never)
{
    const auto build = [children](const Context &, std::unique_ptr<Supervisor> &built) {
        built = std::make_unique<Supervisor>();
        for (const Service &child : children) {
            if (Error refusal = built->attach(child))
                return refusal;
        }
        return built->start();
    };
    const auto release = [stopTimeout](Supervisor &supervisor, QDeadlineTimer) {
        return resultOf(supervisor.stop(stopTimeout)).error;
    };
    return Generational<Supervisor>({.build = build, .release = release});
}

QStringList namesIn(NewsFeed &feed)
{
    QStringList names;
    for (const News &news : feed.take()) {
        if (const auto *failure = std::get_if<ServiceEvent>(&news.what))
            names.append(failure->service + " failed");
        else if (const auto *removal = std::get_if<News::Removal>(&news.what))
            names.append(removal->service + " left");
    }
    return names;
}

} // namespace

class tst_Relapses : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void aServiceThatKeepsFailingIsDegradedForAnHour()
    {
        Warnings::expectAbout("no carrier");
        const auto clock = std::make_shared<Test::ManualClock>();
        const Shared<bool> isBroken(true);
        Controller controller({.clock = clock});
        VERIFY_OK(launch(controller, {diesAfter(45s, isBroken)}));
        clock->advance(4 * 46s);
        QCOMPARE(summaryOf(controller.status()), "healthy: modem Ok");
        clock->advance(2 * 46s);
        isBroken.set(false);
        const ServiceInfo info = infoOf(controller, "modem");
        QCOMPARE(info.state, ServiceState::Running);
        QCOMPARE(info.health, Health::Degraded);
        QCOMPARE(info.healthMessage, "failed 6 times within an hour, last: no carrier");
        QVERIFY(controller.isReady() && controller.liveness().healthy);

        // The second failure, at 91 s, is the oldest of the latest five.
        clock->advance(91s + 1h - 1ms - clock->elapsed());
        QCOMPARE(infoOf(controller, "modem").health, Health::Degraded);
        clock->advance(1ms);
        QCOMPARE(infoOf(controller, "modem").health, Health::Ok);
    }

    void flappingEndsWithARestartByHand_data()
    {
        QTest::addColumn<int>("threshold");
        QTest::addColumn<Health>("health");
        QTest::newRow("2") << 2 << Health::Degraded;
        QTest::newRow("never") << 0 << Health::Ok;
    }
    void flappingEndsWithARestartByHand()
    {
        QFETCH(int, threshold);
        QFETCH(Health, health);
        Warnings::expectAbout("no carrier");
        const auto clock = std::make_shared<Test::ManualClock>();
        Service modem = diesAfter(45s, Shared(true));
        modem.restartPolicy.flappingThreshold = threshold;
        Controller controller({.clock = clock});
        VERIFY_OK(launch(controller, {modem}));
        clock->advance(10 * 46s);
        QCOMPARE(infoOf(controller, "modem").health, health);
        VERIFY_OK(controller.restartService("modem"));
        clock->advance(46s);
        QCOMPARE(summaryOf(controller.status()), "healthy: modem Ok");
    }

    void startsThatFailAreNoFlapping()
    {
        Warnings::expectAbout("not yet");
        Controller controller;
        VERIFY_OK(bringUp(
            controller, {{.name = "modem", .start = failsAtFirst(9), .restartPolicy = retry(9)}}));
        QCOMPARE(summaryOf(controller.status()), "healthy: modem Ok");
    }

    void aPeriodicFunctionHasToWorkAgain_data()
    {
        QTest::addColumn<QString>("form");
        for (const char *form : {"error", "exception", "task"})
            QTest::newRow(form) << form;
    }
    void aPeriodicFunctionHasToWorkAgain()
    {
        QFETCH(QString, form);
        Warnings::expectAbout("disk full");
        const Shared<bool> isBroken(true);
        const auto start = [=](const Context &context) {
            context.every(1h, [] {}); // its success proves nothing
            if (form == "task")
                context.every(24h, [=] { return backUp(context, isBroken); });
            else if (form == "error")
                context.every(24h, [=] { return isBroken.get() ? Error("disk full") : Error(); });
            else
                context.every(
                    24h, [=] { isBroken.get() ? throw std::runtime_error("disk full") : void(); });
            return Error();
        };
        const auto clock = std::make_shared<Test::ManualClock>();
        Controller controller({.clock = clock});
        VERIFY_OK(launch(controller,
                         {{.name = "backup", .start = start, .restartPolicy = retry(5, 1s)}}));

        clock->advance(3 * 24h + 12h);
        ServiceInfo info = infoOf(controller, "backup");
        QCOMPARE(info.state, ServiceState::Running);
        QCOMPARE(info.health, Health::Degraded);
        QVERIFY2(info.healthMessage.endsWith("disk full"), qPrintable(info.healthMessage));
        QCOMPARE(info.restartCount, 3);

        isBroken.set(false);
        clock->advance(24h);
        info = infoOf(controller, "backup");
        QCOMPARE(info.health, Health::Ok);
        QCOMPARE(info.restartCount, 0);
    }

    void aPeriodicFunctionThatIsGoneIsNotAwaited()
    {
        Warnings::expectAbout("disk full");
        const auto start = [runs = Counter()](const Context &context) {
            if (runs.next() == 1)
                context.every(1h, returns(Error("disk full")));
            return Error();
        };
        const auto clock = std::make_shared<Test::ManualClock>();
        Controller controller({.clock = clock});
        VERIFY_OK(launch(controller,
                         {{.name = "backup", .start = start, .restartPolicy = retry(1, 1s)}}));
        clock->advance(2h);
        QCOMPARE(infoOf(controller, "backup").totalRestarts, 1);
        QCOMPARE(summaryOf(controller.status()), "healthy: backup Ok");
    }

    void switchingOffItsCauseEndsUnableToStart()
    {
        Warnings::expectAbout("no device");
        Controller controller;
        VERIFY_OK(launch(controller, {{.name = "scale", .start = returns(Error("no device"))}}));
        WAIT_COMPARE(controller.state(), Controller::State::UnableToStart);
        const QFuture<Error> off = controller.stopService("scale");
        QCOMPARE(controller.state(), Controller::State::Running);
    }

    void aSupervisorThatARunStartsBelongsToItsService()
    {
        Warnings::allowAbout("");
        std::vector<Service> children{{.name = "till", .stop = returns(Error("unsaved"))}};
        for (const char *name : {"a", "b", "c", "d"})
            children.push_back({.name = name, .start = returns(Error("broken"))});
        Generational<Supervisor> session = sessionOf(children);
        Controller controller;
        NewsFeed feed(controller);
        VERIFY_OK(launch(controller, {session.asService("session")}));

        WAIT_COMPARE(infoOf(controller, "session").healthMessage,
                     "4 children are unwell: a, b, c and 1 more");
        QCOMPARE(infoOf(controller, "session").health, Health::Degraded);
        const Supervisor *supervisor = controller.supervisorOf("session");
        QVERIFY(supervisor);
        WAIT_COMPARE(stateOf(*supervisor, "till"), ServiceState::Running);
        QStringList heard;
        BLOCK_UNTIL((heard += namesIn(feed)).contains("session/d failed"));

        QCOMPARE(unfinishedOf(shutDown(controller)), "session/till Failure");
    }

    void anAbandonedChildIsUnwellUntilItEnds_data()
    {
        QTest::addColumn<bool>("ends");
        QTest::newRow("it ends") << true;
        QTest::newRow("it outlasts the controller") << false;
    }
    void anAbandonedChildIsUnwellUntilItEnds()
    {
        QFETCH(bool, ends);
        Warnings::allowAbout("");
        const Gate gate;
        const auto hangsOnce = [gate, runs = Counter()](const Context &) {
            if (runs.next() > 1)
                return Error(Error::Kind::Permanent, "in use");
            gate.pass();
            return Error();
        };
        Generational<Supervisor> session = sessionOf({{.name = "pay", .start = hangsOnce}}, 50ms);
        Controller controller({.shutdownTimeout = 2s});
        VERIFY_OK(bringUp(controller, {session.asService("session")}));
        BLOCK_UNTIL(gate.isReached());
        VERIFY_OK(controller.restartService("session"));
        WAIT_COMPARE(infoOf(controller, "session").healthMessage,
                     "2 children are unwell: pay, pay (abandoned)");

        if (ends) {
            gate.open();
            WAIT_COMPARE(infoOf(controller, "session").healthMessage, "1 child is unwell: pay");
        } else {
            QVERIFY(unfinishedOf(shutDown(controller)).startsWith("session/pay Timeout abandoned"));
            gate.open();
        }
    }

    void aSupervisorThatOutlivesItsRunGoesOnAlone()
    {
        Warnings::expectAbout("broken");
        Supervisor devices;
        VERIFY_OK(devices.attach(idle("scale")));
        const auto start = [&](const Context &context) {
            context.complete();
            return devices.start();
        };
        Service setUp = serviceOfKind("set-up", {.start = start, .canComplete = true});
        auto controller = std::make_unique<Controller>(ControllerOptions{.shutdownTimeout = Never});
        NewsFeed feed(*controller);
        VERIFY_OK(launch(*controller, {setUp}));
        QStringList heard;
        BLOCK_UNTIL((heard += namesIn(feed)).contains("set-up/scale left"));
        WAIT_COMPARE(stateOf(*controller, "set-up"), ServiceState::Completed);

        VERIFY_OK(devices.attach({.name = "scanner", .start = returns(Error("broken"))}));
        WAIT_COMPARE(stateOf(devices, "scanner"), ServiceState::Failed);
        QCOMPARE(namesIn(feed), QStringList());
        QVERIFY(!controller->supervisorOf("set-up"));
        QCOMPARE(shutDown(*controller), Outcome());
        controller.reset(); // which has no time limit, and must not wait for that supervisor
        WAIT_COMPARE(stateOf(devices, "scale"), ServiceState::Running);
    }
};

QTEST_GUILESS_MAIN(tst_Relapses)
#include "tst_relapses.moc"
