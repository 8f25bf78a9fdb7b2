#pragma once

#include <Steward/Service>

class Bus;

// Sends the journal's sales to the back office, at least once each and in order.
Steward::Service uploaderService(Bus *bus, const QString &databaseFile, quint16 serverPort);
