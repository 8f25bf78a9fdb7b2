#include "printer.h"

#include <Steward/Isolated>

using namespace std::chrono_literals;

Steward::Service printerService(Bus *bus)
{
    // A sale that comes while the printer is down waits for its next run.
    const Steward::IsolatedHandle<Printer> printer;
    printer.connectFrom(bus, &Bus::accepted, Steward::method<&Printer::print>());
    printer.connectFrom(bus, &Bus::printerFaultWanted, Steward::method<&Printer::simulate>());
    printer.connect(&Printer::printed, bus, &Bus::printed);

    Steward::Service service = printer.service("printer");
    service.probeInterval = 1s;
    service.stopTimeout = service.probeTimeout = 2s;
    service.restartPolicy = {.maxRestarts = Steward::RestartPolicy::Unlimited, .maxBackoff = 4s};
    service.importance = Steward::Importance::Optional; // The kiosk sells on without receipts.
    return service;
}
