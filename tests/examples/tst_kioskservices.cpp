// The kiosk's services, without the window.

#include "kioskfixture.h"
#include "services/diskspace.h"
#include "storedsales.h"

#include <numeric>

using namespace Testing;

namespace {

// A running kiosk whose database refuses every sale until it is repaired.
struct SabotagedKiosk : Kiosk
{
    explicit SabotagedKiosk(const QTemporaryDir &directory) : Kiosk(directory)
    {
        Warnings::expectAbout("journal");
        start();
        VERIFY_OK(saboteur.open(databaseFile));
        saboteur.execute("CREATE TRIGGER refuse BEFORE INSERT ON sales "
                         "BEGIN SELECT RAISE(FAIL, 'refused'); END");
    }

    void repair() { saboteur.execute("DROP TRIGGER refuse"); }

    Database saboteur;
};

QList<qint64> saleIds(qint64 first, qint64 last)
{
    QList<qint64> ids(last - first + 1);
    std::iota(ids.begin(), ids.end(), first);
    return ids;
}

} // namespace

class TestKioskServices : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void aHungPrinterTurnsUnhealthyIsKilledAndPrintsAgain()
    {
        Warnings::expectAbout("printer");
        const QTemporaryDir directory;
        Kiosk kiosk(directory);
        const Recorder recorder(kiosk.controller);
        kiosk.start();
        kiosk.scan(2);
        WAIT_COMPARE(kiosk.printed, saleIds(1, 2));

        Q_EMIT kiosk.bus.printerFaultWanted("hang");
        kiosk.scan(1); // whose receipt waits for the next run
        WAIT_UNTIL(recorder.transitions("printer").endsWith("Backoff Starting Running"));
        QVERIFY(std::ranges::any_of(recorder.infos, [](const ServiceInfo &info) {
            return info.state == ServiceState::Running && info.health == Health::Unhealthy
                   && info.healthMessage.contains("Printer::simulate");
        }));
        const ServiceInfo printer = infoOf(kiosk.controller, "printer");
        QCOMPARE(printer.error.kind(), Error::Kind::Unhealthy);
        WAIT_UNTIL(Warnings::count("was killed during a call to .printer.") > 0);
        WAIT_COMPARE(kiosk.printed, saleIds(1, 3));
    }

    void uploaderCatchesUpAfterGoingOffline()
    {
        Warnings::expectAbout("uploader");
        const QTemporaryDir directory;
        Kiosk kiosk(directory);
        kiosk.start();
        kiosk.scan(10);
        WAIT_COMPARE(kiosk.received, saleIds(1, 10));

        // With the back office's thread frozen, these are sent and never confirmed.
        kiosk.scan(10);
        BLOCK_UNTIL(storedSales(kiosk.databaseFile).size() == 20);
        kiosk.backOffice.setOnline(false);
        WAIT_COMPARE(kiosk.state("uploader"), ServiceState::Backoff);

        // The kiosk sells on, and more than one batch piles up.
        kiosk.scan(580);
        WAIT_COMPARE(kiosk.accepted.size(), 600);
        QVERIFY(kiosk.controller.readiness().healthy);
        QCOMPARE(kiosk.received, saleIds(1, 10));

        kiosk.backOffice.setOnline(true);
        WAIT_COMPARE(kiosk.received, saleIds(1, 600));
        WAIT_COMPARE(storedSales(kiosk.databaseFile, "uploaded = 0"), QStringList());
    }

    void unsentSalesGoOutAfterTheNextStart()
    {
        Warnings::allowAbout("uploader");
        const QTemporaryDir directory;
        {
            Kiosk yesterday(directory);
            yesterday.start();
            yesterday.scan(3);
            WAIT_COMPARE(storedSales(yesterday.databaseFile, "uploaded = 1").size(), 3);
            yesterday.backOffice.setOnline(false);
            yesterday.scan(4);
            WAIT_COMPARE(yesterday.accepted.size(), 7);
        }

        Kiosk today(directory);
        today.start();
        today.scan(1);

        WAIT_COMPARE(today.received, saleIds(4, 8));
    }

    void isOutOfServiceWhileTheScannerIsUnplugged()
    {
        Warnings::expectAbout("scanner");
        const QTemporaryDir directory;
        Kiosk kiosk(directory);
        kiosk.start();
        WAIT_UNTIL(kiosk.controller.readiness().healthy);

        kiosk.scanner.setPlugged(false);
        WAIT_COMPARE(kiosk.state("scanner"), ServiceState::Backoff);
        QVERIFY(!kiosk.controller.readiness().healthy);
        VERIFY_OK(kiosk.controller.serviceInfo("scanner")->stopError);

        kiosk.scanner.setPlugged(true);
        WAIT_UNTIL(kiosk.controller.readiness().healthy);
        kiosk.scan(1);
        WAIT_COMPARE(kiosk.accepted, QStringList{"42"});
    }

    void scannerSkipsNoise()
    {
        Warnings::expect("not a barcode");
        const QTemporaryDir directory;
        Kiosk kiosk(directory);
        kiosk.start();

        kiosk.scanner.scan("one\rtwo\n\nbro\x1bken");
        kiosk.scanner.scan(QString(500, '9'));
        kiosk.scanner.scan("three");

        WAIT_COMPARE(kiosk.accepted, QStringList({"one", "two", "three"}));
    }

    void noScanIsLostWhileTheJournalRestarts()
    {
        const QTemporaryDir directory;
        SabotagedKiosk kiosk(directory);

        kiosk.scanner.scan("uncommitted");
        WAIT_UNTIL(infoOf(kiosk.controller, "journal").error);
        QStringList scanned{"uncommitted"};
        for (int i = 0; i < 20; ++i) {
            scanned.append(QString::number(i));
            kiosk.scanner.scan(scanned.last());
        }
        WAIT_UNTIL(infoOf(kiosk.controller, "journal").totalRestarts > 0);
        QCOMPARE(kiosk.accepted, QStringList());
        kiosk.repair();

        WAIT_COMPARE(kiosk.accepted, scanned);
        for (int id = 1; id <= scanned.size(); ++id)
            scanned[id - 1].prepend(QString("%1: ").arg(id));
        QCOMPARE(storedSales(kiosk.databaseFile), scanned);
    }

    void theUploaderEndsWithTheJournalAndTheScannerStaysOpen()
    {
        const QTemporaryDir directory;
        Kiosk kiosk(directory);
        const Recorder recorder(kiosk.controller);
        kiosk.start();
        WAIT_COMPARE(kiosk.state("uploader"), ServiceState::Running);

        VERIFY_OK(kiosk.controller.restartService("journal"));
        kiosk.scan(3);

        WAIT_COMPARE(kiosk.received, saleIds(1, 3));
        WAIT_UNTIL(recorder.transitions("uploader").endsWith("Stopping Waiting Starting Running"));
        QCOMPARE(recorder.transitions("scanner"), "Starting Running");
    }

    void aSaleThatIsNeverStoredIsNamedAndNotAccepted()
    {
        Warnings::expect("the sale of 42 was never stored");
        const QTemporaryDir directory;
        {
            SabotagedKiosk kiosk(directory);

            kiosk.scan(1);

            QCOMPARE(awaitOutcome(kiosk.controller).cause, Outcome::Cause::GaveUp);
            QCOMPARE(kiosk.accepted, QStringList());
            QCOMPARE(storedSales(kiosk.databaseFile), QStringList());
        }
        WAIT_UNTIL(Warnings::count("never stored") == 1);
    }

    void aScanThatNoJournalTakesIsNamed()
    {
        Warnings::allowAbout("");
        Warnings::expect("the journal did not take 42");
        const QTemporaryDir directory;
        SimulatedScanner scanner(directory.filePath("port"));
        scanner.setPlugged(true);
        Controller controller;
        VERIFY_OK(bringUp(controller, {scannerService(JournalHandle(), scanner.portName())}));

        scanner.scan("42");

        WAIT_UNTIL(Warnings::count("did not take 42") == 1);
    }

    void onlyADamagedDatabaseIsPermanent()
    {
        const QTemporaryDir directory;
        QCOMPARE(Database().open(directory.filePath("unmounted/sales.db")).kind(),
                 Error::Kind::Failure);

        QFile notes(directory.filePath("notes.txt"));
        QVERIFY(notes.open(QIODevice::WriteOnly));
        notes.write(QByteArray("not a database\n").repeated(100));
        notes.close();
        QCOMPARE(Database().open(notes.fileName()).kind(), Error::Kind::Permanent);
    }

    void diskSpaceCheckMeasuresItsDirectory()
    {
        const QTemporaryDir directory;
        QVERIFY(diskSpaceCheck(directory.path()).check({}).message.endsWith(" free"));
        QCOMPARE(diskSpaceCheck(directory.filePath("gone")).check({}).health, Health::Unhealthy);
    }
};

int main(int argc, char *argv[])
{
    return isolatingMain<TestKioskServices, Printer>(argc, argv);
}

#include "tst_kioskservices.moc"
