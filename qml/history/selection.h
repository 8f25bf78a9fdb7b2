#pragma once

#include "history/historysummary.h"

namespace Steward::Qml {

// What was tapped on the history page: one timeline, and perhaps one of its outages.
struct Selection
{
    // Row 0 is the application's. `place` and `reach` are shares of the timeline's width. With no
    // trouble within reach of the place, the whole timeline is selected.
    static Selection at(const HistorySummary &summary, int row, double place, double reach);

    // The failures that it covers, the newest first. An outage without any gives the changes that
    // made it one.
    QList<LogbookEntry> entriesIn(const HistorySummary &summary) const;

    QString service; // with its children; empty for the application, which covers everything
    // In milliseconds since 1970. An outage that reaches an end of the timeline is open there.
    std::optional<qint64> from{};
    std::optional<qint64> to{};
    bool isOutage = false;
};

} // namespace Steward::Qml
