#pragma once

#include "journal.h"

// Sends the journal's sales to the back office, at least once each and in order.
Steward::Service uploaderService(const JournalHandle &journal, Bus *bus, const QString &file,
                                 quint16 serverPort);
