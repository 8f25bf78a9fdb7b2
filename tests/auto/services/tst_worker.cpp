#include "futures.h"
#include "testing.h"
#include "threads.h"

#include <Steward/Worker>

#include <QPointer>
#include <QTcpServer>
#include <QTcpSocket>
#include <QTimer>

using namespace Testing;

namespace {

/// Logs each step of its life, with the thread that it happens on.
class Traced : public Worker
{
public:
    Traced(Log log, std::function<Error(Context)> start)
        : m_log(std::move(log)),
          m_start(std::move(start))
    {
        note(context().name().isEmpty() ? "built" : "built with a context");
        m_timer.start(Never);
    }
    ~Traced() override { note("deleted"); }

    Error start(Context given) override
    {
        note(context().name() == given.name() ? "start" : "start without its context");
        return m_start(given);
    }

    Error stop(QDeadlineTimer) override
    {
        note("stop");
        return {};
    }

private:
    void note(const QString &step) const { m_log.add(step + " on " + currentThreadName()); }

    Log m_log;
    std::function<Error(Context)> m_start;
    QTimer m_timer; // Qt warns if it is destroyed on another thread.
};

class Plain : public Worker
{
public:
    Error start(Context) override { return {}; }
};

class Slow : public Plain
{
public:
    CheckResult status() override { return {Health::Degraded, "slow"}; }
};

class Cold : public Slow
{
public:
    CheckResult liveness() override { return {}; }
    CheckResult readiness() override { return {Health::Unhealthy, "cold"}; }
};

class Unflushed : public Plain
{
public:
    Error stop(QDeadlineTimer) override { return Error("disk full"); }
};

class Vanishing : public Worker
{
public:
    Error start(Context) override
    {
        deleteLater();
        return {};
    }
};

/// Its sockets signal from their destructors, when the members after them are gone.
class Connected : public Worker
{
public:
    Connected(Log log, quint16 port) : m_port(port), m_log(std::move(log)) { }

    Error start(Context context) override
    {
        const auto note = [log = m_log] { log.add("heard"); };
        connect(&m_child, &QTcpSocket::disconnected, this, note);
        connect(&m_orphan, &QTcpSocket::disconnected, this, context.guard(note));
        for (QTcpSocket *socket : {&m_child, &m_orphan}) {
            socket->connectToHost(QHostAddress::LocalHost, m_port);
            if (!socket->waitForConnected())
                return Error(socket->errorString());
        }
        return {};
    }

private:
    quint16 m_port;
    QTcpSocket m_child{this};
    QTcpSocket m_orphan;
    Log m_log;
};

template <class W, class... Arguments>
Service serviceOf(const QString &name, Arguments... arguments)
{
    return workerService(name, [=] { return std::make_unique<W>(arguments...); });
}

} // namespace

class tst_Worker : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void eachRunGetsAFreshWorkerOnItsThread()
    {
        const Log log;
        Controller controller;
        VERIFY_OK(bringUp(controller, {serviceOf<Traced>("db", log, returns())}));
        VERIFY_OK(controller.restartService("db"));
        WAIT_COMPARE(log.count("start on db"), 2);
        WAIT_COMPARE(stateOf(controller, "db"), ServiceState::Running);
        QCOMPARE(shutDown(controller), Outcome());
        const QString life = "built on db, start on db, stop on db, deleted on db";
        QCOMPARE(log.text(), life + ", " + life);
    }

    void noSignalReachesAWorkerThatIsBeingDeleted()
    {
        QTcpServer server;
        QVERIFY(server.listen(QHostAddress::LocalHost));
        const Log log;
        Controller controller;
        VERIFY_OK(bringUp(controller, {serviceOf<Connected>("client", log, server.serverPort())}));
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(log.text(), "");
    }

    void anAddedStartComesFirstAndAnAddedStopLast()
    {
        const Log log;
        const Promise<Error> prepared;
        Service service = serviceOf<Traced>("db", log, returns());
        service.start = [=](const Context &context) {
            log.add("before");
            context.startedWhen(prepared.future());
            return Error();
        };
        service.stop = [log](QDeadlineTimer) {
            log.add("after");
            return Error();
        };
        Controller controller;
        VERIFY_OK(launch(controller, {service}));
        WAIT_COMPARE(log.text(), "before");
        log.add("prepared");
        prepared.fulfil(Error());
        WAIT_COMPARE(stateOf(controller, "db"), ServiceState::Running);
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(log.text(),
                 "before, prepared, built on db, start on db, stop on db, after, deleted on db");
    }

    void anAddedStopHidesNoErrorOfTheWorkers()
    {
        Warnings::expectAbout("disk full");
        Warnings::expectAbout("cannot unmount");
        Service service = serviceOf<Unflushed>("db");
        service.stop = returns(Error("cannot unmount"));
        Controller controller;
        VERIFY_OK(bringUp(controller, {service}));
        QCOMPARE(shutDown(controller).unfinished.value(0).error, Error("disk full"));
    }

    void runIsRefused()
    {
        Warnings::expectAbout("leave run unset");
        Service service = serviceOf<Plain>("db");
        service.run = returns();
        QCOMPARE(Controller().addService(service).kind(), Error::Kind::InvalidConfiguration);
    }

    void aWorkerThatDoesNotStartIsDeletedWithoutStop()
    {
        Warnings::expectAbout("db");
        const Log log;
        Controller controller;
        VERIFY_OK(launch(controller, {serviceOf<Traced>("db", log, returns(Error("locked")))}));
        WAIT_COMPARE(stateOf(controller, "db"), ServiceState::Failed);
        WAIT_COMPARE(log.text(), "built on db, start on db, deleted on db");
        QCOMPARE(infoOf(controller, "db").error, Error("locked"));
    }

    void aFactoryThatThrowsOrGivesNullFailsTheRun()
    {
        Warnings::expectAbout("thrower");
        Warnings::expectAbout("empty");
        Controller controller;
        VERIFY_OK(
            launch(controller, {workerService("thrower", throws<std::unique_ptr<Worker>>()),
                                workerService("empty", [] { return std::unique_ptr<Worker>(); })}));
        WAIT_COMPARE(stateOf(controller, "thrower"), ServiceState::Failed);
        WAIT_COMPARE(stateOf(controller, "empty"), ServiceState::Failed);
        QCOMPARE(infoOf(controller, "thrower").error.kind(), Error::Kind::Exception);
        QVERIFY(infoOf(controller, "empty").error.message().contains("factory"));
    }

    void anEmptyFactoryIsRefused()
    {
        Warnings::expectAbout("factory");
        Controller controller;
        QCOMPARE(controller.addService(workerService("db", nullptr)).kind(),
                 Error::Kind::InvalidConfiguration);
    }

    void deletingTheWorkerFailsTheRun()
    {
        Warnings::expectAbout("db");
        Controller controller;
        VERIFY_OK(launch(controller, {serviceOf<Vanishing>("db")}));
        WAIT_COMPARE(stateOf(controller, "db"), ServiceState::Failed);
        QVERIFY(infoOf(controller, "db").error.message().contains("deleted"));
    }

    void probesFallBackToStatus()
    {
        Controller controller;
        VERIFY_OK(bringUp(controller,
                          {serviceOf<Plain>("a"), serviceOf<Slow>("b"), serviceOf<Cold>("c")}));
        QVERIFY(refresh(controller));
        QCOMPARE(summaryOf(controller.status()), "healthy: a Ok, b Degraded, c Degraded");
        QCOMPARE(summaryOf(controller.liveness()), "healthy: a Ok, b Degraded, c Ok");
        QCOMPARE(summaryOf(controller.readiness()), "unhealthy: a Ok, b Degraded, c Unhealthy");
    }

    void theErrorOfStopReachesTheOutcome()
    {
        Warnings::expectAbout("disk full");
        Controller controller;
        VERIFY_OK(bringUp(controller, {serviceOf<Unflushed>("journal")}));
        QCOMPARE(unfinishedOf(shutDown(controller)), "journal Failure");
    }

    void oneDescriptionServesTwoServices()
    {
        const Log log;
        const Service first = serviceOf<Traced>("a", log, returns());
        Service second = first;
        second.name = "b";
        Controller controller;
        VERIFY_OK(bringUp(controller, {first, second}));
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(log.text("stop"), "stop on b, stop on a");
    }

    void aWorkerOfAnotherThreadIsRefusedAndDeletedThere()
    {
        Warnings::expectAbout("another thread");
        QPointer<Worker> foreign = new Plain;
        const auto factory = [worker = foreign.get()] { return std::unique_ptr<Worker>(worker); };
        Controller controller;
        VERIFY_OK(launch(controller, {workerService("a", factory)}));
        BLOCK_UNTIL(stateOf(controller, "a") == ServiceState::Failed);
        QCOMPARE(infoOf(controller, "a").error.kind(), Error::Kind::InvalidConfiguration);
        QVERIFY(foreign);
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        QVERIFY(!foreign);
    }
};

QTEST_GUILESS_MAIN(tst_Worker)
#include "tst_worker.moc"
