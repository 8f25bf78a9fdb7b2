#pragma once

#include "bus.h"

#include <Steward/Service>

// Prints a receipt for each sale, through a driver that runs as a process of its own.
Steward::Service printerService(Bus *bus, const QString &driverProgram);
