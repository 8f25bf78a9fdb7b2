#include "futures.h"
#include "testing.h"
#include "threads.h"

#include <Steward/Handle>
#include <Steward/Supervisor>

#include <QSignalSpy>

using namespace Testing;
using Kind = Error::Kind;
using Reason = Context::CancelReason;
using enum ServiceState;

namespace {

Service needing(const QStringList &dependencies, Service service)
{
    service.dependsOn = dependencies;
    return service;
}

class Database : public Worker
{
public:
    explicit Database(Log log) : m_log(std::move(log)) { }
    Error start(Context) override { return {}; }
    Error stop(QDeadlineTimer) override
    {
        m_log.add("db stop");
        return {};
    }
    void insert(const QString &row) { m_log.add("db has " + row); }
    void breakDown() { context().fail(Error("broken")); }

private:
    Log m_log;
};

Service database(const Handle<Database> &handle, const Log &log)
{
    return handle.service("db", [log] { return std::make_unique<Database>(log); });
}

/// Its `stop` writes to the database, and blocks until that is done.
Service flushing(const QString &name, const Handle<Database> &db)
{
    const auto flush = [name, db](QDeadlineTimer) {
        return resultOf(db.call([name](Database &database) { database.insert(name); })).error;
    };
    return {.name = name, .dependsOn = {"db"}, .stop = flush};
}

/// A Controller or a Supervisor, with its services on their own threads or on a shared one.
class Group
{
public:
    Group()
    {
        QFETCH(bool, isSupervisor);
        QFETCH(bool, sharesThread);
        m_group = isSupervisor ? static_cast<ServiceGroup *>(&m_supervisor) : &m_controller;
        m_sharesThread = sharesThread;
    }

    static void addRows()
    {
        QTest::addColumn<bool>("isSupervisor");
        QTest::addColumn<bool>("sharesThread");
        QTest::newRow("controller") << false << false;
        QTest::newRow("controller, shared thread") << false << true;
        QTest::newRow("supervisor") << true << false;
        QTest::newRow("supervisor, shared thread") << true << true;
    }

    Error launch(const std::vector<Service> &services)
    {
        const bool isController = m_group == &m_controller;
        for (Service service : services) {
            service.thread = m_sharesThread ? &m_thread : nullptr;
            if (Error error =
                    isController ? m_controller.addService(service) : m_supervisor.attach(service))
                return error;
        }
        return isController ? m_controller.start() : m_supervisor.start();
    }

    Outcome shutDown()
    {
        m_group == &m_controller ? m_controller.stop() : void(m_supervisor.stop());
        return resultOf(m_group->done());
    }

    ServiceGroup &operator*() const { return *m_group; }
    ServiceGroup *operator->() const { return m_group; }

private:
    RunningThread m_thread;
    Controller m_controller;
    Supervisor m_supervisor;
    ServiceGroup *m_group;
    bool m_sharesThread;
};

} // namespace

class tst_Dependencies : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void aDependantWaitsUntilEachIsReady_data() { Group::addRows(); }
    void aDependantWaitsUntilEachIsReady()
    {
        const Shared<CheckResult> ready({Health::Unhealthy, "loading"});
        Group group;
        VERIFY_OK(group.launch(
            {{.name = "db", .readiness = answers(ready)},
             idle("bus"),
             {.name = "api", .dependsOn = {"db", "bus"}, .start = returns(), .startTimeout = 5s},
             idle("other")}));
        BLOCK_UNTIL(stateOf(*group, "other") == Running && stateOf(*group, "db") == Running);
        WAIT_COMPARE(infoOf(*group, "api").healthMessage, "waiting for 'db'");
        const ServiceInfo api = infoOf(*group, "api");
        QCOMPARE(api.state, Waiting);
        QCOMPARE(api.health, Health::Ok);
        QCOMPARE(api.dependsOn, QStringList({"db", "bus"}));
        QCOMPARE(api.blockedBy, QString());

        ready.set({});
        BLOCK_UNTIL(stateOf(*group, "api") == Running);
    }

    void aRestartEndsDependantsFirstAndCostsThemNothing_data() { Group::addRows(); }
    void aRestartEndsDependantsFirstAndCostsThemNothing()
    {
        const Log log;
        const Shared<Context> context;
        Group group;
        const QSignalSpy failures(&*group, &ServiceGroup::serviceFailed);
        VERIFY_OK(group.launch(
            {traced(idle("db"), log), traced(needing({"db"}, idle("api")), log),
             traced({.name = "ui", .dependsOn = {"api"}, .start = sharesContext(context)}, log)}));
        BLOCK_UNTIL(stateOf(*group, "ui") == Running);
        const Context first = context.get();

        VERIFY_OK(group->restartService("db"));
        BLOCK_UNTIL(log.count("ui start") == 2 && stateOf(*group, "ui") == Running);
        QCOMPARE(first.cancelReason(), Reason::DependencyLost);
        QCOMPARE(infoOf(*group, "ui").totalRestarts, 0);
        QCOMPARE(group.shutDown().unfinished, QList<UnfinishedService>());

        const QString life = "db start, api start, ui start, ui stop, ui deleted, api stop, api "
                             "deleted, db stop, db deleted";
        QCOMPARE(log.text(), QString(life + ", " + life));
        QVERIFY(group->waitForStopped());
        QCOMPARE(failures.count(), 0);
    }

    void aFailureEndsDependantsBeforeItsStop_data() { Group::addRows(); }
    void aFailureEndsDependantsBeforeItsStop()
    {
        Warnings::expectAbout("broken");
        const Log log;
        const Shared<Context> db;
        Group group;
        VERIFY_OK(group.launch({traced({.name = "db", .start = sharesContext(db)}, log),
                                traced(needing({"db"}, idle("api")), log),
                                needing({"api"}, idle("ui"))}));
        BLOCK_UNTIL(stateOf(*group, "ui") == Running);
        db.get().fail(Error("broken"));
        BLOCK_UNTIL(stateOf(*group, "db") == Failed);
        QCOMPARE(log.text(), "db start, api start, api stop, api deleted, db stop, db deleted");

        const ServiceInfo ui = infoOf(*group, "ui");
        QCOMPARE(ui.state, Waiting);
        QCOMPARE(ui.health, Health::Degraded);
        QCOMPARE(ui.healthMessage, "waiting for 'api'; 'db' has failed");
        QCOMPARE(ui.blockedBy, "db");

        VERIFY_OK(group->restartService("db"));
        BLOCK_UNTIL(stateOf(*group, "ui") == Running);
        QCOMPARE(infoOf(*group, "ui").blockedBy, QString());
    }

    void theLastFlushReachesTheDependency_data()
    {
        QTest::addColumn<QString>("how");
        for (const char *how : {"restart", "switch off", "stop", "detach"})
            QTest::newRow(how) << QString(how);
    }
    void theLastFlushReachesTheDependency()
    {
        QFETCH(QString, how);
        const Log log;
        const Handle<Database> db;
        Supervisor supervisor;
        VERIFY_OK(supervisor.attach(database(db, log)));
        VERIFY_OK(supervisor.attach(flushing("writer", db)));
        VERIFY_OK(supervisor.start());
        BLOCK_UNTIL(stateOf(supervisor, "writer") == Running);

        if (how == "restart") {
            VERIFY_OK(supervisor.restartService("db"));
        } else if (how == "switch off") {
            VERIFY_OK(resultOf(supervisor.stopService("db")));
        } else if (how == "stop") {
            QVERIFY(resultOf(supervisor.stop()).isComplete());
        } else {
            const QFuture<Error> writer = supervisor.detach("writer");
            VERIFY_OK(resultOf(supervisor.detach("db")));
            VERIFY_OK(resultOf(writer));
        }
        BLOCK_UNTIL(log.contains("db stop"));
        QCOMPARE(log.text(), "db has writer, db stop");
    }

    void aStuckDependantHoldsUpItsDependencyOnlyForItsStopTimeout()
    {
        Warnings::expectAbout("did not stop");
        const Gate gate;
        const Log log;
        Controller controller;
        VERIFY_OK(bringUp(
            controller,
            {traced(idle("db"), log),
             {.name = "api", .dependsOn = {"db"}, .stop = blocksAt(gate), .stopTimeout = 50ms}}));
        const Stopwatch stopwatch;
        VERIFY_OK(controller.restartService("db"));
        BLOCK_UNTIL(log.count("db start") == 2);
        QVERIFY(stopwatch.elapsed() >= 50ms);
        QCOMPARE(infoOf(controller, "api").health, Health::Unhealthy);

        gate.open();
        BLOCK_UNTIL(stateOf(controller, "api") == Running);
    }

    void aSlowDependantDoesNotUseUpItsDependencysTime()
    {
        const Gate gate;
        const Shared<QDeadlineTimer> deadline;
        Controller controller;
        VERIFY_OK(bringUp(controller,
                          {{.name = "db", .stop = recordsDeadline(deadline), .stopTimeout = 10s},
                           {.name = "api", .dependsOn = {"db"}, .stop = blocksAt(gate)}}));
        const QFuture<Error> off = controller.stopService("db");
        BLOCK_UNTIL(gate.isReached());
        linger(50ms);
        QCOMPARE(stateOf(controller, "db"), Running);
        QVERIFY(!controller.isReady());

        const Stopwatch stopwatch;
        gate.open();
        VERIFY_OK(resultOf(off));
        QVERIFY(stopwatch.spans(deadline.get(), 10s));
    }

    void aDependantThatIsBlockedOnItsFailedDependencyIsLetGo_data()
    {
        QTest::addColumn<bool>("isGuarded");
        QTest::newRow("guarded slot") << true;
        QTest::newRow("plain slot") << false;
    }
    void aDependantThatIsBlockedOnItsFailedDependencyIsLetGo()
    {
        Warnings::expectAbout("broken");
        Warnings::expectAbout("caller is ending");
        const Log log;
        const Handle<Database> db;
        const Gate gate;
        const Shared<Error> result;
        const auto write = [=](const Context &) {
            db.post([gate](Database &database) {
                gate.pass();
                database.breakDown();
            });
            const auto waiting = db.call([](Database &database) { database.insert("row"); }, Never);
            gate.open();
            result.set(resultOf(waiting).error);
        };
        Service service = database(db, log);
        service.restartPolicy = retry(1, Never);
        Controller controller;
        QFETCH(bool, isGuarded);
        const auto start = startsThen([=](const Context &context) {
            isGuarded ? context.guard(write)(context) : write(context);
        });
        VERIFY_OK(launch(
            controller,
            {service, {.name = "api", .dependsOn = {"db"}, .start = start, .stopTimeout = Never}}));
        BLOCK_UNTIL(stateOf(controller, "db") == Backoff);
        QCOMPARE(result.get().kind(), Kind::Unavailable);
    }

    void whenASharedThreadEndsDependantsStillStopFirst()
    {
        Warnings::expectAbout("borrowed thread");
        Warnings::expectAbout(R"("db" failed for good)"); // by the time that the destructor returns
        Warnings::allowAbout("unable to start");
        const Log log;
        RunningThread thread;
        std::vector<Service> services{traced(idle("db"), log),
                                      traced(needing({"db"}, idle("api")), log)};
        for (int i = 0; i < 20; ++i)
            services.push_back(idle(QString::number(i)));
        for (Service &service : services)
            service.thread = &thread;
        Controller controller;
        VERIFY_OK(bringUp(controller, services));
        thread.quit();
        BLOCK_UNTIL(stateOf(controller, "db") == Failed);
        QCOMPARE(log.text("stop"), "api stop, db stop");
    }

    void aFailureOnTheWayOutIsNoFailure()
    {
        Warnings::expectAbout("dead session");
        const Gate gate;
        const Shared<Context> api;
        Controller controller;
        const Recorder recorder(controller);
        VERIFY_OK(
            bringUp(controller, {idle("db"),
                                 {.name = "api", .dependsOn = {"db"}, .start = sharesContext(api)},
                                 {.name = "ui", .dependsOn = {"api"}, .stop = blocksAt(gate)}}));
        VERIFY_OK(controller.restartService("db"));
        api.get().fail(Error("dead session"));
        gate.open();
        BLOCK_UNTIL(controller.isReady());
        QVERIFY(shutDown(controller).isComplete());
        QCOMPARE(recorder.failures(), QString());
    }

    void aDependencyThatCompletesEndsNobodyUntilItRunsAgain()
    {
        const Gate gate;
        const Log log;
        Controller controller;
        VERIFY_OK(bringUp(controller, {traced({.name = "migration", .run = blocksAt(gate)}, log),
                                       traced(needing({"migration"}, idle("api")), log)}));
        gate.open();
        BLOCK_UNTIL(stateOf(controller, "migration") == Completed);
        QCOMPARE(stateOf(controller, "api"), Running);
        QCOMPARE(log.text("api"), "api start");

        VERIFY_OK(controller.restartService("migration"));
        BLOCK_UNTIL(log.count("api start") == 2);
        const QStringList entries = log.entries();
        QVERIFY(entries.indexOf("api deleted") < entries.lastIndexOf("migration start"));
    }

    void dependantsThatHaveEndedForGoodStaySo()
    {
        Warnings::expectAbout("broken");
        const Error permanent(Kind::Permanent, "broken");
        const Log log;
        Controller controller;
        VERIFY_OK(
            launch(controller,
                   {traced(idle("db"), log),
                    {.name = "failed", .dependsOn = {"db"}, .start = startsThenFails(permanent)},
                    {.name = "done", .dependsOn = {"db"}, .run = returns()},
                    {.name = "off", .dependsOn = {"db"}, .autoStart = false, .start = returns()}}));
        BLOCK_UNTIL(stateOf(controller, "failed") == Failed
                    && stateOf(controller, "done") == Completed);
        VERIFY_OK(controller.restartService("db"));
        BLOCK_UNTIL(log.count("db start") == 2 && stateOf(controller, "db") == Running);
        QCOMPARE(stateOf(controller, "failed"), Failed);
        QCOMPARE(stateOf(controller, "done"), Completed);
        QCOMPARE(stateOf(controller, "off"), Off);
    }

    void aDependencyIsAsImportantAsItsDependants()
    {
        Warnings::expectAbout("broken");
        const Service db{
            .name = "db", .start = returns(Error("broken")), .importance = Importance::Optional};
        const Service cache{.name = "cache",
                            .dependsOn = {"db"},
                            .start = returns(),
                            .importance = Importance::Optional};

        Controller required;
        VERIFY_OK(launch(required, {db, cache, needing({"cache"}, idle("api"))}));
        BLOCK_UNTIL(required.state() == Controller::State::UnableToStart);
        QCOMPARE(summaryOf(required.liveness()),
                 "unhealthy: db Unhealthy, cache Degraded, api Degraded");
        QCOMPARE(required.status().entries.last().blockedBy, "db");

        Controller withJob;
        VERIFY_OK(launch(
            withJob,
            {db, {.name = "job", .dependsOn = {"db"}, .run = returns(), .runToCompletion = true}}));
        const Outcome outcome = awaitOutcome(withJob);
        QCOMPARE(outcome.cause, Outcome::Cause::GaveUp);
        QCOMPARE(outcome.service, "db");
    }

    void aCallWaitsThroughWaitingUnlessNothingIsComing()
    {
        Warnings::expectAbout("never ran");
        const Gate gate;
        const Log log;
        const Handle<Database> db;
        const auto insert = [](Database &database) { database.insert("row"); };
        Controller controller;
        VERIFY_OK(launch(controller, {{.name = "disk", .start = blocksAt(gate)},
                                      needing({"disk"}, idle("volume")),
                                      needing({"volume"}, database(db, log))}));
        const auto waiting = db.call(insert, Never);
        QVERIFY(!waiting.isFinished());
        gate.open();
        QCOMPARE(kindOf(waiting), Kind::NoError);

        VERIFY_OK(resultOf(controller.stopService("disk")));
        const auto refused = db.call(insert, Never);
        QVERIFY(refused.isFinished());
        QCOMPARE(kindOf(refused), Kind::Unavailable);
    }

    void aNameThatCannotBeRightIsRefused()
    {
        Warnings::expectAbout("dependsOn");
        Warnings::expectAbout("depends on it");
        Supervisor supervisor;
        Supervisor inner;
        VERIFY_OK(supervisor.attach(idle("db")));
        for (const char *name : {"later", "api", ""}) {
            const Error refusal = supervisor.attach(needing({"db", name}, idle("api")));
            QCOMPARE(refusal.kind(), Kind::InvalidConfiguration);
            QVERIFY(refusal.message().contains(QString("'%1'").arg(name)));
        }
        QCOMPARE(supervisor.attach(needing({"db"}, inner.asService("inner"))).kind(),
                 Kind::InvalidConfiguration);

        VERIFY_OK(supervisor.attach(needing({"db", "db"}, idle("api"))));
        QCOMPARE(resultOf(supervisor.detach("db")).kind(), Kind::InvalidState);
        VERIFY_OK(resultOf(supervisor.detach("api")));
        VERIFY_OK(resultOf(supervisor.detach("db")));
    }

    void waitForDoesNotRetryANameThatCannotBeRight()
    {
        Warnings::expectAbout("typo");
        Controller controller;
        VERIFY_OK(launch(controller,
                         {{.name = "api",
                           .start = [](const Context &context) { return context.waitFor("typo"); },
                           .restartPolicy = retry(RestartPolicy::Unlimited)}}));
        BLOCK_UNTIL(stateOf(controller, "api") == Failed);
        QVERIFY(infoOf(controller, "api").error.is(Kind::Permanent));
        QCOMPARE(infoOf(controller, "api").totalRestarts, 0);
    }

    void aStuckChildDoesNotCostItsDependencyItsStop()
    {
        Warnings::expectAbout("api");
        const Gate gate;
        const Log log;
        Supervisor supervisor;
        VERIFY_OK(supervisor.attach(traced(idle("db"), log)));
        VERIFY_OK(supervisor.attach({.name = "api", .dependsOn = {"db"}, .stop = blocksAt(gate)}));
        VERIFY_OK(supervisor.attach(traced(idle("other"), log)));
        VERIFY_OK(supervisor.start());
        BLOCK_UNTIL(stateOf(supervisor, "api") == Running
                    && stateOf(supervisor, "other") == Running);

        const Outcome outcome = resultOf(supervisor.stop(3s));
        gate.open();
        QCOMPARE(log.text("stop"), "other stop, db stop");
        QCOMPARE(unfinishedOf(outcome), "api Timeout abandoned");
    }

    void anHourOfADependencysBackoffPassesInSimulatedTime()
    {
        Warnings::expectAbout("not yet");
        const auto clock = std::make_shared<Test::ManualClock>();
        Controller controller({.clock = clock});
        const Recorder recorder(controller);
        VERIFY_OK(launch(
            controller, {{.name = "db", .start = failsAtFirst(6), .restartPolicy = retry(6, 10min)},
                         needing({"db"}, idle("api"))}));
        clock->advance(59min);
        QCOMPARE(recorder.transitions("api"), "Waiting");
        clock->advance(1min);
        QCOMPARE(recorder.transitions("api"), "Waiting Starting Running");

        VERIFY_OK(controller.restartService("db"));
        clock->advance(0ms);
        QCOMPARE(recorder.transitions("api"),
                 "Waiting Starting Running Stopping Waiting Starting Running");
    }
};

QTEST_GUILESS_MAIN(tst_Dependencies)
#include "tst_dependencies.moc"
