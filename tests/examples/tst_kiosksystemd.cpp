// The kiosk as systemd sees it.

#include "exampleprocess.h"
#include "notifysocket.h"

#include <QTest>

using Testing::NotifySocket;

namespace {

QString unitText()
{
    QFile file(UNIT_FILE);
    return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

QString setting(const QString &key)
{
    return QRegularExpression("(?m)^" + key + "=(.*)$").match(unitText()).captured(1);
}

} // namespace

class TestKioskSystemd : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { QTest::failOnWarning(QRegularExpression(".")); }

    void pingsCeaseWhileTheGuiIsFrozenAndResumeAfter()
    {
        const NotifySocket systemd;
        qputenv("NOTIFY_SOCKET", systemd.path());
        qputenv("WATCHDOG_USEC", "100000");
        ExampleProcess kiosk({"--no-faults", "--freeze-after", "1", "--freeze-for", "3"});
        const auto pingsAfter = [&](const QString &message) {
            const QStringList messages = systemd.messages.entries();
            const qsizetype place = messages.indexOf(message);
            return place < 0 ? 0 : messages.mid(place).count("WATCHDOG=1");
        };
        WAIT_UNTIL(pingsAfter("READY=1") > 0);

        // A count is from within the freeze if no thaw has been printed after it was taken.
        WAIT_UNTIL(kiosk.transitions("gui").startsWith("Frozen"));
        QList<int> whileFrozen;
        QVERIFY(Testing::blockUntil([&] {
            const int pings = systemd.pings();
            QCoreApplication::processEvents();
            if (kiosk.transitions("gui") != "Frozen")
                return true;
            whileFrozen.append(pings);
            return false;
        }));
        QVERIFY(!whileFrozen.isEmpty());
        QCOMPARE_LE(whileFrozen.last() - whileFrozen.first(), 1); // one may have been on its way

        WAIT_UNTIL(systemd.pings() > whileFrozen.last() + 5 && systemd.status() == "Ready");
        kiosk.send(SIGTERM);
        QCOMPARE(kiosk.exitCode(), 0);
        WAIT_COMPARE(systemd.status(), "Stopping");

        QStringList milestones = systemd.messages.entries().filter("=1");
        milestones.removeAll("WATCHDOG=1");
        QCOMPARE(milestones, (QStringList{"READY=1", "STOPPING=1"}));
        QCOMPARE(kiosk.complaints(), QString());
    }

    void theWatchdogsSignalStopsTheServicesOfAFrozenKiosk()
    {
        const NotifySocket systemd;
        qputenv("NOTIFY_SOCKET", systemd.path());
        qputenv("WATCHDOG_USEC", "100000");
        ExampleProcess kiosk({"--no-faults", "--database", "sales.db", "--freeze-after", "1",
                              "--freeze-for", "600"});
        WAIT_COMPARE(kiosk.transitions("gui"), "Frozen");
        // SQLite removes its log when the last connection is closed in good order.
        QVERIFY(kiosk.files().contains("sales.db-wal"));

        kiosk.send(setting("WatchdogSignal") == "SIGTERM" ? SIGTERM : SIGABRT);

        WAIT_UNTIL(!kiosk.files().contains("sales.db-wal"));
        WAIT_UNTIL(systemd.messages.contains("STOPPING=1"));
        QCOMPARE(kiosk.transitions("gui"), "Frozen");

        // It is left to systemd to end the process, so nothing may put that off or prevent it.
        const QStringList messages = systemd.messages.entries();
        QCOMPARE(messages.mid(messages.indexOf("STOPPING=1")).count("WATCHDOG=1"), 0);
        QCOMPARE_GT(setting("TimeoutAbortSec").toInt(), 15);
        QCOMPARE(setting("SendSIGKILL") + setting("FinalKillSignal"), "");
    }

    void itsHelpersAreLeftToTheKiosk()
    {
        QCOMPARE(setting("KillMode"), "mixed");
        QCOMPARE(setting("OOMPolicy"), "continue");
    }

    // The journal takes the name from the program that systemd runs.
    void theJournalNamesTheKiosk()
    {
        QCOMPARE(QFileInfo(setting("ExecStart").section(' ', 0, 0)).fileName(), "kiosk");
    }

    void systemdAcceptsItsUnit()
    {
        // systemd-analyze wants the program to exist.
        const QTemporaryDir directory;
        QVERIFY(QFile::link(EXAMPLE_PROGRAM, directory.filePath("kiosk")));
        QFile unit(directory.filePath("kiosk.service"));
        QVERIFY(unit.open(QIODevice::WriteOnly));
        unit.write(unitText().replace("/usr/local/bin", directory.path()).toUtf8());
        unit.close();

        QProcess analyze;
        analyze.setProcessChannelMode(QProcess::MergedChannels);
        analyze.start("systemd-analyze", {"verify", unit.fileName()});
        QVERIFY2(analyze.waitForFinished(), qPrintable(analyze.errorString()));
        // An unknown key is only warned of. The machine's other units are not this test's concern.
        QCOMPARE(QString(analyze.readAll()).split('\n').filter("kiosk"), QStringList());
        QCOMPARE(analyze.exitCode(), 0);
    }
};

QTEST_GUILESS_MAIN(TestKioskSystemd)
#include "tst_kiosksystemd.moc"
