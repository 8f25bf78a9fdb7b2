// What docs/deploying.md says, under a real systemd and with the kiosk's own unit.

#include "guest.h"

#include <QRegularExpression>
#include <QTest>

// Runs the command until what it prints matches. A dot also matches the end of a line.
#define WAIT_FOR(command, pattern) QVERIFY(waitFor(command, pattern))

namespace {

const QString Journal = "journalctl -q -o cat -u kiosk --since @$since | grep -v '^accepted sale'";
const QString Database = "/var/lib/kiosk/sales.sqlite";
const QString Failures = "stewardctl log --failures " + Database + ".logbook";
const QString Kiosk =
    "kiosk --database " + Database + " --control /run/kiosk/control --scan-interval 500 ";
const QString MainPid = "$(systemctl show -P MainPID kiosk)";
const QString PrinterPid = "$(pgrep -x printer)";
const QString Stop = "systemctl stop kiosk";

} // namespace

class tst_Guest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() { QVERIFY(m_guest.switchOn()); }

    void init()
    {
        m_guest.run("systemctl kill -s KILL kiosk; systemctl stop kiosk; systemctl reset-failed; "
                    "rm -rf /var/lib/private/kiosk");
    }

    void theUnitAsItIsShipped()
    {
        start({});
        WAIT_FOR(Journal, "Started kiosk");
        WAIT_FOR("systemctl show -P StatusText kiosk", "^Ready$");
        const QString firstPing = unit("WatchdogTimestampMonotonic");
        WAIT_FOR("systemctl show -P WatchdogTimestampMonotonic kiosk", "^(?!" + firstPing + ")");

        // Qt mutes the keyboard only if its input is the console.
        QCOMPARE(m_guest.run("readlink /proc/" + MainPid + "/fd/0"), "/dev/tty1");
        QCOMPARE(m_guest.run("systemctl is-active getty@tty1"), "inactive");
        const QString status = m_guest.run("systemctl status --full -n 0 kiosk");
        QVERIFY2(status.contains("steward-guardian") && !status.contains("while"),
                 qPrintable(status));

        m_guest.run(Stop);
        QCOMPARE(unit("Result"), "success");
        QCOMPARE(unit("NRestarts"), "0");
        QVERIFY(!m_guest.run(Failures).contains("(application)"));
    }

    void stewardRecovers_data()
    {
        QTest::addColumn<QString>("options");
        QTest::addColumn<QString>("fault");
        QTest::addColumn<QString>("story");
        const QString printerIsBack = ".*printer: Running";
        QTest::newRow("a device goes away") << ""
                                            << ""
                                            << "scanner: Backoff.*scanner: Running";
        QTest::newRow("a driver crashes")
            << "--no-faults"
            << "kill -SEGV " + PrinterPid << "printer: Backoff.*signal 11" + printerIsBack;
        QTest::newRow("a driver hangs")
            << "--no-faults"
            << "kill -STOP " + PrinterPid << "printer: Backoff" + printerIsBack;
        QTest::newRow("a child is killed for lack of memory")
            << "--no-faults"
            << "echo 1000 >/proc/" + PrinterPid + "/oom_score_adj; echo f >/proc/sysrq-trigger"
            << "printer: Backoff.*signal 9" + printerIsBack;
    }

    void stewardRecovers()
    {
        QFETCH(QString, options);
        QFETCH(QString, fault);
        QFETCH(QString, story);
        start(Kiosk + options);
        WAIT_FOR(Journal, "Started kiosk");
        const QString process = unit("MainPID");
        m_guest.run(":;" + fault);
        WAIT_FOR(Journal, story);
        WAIT_FOR("systemctl show -P StatusText kiosk", "^Ready$");
        QCOMPARE(unit("MainPID"), process);
        WAIT_FOR("journalctl -q -o cat -p warning -u kiosk --since @$since", "failed; restart");
        QVERIFY(!m_lastOutput.contains("Running"));
    }

    void theJournalTells_data()
    {
        QTest::addColumn<QString>("program");
        QTest::addColumn<QString>("settings");
        QTest::addColumn<QString>("action");
        QTest::addColumn<QString>("story");
        const auto row = [](const char *name, const QString &program, const QString &settings,
                            const QString &action, const QString &story) {
            QTest::newRow(name) << program << settings << action << story;
        };
        const QString again = ".*Scheduled restart";
        const QString undisturbed = "^(?!.*Scheduled restart).*";
        const QString quickWatchdog = "WatchdogSec=6 TimeoutAbortSec=5";

        row("a Required service fails for good", "patient required", quickWatchdog, "",
            "failed for good.*Watchdog timeout.*store has saved" + again);
        row("one is missing before READY", "patient missing", "TimeoutStartSec=5", "",
            "start operation timed out.*store has saved" + again);
        row("a Critical service fails for good", "patient critical", "", "",
            "store has saved.*status=1/FAILURE" + again);
        row("an Optional service fails for good", "patient optional", quickWatchdog,
            "sleep 12;" + Stop, undisturbed + "failed for good.*Deactivated successfully");
        row("a service is stuck at shutdown", "patient stuck-stop", "", Stop,
            "^(?!.*SIGKILL).*store has saved.*status=1/FAILURE");
        row("the watchdog is off at shutdown", "patient slow-stop", quickWatchdog, Stop,
            "store has saved.*Deactivated successfully");
        row("TimeoutStopSec is too short", "patient slow-stop", "TimeoutStopSec=2", Stop,
            "^(?!.*has saved).*store is saving.*SIGKILL.*Stopped kiosk");
        row("a helper waits for its turn", "patient helper", "", "sleep 1;" + Stop,
            "store has saved.*helper is saving.*helper has saved.*Deactivated successfully");
        row("a helper's stopTimeout is too short", "patient hurried-helper", "", "sleep 1;" + Stop,
            "^(?!.*has saved).*helper is saving.*Stopped kiosk");
        row("probeTimeout is too short", "patient slow-probe", "", "", "\"pump\" is unhealthy");
        row("the GUI pauses", Kiosk + "--no-faults --freeze-after 1", "", "",
            undisturbed + "gui: Thawed.*\"gui\" has recovered");
        row("the GUI freezes", Kiosk + "--no-faults --freeze-after 1 --freeze-for 600",
            quickWatchdog, "", "gui: Frozen.*Watchdog timeout.*SIGKILL" + again);
        row("the application crashes", "", "", "kill -SEGV " + MainPid,
            "status=11/SEGV" + again + ".*Started kiosk");
    }

    void theJournalTells()
    {
        QFETCH(QString, program);
        QFETCH(QString, settings);
        QFETCH(QString, action);
        QFETCH(QString, story);
        start(program, settings);
        if (!action.isEmpty()) {
            WAIT_FOR(Journal, "Started kiosk");
            m_guest.run(action);
        }
        WAIT_FOR(Journal, story);
    }

    void progressPutsOffTheDeadlineOfAStart()
    {
        start("patient migrating", "TimeoutStartSec=8");
        WAIT_FOR("systemctl show -P StatusText kiosk",
                 R"(^Not ready; database: starting \(migrating, \d+%\)$)");
        QCOMPARE(unit("ActiveState"), "activating");
        WAIT_FOR(Journal, "Started kiosk");
        QCOMPARE(unit("NRestarts"), "0");
    }

    void aShutdownOfItsOwnIsAnnounced()
    {
        start("patient slow-stop");
        WAIT_FOR(Journal, "Started kiosk");
        m_guest.run("kill " + MainPid);
        WAIT_FOR("systemctl is-active kiosk", "deactivating");
        QCOMPARE(unit("WatchdogUSec"), "0");
        WAIT_FOR(Journal, "store has saved.*Scheduled restart");
    }

    void stuckThreadsAreLeftToTheWatchdog()
    {
        start(Kiosk + "--no-faults --deadlock-after 1", "WatchdogSec=6");
        WAIT_FOR(Journal, "Watchdog timeout.*Scheduled restart");
        WAIT_FOR(Failures, R"(deadlock\.cpp:\d+.*Ended with a failure)");
    }

    void aCrashLoopGoesOnWithoutTheUploader()
    {
        start({}, "RestartSec=0");
        for (int crashes = 0; crashes < 6; ++crashes) { // more than systemd allows by default
            WAIT_FOR(Journal + " | grep -c 'Started kiosk'", QString::number(crashes + 1));
            m_guest.run("kill -KILL " + MainPid);
        }
        WAIT_FOR(Journal, "the last 3 runs ended badly.*the last 6 runs.*Started kiosk");
        WAIT_FOR("stewardctl status", "uploader +Off");
        QCOMPARE(m_guest.run("pgrep -cx printer"), "1");
    }

    void aPowerCutLosesNoAcceptedSale()
    {
        for (int cuts = 1; cuts <= 2; ++cuts) {
            start({});
            const QString lastSale = "journalctl -q -o cat -u kiosk --since @$since -g '^accepted' "
                                     "| cut -d' ' -f3 | tr -d : | tail -n +20 | tail -n 1";
            WAIT_FOR(lastSale, R"(^\d+$)");
            m_guest.cutPower();
            const QString accepted = m_lastOutput;

            QVERIFY(m_guest.switchOn());
            const QString ask = "sqlite3 -readonly /var/lib/private/kiosk/sales.sqlite";
            start({});
            WAIT_FOR(Journal, "Started kiosk");
            QCOMPARE(
                m_guest.run(ask + " 'SELECT count(*) FROM sales WHERE id <= " + accepted + "'"),
                accepted);
            QCOMPARE(m_guest.run(ask + ".logbook 'PRAGMA integrity_check'"), "ok");
            WAIT_FOR(Failures + " | grep -ci unclean", QString::number(cuts));
            m_guest.run(Stop);
        }
    }

    void aHardwareWatchdogEndsAHangOfTheKernel()
    {
        m_guest.run("echo RuntimeWatchdogSec=10 >>/etc/systemd/system.conf");
        start({});
        m_guest.run("systemctl enable kiosk; sync");
        WAIT_FOR("cat /sys/class/watchdog/watchdog0/state", "^active$");
        m_guest.send("echo c >/proc/sysrq-trigger");
        QVERIFY(m_guest.waitForBoot());
        WAIT_FOR("stewardctl status", "^Ready");
    }

private:
    // With no program, it is the unit's own. The guest has no GPU.
    void start(const QString &program, const QString &settings = {})
    {
        QStringList lines = settings.split(' ', Qt::SkipEmptyParts);
        lines << "Environment=QT_QPA_PLATFORM=offscreen QT_QUICK_BACKEND=software";
        if (!program.isEmpty())
            lines << "ExecStart="
                  << "ExecStart=" + program;
        const QString folder = "/etc/systemd/system/kiosk.service.d";
        m_guest.run(QString("mkdir -p %1; printf '%s\\n' '[Service]' '%2' >%1/test.conf")
                        .arg(folder, lines.join("' '")));
        m_guest.run("systemctl daemon-reload; since=$(date +%s.%6N); "
                    "systemctl start --no-block kiosk");
    }

    QString unit(const QString &property)
    {
        return m_guest.run("systemctl show -P " + property + " kiosk");
    }

    bool waitFor(const QString &command, const QString &pattern)
    {
        const QRegularExpression expected(pattern, QRegularExpression::DotMatchesEverythingOption);
        for (const QDeadlineTimer deadline(std::chrono::seconds(90)); !deadline.hasExpired();) {
            m_lastOutput = m_guest.run(command);
            if (m_lastOutput.contains(expected))
                return true;
            QTest::qSleep(500); // Each look takes time from the guest.
        }
        qInfo().noquote() << "Expected" << pattern << "in:\n" << m_lastOutput;
        return false;
    }

    Guest m_guest{qEnvironmentVariable("STEWARD_GUEST")};
    QString m_lastOutput;
};

QTEST_GUILESS_MAIN(tst_Guest)
#include "tst_guest.moc"
