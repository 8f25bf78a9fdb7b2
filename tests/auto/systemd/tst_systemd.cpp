#include "notifysocket.h"
#include "shortage.h"
#include "testing.h"
#include "threads.h"

#include <Steward/Systemd>

#include <QProcess>
#include <QTemporaryFile>
#include <QTimer>

#include <sys/stat.h>

#include <atomic>

using namespace Testing;

namespace {

// Counts how often a ping has fallen due. The notifier's slot is earlier, so it has had its turn.
// The slot captures nothing, as ThreadSanitizer cannot see Qt hand it to the controller's thread.
class PingTurns
{
public:
    explicit PingTurns(const Controller &controller)
    {
        QObject::connect(controller.findChild<QTimer *>(), &QTimer::timeout, [] { ++total(); });
        m_before = ++total(); // A write, so that the sanitizer orders the slot after this.
    }

    int count() const { return total() - m_before; }

private:
    static std::atomic<int> &total()
    {
        static std::atomic<int> turns = 0;
        return turns;
    }

    int m_before = 0;
};

} // namespace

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

    void theStatusMovesBehindAFrozenThread()
    {
        Test::ScriptedService db;
        Controller controller;
        notifySystemd(controller);
        VERIFY_OK(launch(controller, {db.service("db")}));
        BLOCK_UNTIL(m_systemd->status() == "Ready");
        db.setStatus({Health::Unhealthy, "locked"});
        BLOCK_UNTIL(m_systemd->status() == "Not ready; db: locked");
        db.setStatus({});
        BLOCK_UNTIL(m_systemd->status() == "Ready");
        QCOMPARE(m_systemd->messages.text("=1"), "");
        WAIT_UNTIL(m_systemd->messages.contains("READY=1") && m_systemd->pings() > 0);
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

    void theStatusNamesTheRootCauseAlone()
    {
        Warnings::expectAbout("db");
        Test::ScriptedService db;
        db.hang(Test::ScriptedService::Step::Start);
        Service root = db.service("db");
        root.importance = Importance::Optional;
        Controller controller;
        notifySystemd(controller);
        VERIFY_OK(launch(controller, {root,
                                      {.name = "store", .dependsOn = {"db"}, .start = returns()},
                                      {.name = "ui", .dependsOn = {"store"}, .start = returns()}}));
        WAIT_COMPARE(m_systemd->status(), "Not ready; db: starting");
        db.release();
        WAIT_COMPARE(m_systemd->status(), "Ready");

        QVERIFY(db.fail(Error("corrupt")));
        WAIT_COMPARE(controller.services().constFirst().state, ServiceState::Failed);
        WAIT_COMPARE(m_systemd->status(), "Not ready; db: corrupt");
        controller.stopService("db");
        WAIT_COMPARE(m_systemd->status(), "Not ready; db: switched off");
        controller.stopService("store");
        controller.stopService("ui");
        WAIT_COMPARE(m_systemd->status(), "Not ready; store: switched off; ui: switched off");
    }

    void progressExtendsTheStartAtMostOnceASecond()
    {
        Test::ScriptedService db;
        db.hang(Test::ScriptedService::Step::Start);
        Controller controller;
        notifySystemd(controller);
        VERIFY_OK(launch(controller, {db.service("db")}));
        WAIT_UNTIL(db.isHanging() && m_systemd->status() == "Not ready; db: starting");
        QCOMPARE(extensions(), 0);

        double delivered = -1;
        const QObject receiver;
        connect(&controller, &Controller::serviceChanged, &receiver,
                [&](const ServiceInfo &info) { delivered = info.progress; });
        const Stopwatch stopwatch;
        for (int percent = 0; percent <= 40; ++percent) {
            db.reportProgress("migrating\nREADY=1", percent / 100.0);
            WAIT_COMPARE(delivered, percent / 100.0);
        }
        WAIT_COMPARE(m_systemd->status(), "Not ready; db: starting (migrating READY=1, 40%)");
        const int sent = extensions();
        const auto lines = m_systemd->messages.entries().filter("migrating").size();
        QCOMPARE_GE(sent, 1);
        QCOMPARE_LE(sent, 1 + stopwatch.elapsed() / 1s);
        QCOMPARE_LE(lines, 2 + stopwatch.elapsed() / 1s);

        // A report that says nothing new is a sign of life too.
        db.reportProgress("migrating\nREADY=1", 0.4);
        WAIT_UNTIL(extensions() > sent);
        db.release();
        WAIT_COMPARE(m_systemd->status(), "Ready");
    }

    void progressIsNotPassedOnAfterTheStart_data()
    {
        QTest::addColumn<bool>("shutsDown");
        QTest::newRow("ready") << false;
        QTest::newRow("shutdown before it is ready") << true;
    }

    void progressIsNotPassedOnAfterTheStart()
    {
        QFETCH(bool, shutsDown);
        Test::ScriptedService db;
        if (shutsDown)
            db.hang(Test::ScriptedService::Step::Start);
        Controller controller({.shutdownTimeout = Patience});
        notifySystemd(controller);
        VERIFY_OK(launch(controller, {db.service("db")}));
        WAIT_UNTIL(shutsDown ? db.isHanging() : m_systemd->messages.contains("READY=1"));
        if (shutsDown)
            controller.stop();

        QString delivered;
        const QObject receiver;
        connect(&controller, &Controller::serviceChanged, &receiver,
                [&](const ServiceInfo &info) { delivered = info.progressText; });
        db.reportProgress("copying", 0.5);
        db.setStatus({Health::Unhealthy, "locked"});
        WAIT_COMPARE(m_systemd->status(), shutsDown ? "Stopping" : "Not ready; db: locked");
        WAIT_COMPARE(delivered, "copying");
        QVERIFY(hearAll());
        db.release();
        QCOMPARE(extensions(), 0);
        QCOMPARE(m_systemd->messages.text("copying"), "");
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
        QCOMPARE(milestones(), "READY=1, WATCHDOG_USEC=0, STOPPING=1");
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
        QVERIFY(hearAll());
        const int pings = m_systemd->pings();
        const PingTurns turns(controller);
        WAIT_UNTIL(turns.count() > 2);
        QVERIFY(hearAll());
        QCOMPARE(m_systemd->pings(), pings);
        db.setStatus({});
        WAIT_UNTIL(m_systemd->pings() > pings + 2);
    }

    void pingsNeedTheApplicationsThreadWhereverTheControllerLives()
    {
        RunningThread elsewhere;
        Controller *controller = notifyingControllerOn(elsewhere);
        VERIFY_OK(controller->start());
        BLOCK_UNTIL(m_systemd->messages.contains("READY=1"));
        const PingTurns turns(*controller);
        BLOCK_UNTIL(turns.count() > 2); // the freeze
        QVERIFY(hearAll());
        QCOMPARE(m_systemd->pings(), 0);
        WAIT_UNTIL(m_systemd->pings() > 0);

        Warnings::expectAbout("controller's thread");
        notifySystemd(*controller);
    }

    void aSlowStartGetsNoPing()
    {
        Test::ScriptedService db;
        db.hang(Test::ScriptedService::Step::Start);
        Controller controller;
        notifySystemd(controller);
        VERIFY_OK(launch(controller, {db.service("db")}));
        const PingTurns turns(controller);
        WAIT_UNTIL(turns.count() > 2);
        QVERIFY(hearAll());
        QCOMPARE(m_systemd->pings(), 0);
        db.release();
        WAIT_UNTIL(m_systemd->pings() > 0);
    }

    void theWatchdogIsOffForALongShutdownEvenInTheDestructor()
    {
        const auto slowStop = [this](QDeadlineTimer) {
            const auto isOff = [this] {
                return milestones() == "READY=1, WATCHDOG_USEC=0, STOPPING=1";
            };
            return blockUntil(isOff) ? Error() : Error(milestones());
        };
        QFuture<Outcome> done;
        {
            Controller controller({.shutdownTimeout = Never});
            notifySystemd(controller);
            done = controller.done();
            VERIFY_OK(bringUp(controller, {{.name = "db", .stop = slowStop}}));
            WAIT_UNTIL(m_systemd->pings() > 0);
        }
        QCOMPARE(done.result(), Outcome());
    }

    void aPingThatWasOnItsWayDoesNotFollowTheShutdown()
    {
        RunningThread elsewhere;
        Controller *controller = notifyingControllerOn(elsewhere);
        VERIFY_OK(controller->start());
        BLOCK_UNTIL(m_systemd->messages.contains("READY=1"));
        const PingTurns turns(*controller);
        BLOCK_UNTIL(turns.count() > 2); // pings queue up for this thread
        controller->stop();
        BLOCK_UNTIL(m_systemd->messages.contains("STOPPING=1"));
        QCoreApplication::sendPostedEvents();
        QVERIFY(hearAll());
        QCOMPARE(m_systemd->pings(), 0);
    }

    void theWatchdogIsOffWhileAProgramsDestructorsRun()
    {
        QProcess program;
        program.start(NOTIFYING_PROGRAM, {"serves", "exec"});
        WAIT_UNTIL(m_systemd->pings() > 0);
        program.terminate();
        QByteArray output;
        WAIT_COMPARE(output += program.readAll(), "flushed\ntearing down\n");
        WAIT_COMPARE(milestones(), "READY=1, WATCHDOG_USEC=0, STOPPING=1");
        program.closeWriteChannel();
        WAIT_COMPARE(program.state(), QProcess::NotRunning);
        QCOMPARE(program.exitCode(), 0);
        QVERIFY(pingedOnlyWhileReady());
    }

    void aQuitIsAnnouncedAheadOfASlowSlot_data()
    {
        QTest::addColumn<QStringList>("arguments");
        QTest::addColumn<QString>("meanwhile");
        const QString announced = "READY=1, WATCHDOG_USEC=0, STOPPING=1";
        QTest::newRow("Steward's exec") << QStringList{"quits", "exec"} << announced;
        QTest::newRow("Qt's exec") << QStringList{"quits", "loop"} << announced;
        QTest::newRow("Steward's exec, no stopOnQuit")
            << QStringList{"outlives the quit", "exec"} << announced;
        QTest::newRow("no stopOnQuit") << QStringList{"outlives the quit", "loop"} << "READY=1";
    }

    void aQuitIsAnnouncedAheadOfASlowSlot()
    {
        QFETCH(QStringList, arguments);
        QFETCH(QString, meanwhile);
        QProcess program;
        program.start(NOTIFYING_PROGRAM, arguments);
        WAIT_UNTIL(m_systemd->pings() > 0);
        program.write("q");
        QByteArray output;
        WAIT_COMPARE(output += program.readAll(), "saving\n");
        QVERIFY(hearAll());
        WAIT_COMPARE(milestones(), meanwhile);

        program.closeWriteChannel();
        WAIT_COMPARE(program.state(), QProcess::NotRunning);
        QCOMPARE(program.exitCode(), 0);
        WAIT_COMPARE(milestones(), "READY=1, WATCHDOG_USEC=0, STOPPING=1");
        QVERIFY(pingedOnlyWhileReady());
    }

    void aProgramThatEndsAtOnceIsReadyOnlyIfItsJobIsDone_data()
    {
        QTest::addColumn<QString>("fate");
        QTest::addColumn<QString>("wait");
        for (const char *fate : {"completes", "fails", "interrupted"}) {
            for (const char *wait : {"exec", "return", "exit"})
                QTest::addRow("%s, %s", fate, wait) << fate << wait;
        }
    }

    void aProgramThatEndsAtOnceIsReadyOnlyIfItsJobIsDone()
    {
        QFETCH(QString, fate);
        QFETCH(QString, wait);
        QProcess program;
        program.setStandardInputFile(QProcess::nullDevice());
        program.start(NOTIFYING_PROGRAM, {fate, wait});
        QVERIFY(program.waitForFinished());
        QCOMPARE(program.exitStatus(), QProcess::NormalExit);
        QCOMPARE(program.exitCode(), fate == "completes" ? 0 : 1);

        WAIT_UNTIL(m_systemd->messages.contains("STOPPING=1"));
        QCOMPARE(milestones().remove("WATCHDOG_USEC=0, "),
                 fate == "completes" ? "READY=1, STOPPING=1" : "STOPPING=1");
        QVERIFY(m_systemd->messages.contains("WATCHDOG_USEC=0"));
        QVERIFY(pingedOnlyWhileReady());
    }

    void aJobThatIsDoneBeforeTheCallIsReady()
    {
        Controller controller;
        VERIFY_OK(launch(controller,
                         {{.name = "job", .run = returns(Error()), .runToCompletion = true}}));
        QCOMPARE(awaitOutcome(controller).cause, Outcome::Cause::Completed);
        notifySystemd(controller);
        WAIT_COMPARE(milestones(), "WATCHDOG_USEC=0, READY=1, STOPPING=1");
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
        QVERIFY(std::ranges::none_of(controller.findChildren<QTimer *>(), &QTimer::isActive));
        controller.stop();
        WAIT_COMPARE(milestones(), "READY=1, STOPPING=1");
        QCOMPARE(m_systemd->pings(), 0);
    }

    void aControllerThatNeverStartsSaysNothingOfStopping()
    {
        {
            Controller controller;
            notifySystemd(controller);
        }
        QVERIFY(hearAll());
        QCOMPARE(m_systemd->messages.text(), "STATUS=Not ready, MARK");
    }

    void outsideSystemdItDoesNothing()
    {
        qunsetenv("NOTIFY_SOCKET");
        Controller controller;
        const QObjectList before = controller.children();
        notifySystemd(controller);
        QCOMPARE(controller.children(), before);
    }

    void eachLineInTheJournalHasItsPriority_data()
    {
        QTest::addColumn<QString>("fate");
        QTest::addColumn<bool>("isJournal");
        QTest::addColumn<QString>("lines");
        QTest::newRow("the journal") << "runs" << true << "<6>! fine\n<4>! two\n<4><0>lines\n";
        QTest::newRow("another file") << "runs" << false << "! fine\n! two\n<0>lines\n";
        QTest::newRow("a handler") << "handles messages" << true << "finetwo\n<0>lines";
    }

    void eachLineInTheJournalHasItsPriority()
    {
        QFETCH(QString, fate);
        QFETCH(bool, isJournal);
        QFETCH(QString, lines);
        QTemporaryFile log;
        struct stat file = {};
        QVERIFY(log.open() && fstat(log.handle(), &file) == 0);
        QProcessEnvironment variables = QProcessEnvironment::systemEnvironment();
        variables.insert("JOURNAL_STREAM",
                         QString("%1:%2").arg(file.st_dev).arg(file.st_ino + !isJournal));
        variables.insert("QT_FORCE_STDERR_LOGGING", "1");
        variables.insert("QT_MESSAGE_PATTERN", "! %{message}");
        QProcess program;
        program.setProcessEnvironment(variables);
        program.setStandardErrorFile(log.fileName());
        program.start(NOTIFYING_PROGRAM, {fate, "log"});
        QVERIFY(program.waitForFinished());
        QCOMPARE(QString::fromUtf8(log.readAll()), lines);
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
    // It is deleted when the thread ends.
    static Controller *notifyingControllerOn(QThread &thread)
    {
        auto *controller = new Controller;
        notifySystemd(*controller);
        controller->moveToThread(&thread);
        connect(&thread, &QThread::finished, controller, &QObject::deleteLater);
        return controller;
    }

    // Waits until all that has been sent has arrived, by sending a mark after it.
    bool hearAll() const
    {
        const int marks = m_systemd->messages.count("MARK");
        sockaddr_un address{AF_UNIX, {}};
        qstrncpy(address.sun_path, m_systemd->path().constData(), sizeof address.sun_path);
        const int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
        sendto(sender, "MARK", 4, 0, reinterpret_cast<const sockaddr *>(&address), sizeof address);
        close(sender);
        return blockUntil([&] { return m_systemd->messages.count("MARK") > marks; });
    }

    int extensions() const { return m_systemd->messages.count("EXTEND_TIMEOUT_USEC=90000000"); }

    // The messages so far, without status lines, pings and marks.
    QString milestones() const
    {
        QStringList messages = m_systemd->messages.entries();
        messages.removeIf([](const QString &message) {
            return message.startsWith("STATUS=") || message == "WATCHDOG=1" || message == "MARK";
        });
        return messages.join(", ");
    }

    // A ping at any other time would arm the watchdog.
    bool pingedOnlyWhileReady() const
    {
        const QStringList messages = m_systemd->messages.entries();
        return !messages.contains("WATCHDOG=1")
               || (messages.contains("READY=1")
                   && messages.indexOf("READY=1") < messages.indexOf("WATCHDOG=1")
                   && messages.lastIndexOf("WATCHDOG=1") < messages.indexOf("WATCHDOG_USEC=0"));
    }

    std::optional<NotifySocket> m_systemd;
};

QTEST_GUILESS_MAIN(tst_Systemd)
#include "tst_systemd.moc"
