#pragma once

#include "logbook/file/spool.h"

namespace Steward::Private {

// What a database lacks of the runs so far: the entries in the spool, and an EndedUncleanly for
// each run that another has followed. The next recorder writes these, and until then readers add
// them.
struct Unwritten
{
    static Unwritten of(Database &database, const Spool::Runs &runs);

    // The entry that is due if the latest run's process has gone. It is the last to be numbered.
    std::optional<Row> uncleanEnd() const;

    QList<Row> rows{}; // with the database's ids
    qint64 latestId = 0;
    std::optional<Format::Writer> latest{};
    qint64 launches = 1; // how many the latest run stands for
};

} // namespace Steward::Private
