#include "printer.h"

#include "catalogue.h"

#include <Steward/Process>

using namespace std::chrono_literals;

Steward::Service printerService(Bus *bus, const QString &driverProgram)
{
    const auto replied = std::make_shared<bool>(); // on the service's thread alone

    // A sale that comes while the driver is down gets no receipt. It is safe in the journal.
    const auto configure = [=](QProcess &driver) {
        QObject::connect(bus, &Bus::accepted, &driver, [&driver](const Sale &sale) {
            const QStringList words{"print", QString::number(sale.id), sale.item,
                                    formatPrice(sale.cents)};
            driver.write(words.join(' ').toUtf8() + '\n');
        });
        QObject::connect(bus, &Bus::printerFaultWanted, &driver,
                         [&driver](const QString &fault) { driver.write(fault.toUtf8() + '\n'); });
        QObject::connect(&driver, &QProcess::readyReadStandardOutput, &driver, [=, &driver] {
            while (driver.canReadLine()) {
                const QByteArrayList words = driver.readLine().trimmed().split(' ');
                if (words.first() == "printed")
                    Q_EMIT bus->printed(words.last().toLongLong());
                *replied = *replied || words.first() == "ready";
            }
        });
    };

    auto service = Steward::processService("printer", {driverProgram, {}, configure});
    // A driver that hangs is still a running process. Only a reply shows that it works.
    service.status = [replied] {
        QProcess *driver = Steward::currentProcess();
        *replied = false;
        driver->write("status\n");
        const QDeadlineTimer deadline(1s);
        while (!*replied && driver->waitForReadyRead(int(deadline.remainingTime()))) { }
        return *replied ? Steward::Error() : Steward::Error("the driver does not reply");
    };
    service.probeInterval = 1500ms;
    service.stopTimeout = 2s;
    service.restartPolicy = {.maxRestarts = Steward::RestartPolicy::Unlimited,
                             .initialBackoff = 500ms,
                             .maxBackoff = 4s,
                             .healthFailureThreshold = 2};
    service.importance = Steward::Importance::Optional; // The kiosk sells on without receipts.
    return service;
}
