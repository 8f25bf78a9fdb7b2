#pragma once

#include "history/track.h"

#include <vector>

namespace Steward::Qml {

// What a logbook says about one period. Making one takes time in proportion to the entries, so it
// is made off the GUI thread, and never changed afterwards.
struct HistorySummary
{
    struct Row
    {
        QString name;
        Track track;
    };

    // `entries` are those of stateAt() and entries() together. Unless `isRecording`, the time
    // since the last of them is unknown.
    static HistorySummary of(QList<LogbookEntry> entries, Period period, bool isRecording);

    Period period;
    Track application{period};
    qint64 starts = 0;
    qint64 uncleanEnds = 0;
    qint64 failedEnds = 0;
    std::vector<Row> rows{}; // the services by name, and then the checks
    // Both have the newest first.
    QList<LogbookEntry> failures{}; // of services and of the application, and operators' requests
    QList<LogbookEntry> troubles{}; // changes for the worse, for an outage that had no failure
};

} // namespace Steward::Qml
