#include "narrator.h"
#include "options.h"
#include "services/bus.h"
#include "services/diskspace.h"
#include "services/journal.h"
#include "services/payments.h"
#include "services/printer.h"
#include "services/scanner.h"
#include "services/uploader.h"
#include "simulation/backoffice.h"
#include "simulation/cardreader.h"
#include "simulation/deadlock.h"
#include "simulation/shopper.h"
#include "simulation/simulatedscanner.h"
#include "window/kioskview.h"

#include <Steward/Control>
#include <Steward/Isolated>
#include <Steward/Logbook>
#include <Steward/Stacks>
#include <Steward/Steward>
#include <Steward/Systemd>

#include <QFileInfo>
#include <QGuiApplication>
#include <QQmlApplicationEngine>
#include <QQmlExtensionPlugin>
#include <QQuickWindow>
#include <QTemporaryDir>
#include <QThread>
#include <QTimer>

Q_IMPORT_QML_PLUGIN(KioskPlugin)

using namespace std::chrono_literals;

int main(int argc, char *argv[])
{
    if (const std::optional<int> code = Steward::serveIsolated<Printer>(argc, argv))
        return *code;

    const QGuiApplication application(argc, argv);
    Options options = parseOptions();

    QTemporaryDir scratch;
    if (!scratch.isValid()) {
        qCritical("kiosk: no temporary directory: %s", qPrintable(scratch.errorString()));
        return EXIT_FAILURE;
    }
    if (options.databaseFile.isEmpty())
        options.databaseFile = scratch.filePath("sales.sqlite");

    // Whatever the services use is declared before the controller, and so outlives them.
    Bus bus;
    const JournalHandle journal;
    const PaymentsHandle payments;

    CardReader cardReader;
    payWhenAsked(&cardReader);
    BackOffice backOffice;
    backOffice.setOnline(true);
    std::unique_ptr<SimulatedScanner> scanner;
    if (options.portName.isEmpty()) {
        options.portName = scratch.filePath("scanner");
        scanner = std::make_unique<SimulatedScanner>(options.portName);
        scanner->setPlugged(true);
        startShopping(scanner.get(), options.scanInterval);
        if (options.unplugOnce)
            tripOverCableOnce(scanner.get(), &bus);
    }

    Steward::HealthCheck guiCheck = Steward::eventLoopCheck("gui", application.thread());
    guiCheck.interval = 1s;
    guiCheck.timeout = 2s;

    Steward::Controller controller({.shutdownTimeout = 15s, .handleSignals = true});
    Steward::Logbook logbook(controller, {.file = options.databaseFile + ".logbook"});

    // A kiosk that keeps crashing tries without what it does not need in order to sell.
    Steward::Service uploader =
        uploaderService(journal, &bus, options.databaseFile, backOffice.port());
    if (const int crashes = logbook.crashesInARow(); crashes >= 3) {
        qWarning("kiosk: the last %d runs ended badly, so the uploader is switched off", crashes);
        uploader.autoStart = false;
    }

    // Services stop in reverse: the scanner first, the journal once nothing can feed it, and the
    // printer after the last sale. Steward logs the reason for a refusal.
    if (controller.addService(printerService(&bus))
        || controller.addService(journalService(journal, &bus, options.databaseFile))
        || controller.addService(uploader)
        || controller.addService(paymentsService(payments, journal, &cardReader))
        || controller.addService(scannerService(journal, options.portName))
        || controller.addHealthCheck(diskSpaceCheck(QFileInfo(options.databaseFile).path()))
        || controller.addHealthCheck(guiCheck)) {
        return EXIT_FAILURE;
    }
#ifdef WITH_SYSTEMD
    Steward::notifySystemd(controller);
#endif
#ifdef WITH_STACKS
    if (const Steward::Error error = Steward::traceHangs(controller))
        qWarning("kiosk: a hang will have no stack: %s", qPrintable(error.message()));
#endif
    // If it cannot listen, it logs why, and the kiosk sells all the same.
    std::optional<Steward::ControlSocket> control;
    if (!options.controlSocket.isEmpty())
        control.emplace(controller, options.controlSocket);

    Narrator narrator(&controller, &bus);
    KioskView view(&controller, &bus, payments, scanner.get(), &cardReader, &backOffice);
    QObject::connect(&narrator, &Narrator::transition, &view, &KioskView::addActivity);
    QObject::connect(&view, &KioskView::freezeWanted, &narrator, [&] {
        narrator.announce("gui: Frozen");
        QThread::msleep(options.freezeFor.count());
        narrator.announce("gui: Thawed");
    });
    QObject::connect(&controller, &Steward::Controller::healthChanged, &view, [&] {
        if (!controller.isReady())
            return;
        if (options.deadlockAfter)
            QTimer::singleShot(*std::exchange(options.deadlockAfter, {}), &view,
                               [&] { deadlock(journal, payments); });
        if (options.freezeAfter)
            QTimer::singleShot(*std::exchange(options.freezeAfter, {}), &view,
                               &KioskView::freezeWanted);
    });

    QQmlApplicationEngine engine;
    engine.addImportPath("qrc:/qt/qml");
    engine.setInitialProperties({{"kiosk", QVariant::fromValue(&view)},
                                 {"logbook", QVariant::fromValue(&logbook)},
                                 {"operatorPage", options.operatorPage},
                                 {"dark", options.dark}});
    engine.load(QUrl("qrc:/qt/qml/Kiosk/Main.qml"));
    auto *window = qobject_cast<QQuickWindow *>(engine.rootObjects().value(0));
    if (!window)
        return EXIT_FAILURE;

    if (options.quitAfter) {
        QTimer::singleShot(*options.quitAfter, Qt::PreciseTimer, &controller, [&] {
            const QString &file = options.screenshotFile;
            if (file.isEmpty() || window->grabWindow().save(file, "PNG"))
                controller.stop();
            else
                controller.stopWithError(Steward::Error("cannot save the screenshot as " + file));
        });
    }

    return Steward::exec(controller, [&scratch] { scratch.remove(); });
}
