// The kiosk's window over its real services, used as a person would.

#include "exampleprocess.h"
#include "kioskfixture.h"
#include "window/kioskview.h"

#include <Steward/Logbook>

#include <QGuiApplication>
#include <QQmlApplicationEngine>
#include <QQmlExtensionPlugin>
#include <QQuickItem>
#include <QQuickWindow>
#include <QSignalSpy>
#include <QSqlDatabase>
#include <QSqlQuery>

Q_IMPORT_QML_PLUGIN(KioskPlugin)

using namespace Testing;

namespace {

// The item that shows exactly this text, or null.
QQuickItem *findLabel(QQuickItem *item, const QString &text)
{
    if (!item->isVisible())
        return nullptr;
    if (item->inherits("QQuickText") && item->property("text") == text)
        return item;
    const QList<QQuickItem *> children = item->childItems();
    for (QQuickItem *child : children) {
        if (QQuickItem *label = findLabel(child, text))
            return label;
    }
    return nullptr;
}

bool hasRecordedAFailure(const QString &logbookFile, const QString &service)
{
    const auto removal = qScopeGuard([] { QSqlDatabase::removeDatabase("peek"); });
    QSqlDatabase database = QSqlDatabase::addDatabase("QSQLITE", "peek");
    database.setDatabaseName(logbookFile);
    database.setConnectOptions("QSQLITE_OPEN_READONLY");
    if (!database.open())
        return false;
    QSqlQuery query("SELECT service FROM entries WHERE kind = 'ServiceFailed'", database);
    return query.next() && query.value(0) == service;
}

struct Screen
{
    // It goes on with the files of an earlier kiosk, if it is given their directory.
    explicit Screen(const QTemporaryDir *earlier = nullptr) : kiosk(earlier ? *earlier : directory)
    {
        engine.addImportPath("qrc:/qt/qml");
        engine.setInitialProperties(
            {{"kiosk", QVariant::fromValue(&view)}, {"logbook", QVariant::fromValue(&logbook)}});
        engine.load(QUrl("qrc:/qt/qml/Kiosk/Main.qml"));
        window = qobject_cast<QQuickWindow *>(engine.rootObjects().value(0));
        kiosk.start();
    }

    QQuickItem *label(const QString &text) const { return findLabel(window->contentItem(), text); }

    void click(const QString &text) const
    {
        const QQuickItem *target = label(text);
        QVERIFY2(target, qPrintable(text));
        const QPointF centre = target->mapToScene(target->boundingRect().center());
        QTest::mouseClick(window, Qt::LeftButton, {}, centre.toPoint());
    }

    QTemporaryDir directory;
    Kiosk kiosk;
    Logbook logbook{kiosk.controller, {.file = kiosk.databaseFile + ".logbook"}};
    KioskView view{&kiosk.controller, &kiosk.bus,    kiosk.payments,
                   &kiosk.scanner,    &kiosk.reader, &kiosk.backOffice};
    QQmlApplicationEngine engine;
    QQuickWindow *window = nullptr;
};

} // namespace

class TestKioskWindow : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init()
    {
        Warnings::watch();
        Warnings::allow("XDG_RUNTIME_DIR");
    }

    void cleanup() { Warnings::verify(); }

    void buttonCausesAndCuresAFault_data()
    {
        QTest::addColumn<QString>("service");
        QTest::addColumn<QString>("cause");
        QTest::addColumn<QString>("cure");
        QTest::addColumn<QString>("banner");
        QTest::newRow("unplug") << "scanner"
                                << "Unplug scanner"
                                << "Plug in scanner"
                                << "Out of service";
        QTest::newRow("card reader") << "payments"
                                     << "Unplug card reader"
                                     << "Plug in card reader"
                                     << "Out of service";
        QTest::newRow("offline") << "uploader"
                                 << "Go offline"
                                 << "Go online"
                                 << "Ready to scan";
    }

    void buttonCausesAndCuresAFault()
    {
        QFETCH(QString, service);
        QFETCH(QString, cause);
        QFETCH(QString, cure);
        QFETCH(QString, banner);
        Warnings::expectAbout(service);
        const Screen screen;
        QVERIFY(screen.window && QTest::qWaitForWindowExposed(screen.window));
        WAIT_COMPARE(screen.kiosk.state(service), ServiceState::Running);
        WAIT_UNTIL(screen.label(service));

        screen.click(cause);
        WAIT_UNTIL(screen.label("Backoff") && screen.label(banner));
        WAIT_COMPARE(screen.kiosk.state(service), ServiceState::Backoff);

        screen.click(cure);
        WAIT_COMPARE(screen.kiosk.state(service), ServiceState::Running);
        WAIT_UNTIL(!screen.label("Backoff") && screen.label("Ready to scan"));
    }

    void buttonsCrashAndHangThePrinterAndFreezeTheWindow()
    {
        Warnings::expectAbout("printer");
        Screen screen;
        QVERIFY(screen.window && QTest::qWaitForWindowExposed(screen.window));
        const auto printer = [&] { return infoOf(screen.kiosk.controller, "printer"); };

        screen.click("Crash printer");
        WAIT_UNTIL(printer().totalRestarts == 1 && printer().state == ServiceState::Running);
        QVERIFY(printer().error.message().endsWith("the print head is off its rail"));
        screen.click("Hang printer");
        WAIT_COMPARE(printer().health, Health::Unhealthy);

        const QSignalSpy freezes(&screen.view, &KioskView::freezeWanted);
        screen.click("Freeze this window");
        QCOMPARE(freezes.size(), 1);
    }

    void operatorSeesAFailureDuringAFreezeAndTheKillAfterIt()
    {
        const QTemporaryDir directory;
        const QString database = directory.filePath("sales.db");
        SimulatedScanner scanner(directory.filePath("first port"));
        scanner.setPlugged(true);
        ExampleProcess frozen({"--database", database, "--port", scanner.portName(),
                               "--freeze-after", "0", "--freeze-for", "3600"});
        WAIT_UNTIL(frozen.output().contains("gui: Frozen"));
        scanner.setPlugged(false);
        WAIT_UNTIL(hasRecordedAFailure(database + ".logbook", "scanner"));
        frozen.send(SIGKILL);
        QCOMPARE(frozen.exitCode(), -1);
        QVERIFY(!frozen.output().contains("gui: Thawed"));

        const Screen screen(&directory);
        QVERIFY(screen.window && QTest::qWaitForWindowExposed(screen.window));
        screen.click("Operator");

        WAIT_UNTIL(screen.label("The application ended uncleanly"));
        WAIT_UNTIL(screen.label("2 starts · 1 unclean end"));
        const QList<LogbookEntry> entries = screen.logbook.entries({}, {}).result();
        const auto failure =
            std::ranges::find(entries, LogbookEntry::Kind::ServiceFailed, &LogbookEntry::kind);
        QVERIFY(failure != entries.end() && failure->message.startsWith("lost the scanner"));
        WAIT_UNTIL(screen.label(failure->message));
        screen.click(failure->message);
        WAIT_UNTIL(screen.label(failure->causes.join('\n')));

        screen.click("Checkout");
        QVERIFY(screen.label("Unplug scanner") && !screen.label("History"));
    }

    void payButtonPaysWhatIsDueAndIsNeverCarriedOutLater()
    {
        Warnings::allowAbout("payments");
        Screen screen;
        Kiosk &kiosk = screen.kiosk;
        QVERIFY(screen.window && QTest::qWaitForWindowExposed(screen.window));
        kiosk.scanner.scan("2000000000015");
        WAIT_UNTIL(screen.label("Pay 2.49"));

        kiosk.reader.setPlugged(false);
        WAIT_COMPARE(kiosk.state("payments"), ServiceState::Backoff);
        screen.click("Pay 2.49");
        WAIT_UNTIL(screen.view.property("paymentStatus").toString().startsWith("Not paid: "));
        kiosk.reader.setPlugged(true);
        WAIT_COMPARE(kiosk.state("payments"), ServiceState::Running);
        QVERIFY(!kiosk.reader.wantsCard());

        screen.click("Pay 2.49");
        WAIT_UNTIL(screen.label("Present your card for 2.49") && kiosk.reader.wantsCard());
        QVERIFY(!screen.label("Pay 2.49")->isEnabled());
        kiosk.reader.presentCard();

        WAIT_UNTIL(screen.label("Paid 2.49") && screen.label("Pay 0.00"));
        QCOMPARE(kiosk.reader.charges(), QList<qint64>{249});
    }

    void showsABarcodeAsPlainText()
    {
        Screen screen;
        QVERIFY(screen.window);

        screen.kiosk.scanner.scan("<b>42</b>");

        WAIT_UNTIL(screen.label("<b>42</b>"));
        QCOMPARE(screen.label("<b>42</b>")->property("textFormat").toInt(), int(Qt::PlainText));
    }
};

int main(int argc, char *argv[])
{
    return isolatingMain<TestKioskWindow, Printer, QGuiApplication>(argc, argv);
}

#include "tst_kioskwindow.moc"
