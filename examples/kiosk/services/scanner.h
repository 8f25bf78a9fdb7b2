#pragma once

#include "journal.h"

// Reads barcodes, one to a line, from a serial port.
Steward::Service scannerService(const JournalHandle &journal, const QString &portName);
