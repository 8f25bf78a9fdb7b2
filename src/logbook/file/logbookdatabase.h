#pragma once

#include "logbook/file/database.h"
#include "logbook/file/logbookfile.h"

namespace Steward::Private {

// A connection that fails at once unless the file is empty, or a logbook that this release can
// read. A damaged logbook counts as one. This is judged from the bytes alone, because SQLite may
// write to a file as soon as it is asked anything about it.
class LogbookDatabase : public Database
{
public:
    LogbookDatabase(const LogbookFile &file, Purpose purpose, Duration patience);

    // That judgement alone. It takes no lock, and repairs nothing.
    static Error refusalOf(const LogbookFile &file);
};

// At most that much of a file that SQLite does not lock. A missing one is empty.
QByteArray firstBytesOf(const LogbookFile::Path &path, qint64 most);

} // namespace Steward::Private
