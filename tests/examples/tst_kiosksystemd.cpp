// The kiosk as systemd sees it.

#include "exampleprocess.h"
#include "notifysocket.h"

#include <QTest>

using Testing::NotifySocket;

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

    void systemdAcceptsItsUnit()
    {
        QProcess analyze;
        analyze.setProcessChannelMode(QProcess::MergedChannels);
        analyze.start("systemd-analyze", {"verify", UNIT_FILE});
        QVERIFY2(analyze.waitForFinished(), qPrintable(analyze.errorString()));
        // An unknown key is only warned of. The machine's other units are not this test's concern.
        QCOMPARE(QString(analyze.readAll()).split('\n').filter("kiosk"), QStringList());
        QCOMPARE(analyze.exitCode(), 0);
    }
};

QTEST_GUILESS_MAIN(TestKioskSystemd)
#include "tst_kiosksystemd.moc"
