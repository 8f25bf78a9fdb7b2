// The kiosk as a whole program.

#include "exampleprocess.h"
#include "simulation/simulatedscanner.h"
#include "storedsales.h"

#include <QImage>
#include <QTest>

struct KioskProcess : ExampleProcess
{
    explicit KioskProcess(const QStringList &arguments) : ExampleProcess(arguments) { }

    /// Each sale printed so far, as "<id>: <barcode>".
    QStringList acceptedSales() { return captures(R"(accepted sale (\d+: \S+) )"); }
};

class TestKiosk : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { QTest::failOnWarning(QRegularExpression(".")); }

    void keepsEveryAcceptedSale_data()
    {
        QTest::addColumn<int>("signalNumber");
        QTest::addColumn<int>("exitCode");
        QTest::newRow("SIGTERM") << SIGTERM << 0;
        QTest::newRow("SIGINT") << SIGINT << 0;
        QTest::newRow("SIGKILL") << SIGKILL << -1;
    }

    void keepsEveryAcceptedSale()
    {
        QFETCH(int, signalNumber);
        QFETCH(int, exitCode);
        KioskProcess kiosk({"--database", "sales.db", "--scan-interval", "1", "--no-faults"});
        WAIT_UNTIL(kiosk.acceptedSales().size() >= 100);

        kiosk.send(signalNumber);

        QCOMPARE(kiosk.exitCode(), exitCode);
        QCOMPARE(kiosk.complaints(), QString());
        const QStringList accepted = kiosk.acceptedSales();
        const QStringList stored = storedSales(kiosk.filePath("sales.db"));
        // A kiosk that is killed may have stored sales that it had no time to print.
        QCOMPARE(signalNumber == SIGKILL ? stored.mid(0, accepted.size()) : stored, accepted);
    }

    void drainsItsQueueAtShutdown()
    {
        const QTemporaryDir directory;
        SimulatedScanner scanner(directory.filePath("port"));
        scanner.setPlugged(true);
        KioskProcess kiosk({"--database", "sales.db", "--port", scanner.portName()});
        WAIT_COMPARE(kiosk.transitions("journal"), "Starting Running");
        WAIT_COMPARE(kiosk.transitions("scanner"), "Starting Running");

        // While the test holds the write lock, the scans can only queue.
        Database rival;
        QVERIFY(!rival.open(kiosk.filePath("sales.db")));
        rival.execute("BEGIN IMMEDIATE");
        QStringList scanned;
        for (int id = 1; id <= 150; ++id) {
            scanner.scan(QString("<b>%1</b>").arg(id));
            scanned.append(QString("%1: <b>%1</b>").arg(id));
        }
        // The complaint about this line shows that the scanner has read all before it.
        scanner.scan("\x01");
        WAIT_UNTIL(kiosk.errors().contains("not a barcode"));
        kiosk.send(SIGTERM);
        WAIT_UNTIL(kiosk.transitions("scanner").endsWith("Stopped"));
        QCOMPARE(kiosk.acceptedSales(), QStringList());
        rival.rollBack();

        QCOMPARE(kiosk.exitCode(), 0);
        QCOMPARE(kiosk.acceptedSales(), scanned);
        QCOMPARE(storedSales(kiosk.filePath("sales.db")), scanned);
    }

    void scannerFailsBacksOffAndRecoversByDefault()
    {
        KioskProcess kiosk({});
        WAIT_UNTIL(kiosk.transitions("scanner").contains("Backoff Starting Running"));
        WAIT_UNTIL(kiosk.output().section("scanner: Running", 2).contains("accepted sale"));

        kiosk.send(SIGTERM);

        QCOMPARE(kiosk.exitCode(), 0);
        QVERIFY(kiosk.transitions("scanner").startsWith("Starting Running"));
        QVERIFY(kiosk.output().contains("scanner: Backoff (lost the scanner"));
        QCOMPARE(kiosk.transitions("journal"), "Starting Running Stopping Stopped");
        QCOMPARE(kiosk.transitions("uploader"), "Waiting Starting Running Stopping Stopped");
        QVERIFY(kiosk.output().contains("uploader: Waiting (for journal)"));
        QCOMPARE(kiosk.complaints("scanner"), QString());
        QCOMPARE(kiosk.files(), QStringList());
    }

    void savesAScreenshotAndQuits()
    {
        KioskProcess kiosk({"--quit-after", "1.5", "--screenshot", "window.png", "--no-faults"});

        QCOMPARE(kiosk.exitCode(), 0);
        QCOMPARE(kiosk.transitions("kiosk"), "Running Stopping Stopped");
        QCOMPARE(kiosk.complaints(), QString());
        QCOMPARE(kiosk.files(), QStringList{"window.png"});
        const QImage image(kiosk.filePath("window.png"), "PNG");
        QVERIFY(image.width() >= 1024);
        QVERIFY(image.height() >= 600);
        // Panels alone have a handful of colours; it takes text to have many.
        QSet<QRgb> colors;
        for (int y = 0; y < image.height(); ++y) {
            for (int x = 0; x < image.width(); ++x)
                colors.insert(image.pixel(x, y));
        }
        QVERIFY(colors.size() > 200);
    }

    void beginsOnTheOperatorsPageInDarkColours()
    {
        KioskProcess kiosk({"--quit-after", "1", "--screenshot", "window.png", "--no-faults",
                            "--operator", "--dark", "--database", "sales.db"});

        QCOMPARE(kiosk.exitCode(), 0);
        QCOMPARE(kiosk.complaints(), QString());
        QVERIFY(kiosk.files().contains("sales.db.logbook"));
        // The checkout has a card here, and the operator's page the gap between its tabs.
        const QImage image(kiosk.filePath("window.png"), "PNG");
        QCOMPARE(image.pixelColor(300, 90), image.pixelColor(2, 90));
        QVERIFY(image.pixelColor(2, 90).lightness() < 64);
    }

    void givesUpOnAFileThatIsNoDatabase()
    {
        const QTemporaryDir directory;
        QFile file(directory.filePath("notes.txt"));
        const QByteArray notes = QByteArray("Buy milk.\n").repeated(100);
        QVERIFY(file.open(QIODevice::ReadWrite | QIODevice::Unbuffered));
        file.write(notes);

        KioskProcess kiosk({"--database", file.fileName()});

        QCOMPARE(kiosk.exitCode(), 1);
        QVERIFY(kiosk.errors().contains("kiosk: cannot open " + file.fileName()));
        QCOMPARE(kiosk.acceptedSales(), QStringList());
        QVERIFY(file.seek(0));
        QCOMPARE(file.readAll(), notes);
    }

    void waitsForALockedDatabase_data()
    {
        QTest::addColumn<QString>("lock");
        QTest::newRow("against readers") << "BEGIN EXCLUSIVE";
        QTest::newRow("against writers") << "BEGIN IMMEDIATE";
    }

    void waitsForALockedDatabase()
    {
        QFETCH(QString, lock);
        const QTemporaryDir directory;
        const QString file = directory.filePath("sales.db");
        Database other;
        QVERIFY(!other.open(file));
        other.execute("PRAGMA journal_mode = DELETE");
        other.execute(lock);

        KioskProcess kiosk({"--no-faults", "--database", file});
        WAIT_UNTIL(kiosk.transitions("journal").contains("Starting"));
        Testing::linger(std::chrono::seconds(7)); // longer than SQLite waits for a lock
        WAIT_UNTIL(kiosk.transitions("journal").contains("Backoff"));
        other.rollBack();

        WAIT_UNTIL(!kiosk.acceptedSales().isEmpty());
        kiosk.send(SIGTERM);
        QCOMPARE(kiosk.exitCode(), 0);
    }

    void refusesBadArguments_data()
    {
        QTest::addColumn<QString>("arguments");
        QTest::addColumn<QString>("message");
        QTest::newRow("unknown") << "--colour"
                                 << "Unknown option 'colour'";
        QTest::newRow("stray") << "sales.db"
                               << "unexpected argument \"sales.db\"";
        QTest::newRow("word") << "--quit-after soon"
                              << "--quit-after needs a number";
        QTest::newRow("negative") << "--quit-after -1"
                                  << "--quit-after needs a number";
        QTest::newRow("nan") << "--quit-after nan"
                             << "--quit-after needs a number";
        QTest::newRow("huge") << "--quit-after 1e10"
                              << "--quit-after needs a number";
        QTest::newRow("zero") << "--scan-interval 0"
                              << "--scan-interval needs a number";
        QTest::newRow("no moment") << "--screenshot a.png"
                                   << "--screenshot needs --quit-after";
        QTest::newRow("no directory") << "--database a/b.db"
                                      << "there is no directory \"a\"";
        QTest::newRow("directory") << "--database ."
                                   << "--database needs the name of a file";
        QTest::newRow("no port") << "--port="
                                 << "--port needs the name";
    }

    void refusesBadArguments()
    {
        QFETCH(QString, arguments);
        QFETCH(QString, message);

        KioskProcess kiosk(arguments.split(' '));

        QCOMPARE(kiosk.exitCode(), 1);
        QVERIFY2(kiosk.errors().contains(message), qPrintable(kiosk.errors()));
        QCOMPARE(kiosk.output(), QString());
        QCOMPARE(kiosk.files(), QStringList());
    }
};

QTEST_GUILESS_MAIN(TestKiosk)
#include "tst_kiosk.moc"
