#pragma once

#include "isolatingmain.h"
#include "services/bus.h"
#include "services/journal.h"
#include "services/payments.h"
#include "services/printer.h"
#include "services/scanner.h"
#include "services/uploader.h"
#include "simulation/backoffice.h"
#include "simulation/cardreader.h"
#include "simulation/simulatedscanner.h"
#include "testing.h"

#include <QTemporaryDir>

namespace Testing {

/// The kiosk's services and simulated hardware inside the test's process, with no shopper.
struct Kiosk
{
    explicit Kiosk(const QTemporaryDir &directory)
        : databaseFile(directory.filePath("sales.db")),
          scanner(directory.filePath("port"))
    {
        QObject::connect(&bus, &Bus::accepted, &bus,
                         [this](const Sale &sale) { accepted.append(sale.barcode); });
        QObject::connect(&backOffice, &BackOffice::received, &bus,
                         [this](qint64 saleId) { received.append(saleId); });
        QObject::connect(&bus, &Bus::printed, &bus,
                         [this](qint64 saleId) { printed.append(saleId); });
        scanner.setPlugged(true);
        backOffice.setOnline(true);
        VERIFY_OK(controller.addService(printerService(&bus)));
        VERIFY_OK(controller.addService(journalService(journal, &bus, databaseFile)));
        VERIFY_OK(
            controller.addService(uploaderService(journal, &bus, databaseFile, backOffice.port())));
        VERIFY_OK(controller.addService(paymentsService(payments, journal, &reader)));
        VERIFY_OK(controller.addService(scannerService(journal, scanner.portName())));
    }

    void start()
    {
        VERIFY_OK(controller.start());
        WAIT_COMPARE(state("journal"), ServiceState::Running);
        WAIT_COMPARE(state("scanner"), ServiceState::Running);
        WAIT_COMPARE(state("payments"), ServiceState::Running);
        WAIT_COMPARE(state("printer"), ServiceState::Running);
    }

    ServiceState state(const QString &name) const { return controller.serviceInfo(name)->state; }

    void scan(int count)
    {
        for (int i = 0; i < count; ++i)
            scanner.scan("42");
    }

    QString databaseFile;
    QStringList accepted;
    QList<qint64> received;
    QList<qint64> printed;
    Bus bus;
    JournalHandle journal;
    PaymentsHandle payments;
    SimulatedScanner scanner;
    CardReader reader;
    BackOffice backOffice;
    Controller controller{{.shutdownTimeout = Patience}};
};

} // namespace Testing
