#pragma once

#include <Steward/Service>

class Bus;

// Records each scan as a sale in SQLite. A sale is accepted only once it is committed.
Steward::Service journalService(Bus *bus, const QString &databaseFile);
