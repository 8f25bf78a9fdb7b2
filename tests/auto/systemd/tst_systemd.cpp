#include "notifysocket.h"
#include "shortage.h"
#include "testing.h"
#include "threads.h"

#include <Steward/Systemd>

#include <QTimer>

using namespace Testing;

class tst_Systemd : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init()
    {
        Warnings::watch();
        m_systemd.emplace();
        qputenv("NOTIFY_SOCKET", m_systemd->path());
        qputenv("WATCHDOG_USEC", "40000");
        qunsetenv("WATCHDOG_PID");
    }
    void cleanup() { Warnings::verify(); }

    void readyAndStoppingComeOnceAndInOrder()
    {
        qunsetenv("WATCHDOG_USEC");
        Test::ScriptedService db;
        db.hang(Test::ScriptedService::Step::Start);
        Controller controller;
        notifySystemd(controller);
        notifySystemd(controller);
        VERIFY_OK(launch(controller, {db.service("db")}));
        WAIT_COMPARE(m_systemd->status(), "Not ready; db: starting");
        QCOMPARE(m_systemd->messages.text("=1"), "");

        db.release();
        WAIT_COMPARE(m_systemd->messages.text("=1"), "READY=1");
        db.setStatus({Health::Unhealthy, "locked"});
        WAIT_COMPARE(m_systemd->status(), "Not ready; db: locked");
        db.setStatus(Health::Degraded);
        WAIT_COMPARE(m_systemd->status(), "Degraded; db: degraded");
        db.setStatus({});
        WAIT_COMPARE(m_systemd->status(), "Ready");
        QCOMPARE(shutDown(controller), Outcome());
        WAIT_COMPARE(m_systemd->status(), "Stopping");
        QCOMPARE(m_systemd->messages.text("=1"), "READY=1, STOPPING=1");
    }

    void aCheckThatHasNotAnsweredIsNamed_data()
    {
        QTest::addColumn<bool>("gatesReadiness");
        QTest::addColumn<QString>("status");
        QTest::newRow("readiness") << true << "Not ready; disk: not checked yet";
        QTest::newRow("liveness") << false << "Ready; disk: not checked yet";
    }

    void aCheckThatHasNotAnsweredIsNamed()
    {
        QFETCH(bool, gatesReadiness);
        QFETCH(QString, status);
        const Gate gate;
        const auto check = [gate](const std::stop_token &) {
            gate.pass();
            return CheckResult();
        };
        Controller controller;
        HealthCheck disk{.name = "disk", .check = check};
        disk.type = gatesReadiness ? HealthCheck::Type::Readiness : HealthCheck::Type::Liveness;
        disk.timeout = Never;
        VERIFY_OK(controller.addHealthCheck(disk));
        notifySystemd(controller);
        VERIFY_OK(controller.start());
        WAIT_COMPARE(m_systemd->status(), status);
        gate.open();
        WAIT_COMPARE(m_systemd->status(), "Ready");
    }

    void itSpeaksWithNoThreadToBeHad()
    {
        Warnings::expectAbout("No thread could be had");
        const Gate gate;
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(bringUp(controller, {{.name = "db", .stop = blocksAt(gate)}}));
        const ThreadShortage shortage;
        notifySystemd(controller);
        WAIT_UNTIL(m_systemd->messages.contains("READY=1") && m_systemd->pings() > 1);

        controller.stop();
        WAIT_COMPARE(m_systemd->status(), "Stopping");
        const int pings = m_systemd->pings();
        WAIT_UNTIL(m_systemd->pings() > pings + 1);
        gate.open();
        QCOMPARE(awaitOutcome(controller), Outcome());
    }

    void usersTextCannotAddAFieldOrOverflow()
    {
        Warnings::allowAbout("");
        const QString forged = QString("x\nREADY=1\r") + QChar(0) + QChar(0x2028) + "end";
        std::vector<Service> services{{.name = forged, .start = returns(Error(forged))}};
        for (int i = 0; i < 50; ++i) {
            services.push_back({.name = QString::number(i),
                                .start = returns(Error(QString("🧾").repeated(5'000)))});
        }
        Controller controller;
        VERIFY_OK(launch(controller, services));
        notifySystemd(controller);
        WAIT_UNTIL(m_systemd->status().startsWith(
            "Unable to start; x READY=1   end: x READY=1   end; 0: 🧾"));
        for (const QString &message : m_systemd->messages.entries()) {
            QVERIFY(!message.contains('\n'));
            QCOMPARE_NE(message, "READY=1");
            QCOMPARE_LT(message.toUtf8().size(), 4'096);
        }
    }

    void pingsComeAtHalfTheInterval()
    {
        qputenv("WATCHDOG_USEC", "3000000");
        Controller controller;
        notifySystemd(controller);
        QCOMPARE(controller.findChild<QTimer *>()->interval(), 1'500);
        VERIFY_OK(controller.start());
        WAIT_COMPARE(m_systemd->pings(), 1);
    }

    void pingsNeedLiveness()
    {
        Test::ScriptedService db;
        Controller controller;
        notifySystemd(controller);
        VERIFY_OK(launch(controller, {db.service("db")}));
        WAIT_UNTIL(m_systemd->pings() > 2 && controller.isReady());
        db.setStatus({Health::Unhealthy, "dead"});
        WAIT_COMPARE(m_systemd->status(), "Not ready; db: dead");
        const int pings = m_systemd->pings();
        Testing::linger(200ms);
        QCOMPARE(m_systemd->pings(), pings);
        db.setStatus({});
        WAIT_UNTIL(m_systemd->pings() > pings + 2);
    }

    void pingsNeedTheApplicationsThreadWhereverTheControllerLives()
    {
        RunningThread elsewhere;
        auto *controller = new Controller;
        notifySystemd(*controller);
        controller->moveToThread(&elsewhere);
        controller->connect(&elsewhere, &QThread::finished, controller, &QObject::deleteLater);
        VERIFY_OK(controller->start());
        BLOCK_UNTIL(m_systemd->messages.contains("READY=1"));
        std::this_thread::sleep_for(200ms); // the freeze
        QCOMPARE(m_systemd->pings(), 0);
        WAIT_UNTIL(m_systemd->pings() > 0);

        Warnings::expectAbout("controller's thread");
        notifySystemd(*controller);
    }

    void pingsGoOnThroughALongShutdownEvenInTheDestructor()
    {
        const auto slowStop = [this](QDeadlineTimer) {
            const auto pingsSinceStopping = [this] {
                const QStringList messages = m_systemd->messages.entries();
                const qsizetype stopping = messages.indexOf("STOPPING=1");
                return stopping < 0 ? 0 : messages.mid(stopping).count("WATCHDOG=1");
            };
            return blockUntil([&] { return pingsSinceStopping() >= 5; }) ? Error()
                                                                         : Error("silence");
        };
        QFuture<Outcome> done;
        {
            Controller controller({.shutdownTimeout = Never});
            notifySystemd(controller);
            done = controller.done();
            VERIFY_OK(
                bringUp(controller,
                        {{.name = "db", .stop = slowStop, .status = returns(Health::Unhealthy)}}));
        }
        QCOMPARE(done.result(), Outcome());
    }

    void aSlowCallbackOnTheDrainTokenSilencesNothing()
    {
        const Gate gate;
        Controller controller({.shutdownTimeout = Never});
        notifySystemd(controller);
        VERIFY_OK(bringUp(controller, {{.name = "db", .stop = blocksAt(gate)}}));
        WAIT_UNTIL(m_systemd->pings() > 0);
        const std::stop_callback flush(controller.drainToken(), [gate] { gate.pass(); });
        controller.stop();
        const bool told = blockUntil([&] { return m_systemd->messages.contains("STOPPING=1"); });
        gate.open();
        QVERIFY(told);
    }

    void aWatchdogThatIsMeantForAnotherProcessGetsNoPing()
    {
        qputenv("WATCHDOG_PID", "1");
        Controller controller;
        notifySystemd(controller);
        VERIFY_OK(controller.start());
        WAIT_UNTIL(m_systemd->messages.contains("READY=1"));
        Testing::linger();
        QCOMPARE(m_systemd->pings(), 0);
    }

    void aControllerThatNeverStartsSaysNothingOfStopping()
    {
        {
            Controller controller;
            notifySystemd(controller);
        }
        Testing::linger();
        QCOMPARE(m_systemd->messages.text(), "STATUS=Not ready");
    }

    void outsideSystemdItDoesNothing()
    {
        qunsetenv("NOTIFY_SOCKET");
        Controller controller;
        const QObjectList before = controller.children();
        notifySystemd(controller);
        QCOMPARE(controller.children(), before);
    }

    void aSocketThatIsGoneIsWarnedOfOnce()
    {
        Warnings::expectAbout("Cannot notify");
        m_systemd.reset();
        Controller controller;
        notifySystemd(controller);
        VERIFY_OK(controller.start());
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(Warnings::count("Cannot notify"), 1);
    }

private:
    std::optional<NotifySocket> m_systemd;
};

QTEST_GUILESS_MAIN(tst_Systemd)
#include "tst_systemd.moc"
