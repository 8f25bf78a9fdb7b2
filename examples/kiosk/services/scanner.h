#pragma once

#include <Steward/Service>

class Bus;

// Reads barcodes, one to a line, from a serial port.
Steward::Service scannerService(Bus *bus, const QString &portName);
