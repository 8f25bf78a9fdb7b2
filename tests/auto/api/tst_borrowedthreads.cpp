#include "futures.h"
#include "testing.h"
#include "threads.h"

#include <Steward/Supervisor>

using namespace Testing;

namespace {

/// Logs its start, its stop and the deletion of its scope, but only if they happen on \a thread.
Service borrower(const QString &name, QThread *thread, const Log &log = {})
{
    const auto note = [=](const char *step) {
        log.add(QThread::currentThread() == thread ? step : "wrong thread");
        return Error();
    };
    const auto start = [note](const Context &context) {
        QObject::connect(context.scope(), &QObject::destroyed, [note] { (void)note("deleted"); });
        return note("start");
    };
    return {.name = name,
            .start = start,
            .stop = [note](QDeadlineTimer) { return note("stop"); },
            .thread = thread};
}

} // namespace

class tst_BorrowedThreads : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void aServiceLivesOnTheGuiThread()
    {
        const Log log;
        const QString threadName = currentThreadName();
        Controller controller;
        VERIFY_OK(launch(controller, {borrower("tray", thread(), log)}));
        QCOMPARE(log.text(), "");
        WAIT_COMPARE(stateOf(controller, "tray"), ServiceState::Running);
        VERIFY_OK(controller.restartService("tray"));
        WAIT_COMPARE(log.count("start"), 2);
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(log.text(), "start, stop, deleted, start, stop, deleted");
        QCOMPARE(currentThreadName(), threadName);
    }

    void theDestructorStopsItAndDeliversNothingElse()
    {
        const Log log;
        QObject bystander;
        {
            Controller controller;
            VERIFY_OK(launch(controller, {borrower("tray", thread(), log)}));
            WAIT_COMPARE(stateOf(controller, "tray"), ServiceState::Running);
            post(&bystander, [log] { log.add("the application's event"); });
        }
        QCOMPARE(log.text(), "start, stop, deleted");
    }

    void aFrozenThreadDelaysOnlyItsOwnServices()
    {
        Warnings::expectAbout("pump");
        Controller controller;
        VERIFY_OK(launch(controller,
                         {borrower("tray", thread()),
                          {.name = "pump", .start = failsAtFirst(2), .restartPolicy = retry(2)}}));
        BLOCK_UNTIL(stateOf(controller, "pump") == ServiceState::Running);
        QCOMPARE(stateOf(controller, "tray"), ServiceState::Starting);
        WAIT_COMPARE(stateOf(controller, "tray"), ServiceState::Running);
    }

    void thousandsShareAFewThreadsAndLeaveThemRunning()
    {
        constexpr int Children = 3'000;
        const Log log;
        std::array<RunningThread, 3> threads;
        Supervisor supervisor;
        VERIFY_OK(supervisor.start());
        for (int i = 0; i < Children; ++i)
            VERIFY_OK(supervisor.attach(borrower(QString::number(i), &threads[i % 3], log)));
        for (int i = 0; i < Children; ++i)
            BLOCK_UNTIL(stateOf(supervisor, QString::number(i)) == ServiceState::Running);
        QCOMPARE(resultOf(supervisor.stop(Never)), Outcome());
        for (const char *step : {"start", "stop", "deleted"})
            QCOMPARE(log.count(step), Children);
        for (const RunningThread &shared : threads)
            QVERIFY(shared.isRunning());
    }

    void aThreadThatEndsFailsTheRun()
    {
        Warnings::expectAbout("guest");
        const Log log;
        auto host = std::make_unique<RunningThread>();
        Controller controller;
        VERIFY_OK(bringUp(controller, {borrower("guest", host.get(), log)}));
        host.reset();
        WAIT_COMPARE(stateOf(controller, "guest"), ServiceState::Failed);
        QVERIFY(infoOf(controller, "guest").error.message().contains("thread"));
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(log.text(), "start, stop, deleted");
    }

    void aDeletedThreadFailsTheRun()
    {
        Warnings::expectAbout("guest");
        const Log log;
        auto host = std::make_unique<RunningThread>();
        Controller controller;
        VERIFY_OK(controller.addService(borrower("guest", host.get(), log)));
        host.reset();
        VERIFY_OK(controller.start());
        WAIT_COMPARE(stateOf(controller, "guest"), ServiceState::Failed);
        QVERIFY(infoOf(controller, "guest").error.message().contains("thread"));
        QCOMPARE(log.text(), "");
    }

    void aThreadThatIsNotRunningFailsEachRunUntilItIs()
    {
        Warnings::expectAbout("guest");
        RunningThread host;
        host.quit();
        QVERIFY(host.wait(QDeadlineTimer(Patience)));
        QThread unstarted;
        Service patient = borrower("patient guest", &host);
        patient.restartPolicy = retry(RestartPolicy::Unlimited, 5ms);
        Controller controller;
        VERIFY_OK(launch(controller, {borrower("guest", &unstarted), patient}));
        WAIT_COMPARE(stateOf(controller, "guest"), ServiceState::Failed);
        WAIT_UNTIL(infoOf(controller, "patient guest").restartCount > 1);
        host.start();
        WAIT_COMPARE(stateOf(controller, "patient guest"), ServiceState::Running);
        QVERIFY(!unstarted.isRunning());
    }

    void nothingMayBlockABorrowedThread()
    {
        Warnings::expectAbout("run would block");
        Warnings::allowAbout("waitFor");
        RunningThread host;
        const Shared<Error> answer;
        const auto start = [answer](const Context &context) {
            answer.set(context.waitFor("db"));
            return Error();
        };
        Controller controller;
        QCOMPARE(controller.addService({.name = "loop", .run = returns(), .thread = &host}).kind(),
                 Error::Kind::InvalidConfiguration);
        VERIFY_OK(
            bringUp(controller, {idle("db"), {.name = "api", .start = start, .thread = &host}}));
        QCOMPARE(answer.get().kind(), Error::Kind::InvalidState);
    }

    void threadsThatEndInACrowdsShutdownAreCleanedUp()
    {
        std::array<RunningThread, 20> threads;
        Supervisor supervisor;
        for (int i = 0; i < 300; ++i) {
            Service service = idle(QString::number(i));
            if (i % 15 == 0) {
                service.thread = &threads.at(i / 15);
                service.stop = [](QDeadlineTimer) {
                    QThread::currentThread()->quit();
                    return Error();
                };
            }
            VERIFY_OK(supervisor.attach(service));
        }
        VERIFY_OK(supervisor.start());
        BLOCK_UNTIL(
            std::ranges::count(supervisor.services(), ServiceState::Running, &ServiceInfo::state)
            == 300);
        QCOMPARE(unfinishedOf(resultOf(supervisor.stop(10s))), QString());
    }
};

QTEST_GUILESS_MAIN(tst_BorrowedThreads)
#include "tst_borrowedthreads.moc"
