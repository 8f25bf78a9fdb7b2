#include "testing.h"
#include "threads.h"

using namespace Testing;

class tst_EventLoopCheck : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void aFrozenGuiIsUnhealthyWhileServicesAreStillSupervised()
    {
        Warnings::expectAbout("pump");
        Test::ScriptedService pump;
        Service service = pump.service("pump");
        service.restartPolicy = retry(1, 10ms);
        Controller controller;
        VERIFY_OK(controller.addHealthCheck(quick(thread())));
        VERIFY_OK(launch(controller, {service}));
        WAIT_UNTIL(controller.isReady());

        BLOCK_UNTIL(summaryOf(controller.liveness()) == "unhealthy: pump Ok, loop Unhealthy");
        QVERIFY(!controller.isReady());
        QVERIFY(pump.fail());
        BLOCK_UNTIL(pump.startCount() == 2);
        WAIT_UNTIL(controller.isLive() && controller.isReady());
    }

    void aThreadThatEndsOrIsDeletedIsUnhealthy()
    {
        auto watched = std::make_unique<RunningThread>();
        Controller controller;
        VERIFY_OK(controller.addHealthCheck(quick(watched.get())));
        VERIFY_OK(controller.start());
        BLOCK_UNTIL(controller.isReady());
        watched.reset();
        BLOCK_UNTIL(!controller.isLive());
        QCOMPARE(shutDown(controller), Outcome());
    }

    void itDoesNotHoldUpAShutdown()
    {
        QThread neverStarted;
        HealthCheck check = eventLoopCheck("loop", &neverStarted);
        check.timeout = Never;
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(controller.addHealthCheck(check));
        VERIFY_OK(controller.start());
        QCOMPARE(shutDown(controller), Outcome());
    }

    void aNullThreadIsRefused()
    {
        Warnings::expectAbout("loop");
        QCOMPARE(Controller().addHealthCheck(eventLoopCheck("loop", nullptr)).kind(),
                 Error::Kind::InvalidConfiguration);
    }

private:
    static HealthCheck quick(QThread *thread)
    {
        HealthCheck check = eventLoopCheck("loop", thread);
        check.interval = 10ms;
        check.timeout = 50ms;
        return check;
    }
};

QTEST_GUILESS_MAIN(tst_EventLoopCheck)
#include "tst_eventloopcheck.moc"
